using System.Buffers.Binary;
using System.Security.Cryptography;
using Cryptonite.Cryptography;
using Cryptonite.LocalFiles;
using Cryptonite.Protocol;

namespace Cryptonite.Transfers.Resume;

/// <summary>A file of sealed notes that one process at a time holds. Thread-safe.</summary>
/// <remarks>Each note is <c>length (2, big-endian) || envelope</c>, bound to the journal's name and to its own offset.
/// A journal only saves work, so one that cannot be written is given up and the transfer goes on.</remarks>
internal sealed class Journal : IDisposable
{
    private readonly Lock gate = new();
    private readonly FileStream file;
    private readonly Secret key;
    private bool closed;

    private Journal(FileStream file, Secret key) => (this.file, this.key) = (file, key);

    public string Name => Path.GetFileName(file.Name);

    /// <summary>Whether the notes that were read are followed by something that is not one.</summary>
    public bool IsTorn => file.Position < file.Length;

    /// <returns>Null if another transfer holds it, or it cannot be opened.</returns>
    public static Journal? TryOpen(string path, FileMode mode, Secret key)
    {
        try
        {
            return new Journal(new FileStream(path, mode, FileAccess.ReadWrite, FileShare.None, bufferSize: 0), key);
        }
        catch (Exception error) when (FileSystem.IsFailure(error))
        {
            return null;
        }
    }

    /// <returns>The next note, or null at the end and at a torn one.</returns>
    public T? Read<T>()
        where T : class, IEncodable<T>
    {
        long start = file.Position;
        byte[] envelope = Take(Take(2) is { Length: 2 } prefix ? BinaryPrimitives.ReadUInt16BigEndian(prefix) : 0);
        if (Envelope.TryOpen(key, Labels.Journal, Context(start), envelope) is not { } plaintext)
        {
            file.Position = start;
            return null;
        }

        T note = Decoder.Decode<T>(plaintext);
        CryptographicOperations.ZeroMemory(plaintext);
        return note;
    }

    /// <summary>Adds a note after the last one that was read or added. It survives a kill.</summary>
    /// <param name="note">What to remember.</param>
    /// <param name="durable">Whether it must survive a power cut too, and replace whatever torn note follows.</param>
    public void Add<T>(T note, bool durable = false)
        where T : IEncodable<T> => Change(() =>
    {
        byte[] plaintext = note.Encode();
        byte[] envelope = Envelope.Seal(key, Labels.Journal, Context(file.Position), plaintext);
        CryptographicOperations.ZeroMemory(plaintext);
        file.Write([(byte)(envelope.Length >> 8), (byte)envelope.Length, .. envelope]);
        if (durable)
        {
            file.SetLength(file.Position);
            file.Flush(flushToDisk: true);
        }
    });

    public void Clear() => Change(() => file.SetLength(0));

    /// <summary>Emptied while it is still held, so that a process that has just opened it finds nothing.</summary>
    public void Delete()
    {
        lock (gate)
        {
            if (!closed)
            {
                file.SetLength(0);
                Dispose();
                TryDelete(file.Name);
            }
        }
    }

    public void Dispose()
    {
        lock (gate)
        {
            closed = true;
            file.Dispose();
        }
    }

    /// <summary>Removes a leftover, if its folder is still there and may be changed.</summary>
    public static bool TryDelete(string path)
    {
        try
        {
            File.Delete(path);
            return true;
        }
        catch (Exception error) when (FileSystem.IsFailure(error))
        {
            return false;
        }
    }

    private void Change(Action change)
    {
        lock (gate)
        {
            try
            {
                if (!closed)
                {
                    change();
                }
            }
            catch (IOException)
            {
                Delete();
            }
        }
    }

    private byte[] Take(int count)
    {
        var bytes = new byte[count];
        return bytes[..file.ReadAtLeast(bytes, count, throwOnEndOfStream: false)];
    }

    private byte[] Context(long offset) => [.. RowKey.Of(offset), .. RowKey.Of(Name)];
}
