using Microsoft.Win32.SafeHandles;

namespace Cryptonite.LocalFiles;

/// <summary>The very file that an entry describes, open for reading from any number of threads.</summary>
internal sealed class SourceFile : IDisposable
{
    private readonly LocalEntry entry;
    private readonly SafeFileHandle file;

    private SourceFile(LocalEntry entry, SafeFileHandle file) => (this.entry, this.file) = (entry, file);

    /// <exception cref="IOException">The file cannot be read, or is no longer what the entry describes.</exception>
    public static SourceFile Open(LocalEntry entry)
    {
        if (entry is not { Kind: FileKind.File, Problem: null })
        {
            throw new IOException($"{entry.FullPath} {entry.Problem ?? "is not a regular file"}");
        }

        var source = new SourceFile(entry, OpenHandle(entry) ?? throw Changed(entry));
        try
        {
            source.EnsureUnchanged();
            return source;
        }
        catch
        {
            source.Dispose();
            throw;
        }
    }

    public void ReadExactly(long offset, Span<byte> buffer)
    {
        for (int done = 0; done < buffer.Length;)
        {
            int count = Read(offset + done, buffer[done..]);
            done += count > 0 ? count : throw Changed(entry);
        }
    }

    /// <summary>Call this after the last read: only then are the bytes known to be one state of the file.</summary>
    public void EnsureUnchanged()
    {
        if (!FileSystem.Current.Stat(file).Matches(entry))
        {
            throw Changed(entry);
        }
    }

    public void Dispose() => file.Dispose();

    private static SafeFileHandle? OpenHandle(LocalEntry entry)
    {
        FileSystem system = FileSystem.Current;
        try
        {
            // A link is followed only to the file that the entry was made from, as when the user named the link.
            return system.OpenRead(entry.FullPath, followLink: false)
                ?? (system.Stat(entry.FullPath, followLink: true)?.Matches(entry) == true
                    ? system.OpenRead(entry.FullPath, followLink: true)
                    : null);
        }
        catch (Exception error) when (FileSystem.IsFailure(error))
        {
            throw Unreadable(entry, error);
        }
    }

    private static IOException Changed(LocalEntry entry) => new($"{entry.FullPath} changed while it was read");

    private static IOException Unreadable(LocalEntry entry, Exception error) =>
        new($"{entry.FullPath} cannot be read: {error.GetBaseException().Message}", error);

    private int Read(long offset, Span<byte> buffer)
    {
        try
        {
            return FileSystem.Current.Read(file, buffer, offset);
        }
        catch (IOException error)
        {
            throw Unreadable(entry, error);
        }
    }
}
