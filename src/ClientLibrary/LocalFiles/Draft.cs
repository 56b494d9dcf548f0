namespace Cryptonite.LocalFiles;

/// <summary>A file that does not have its name yet. Disposing it removes it, unless it was given one.</summary>
internal abstract class Draft : IDisposable
{
    /// <summary>A fresh short name, whatever the length of the real one.</summary>
    public static string TemporaryPath(string folder) => Path.Join(folder, $".cryptonite-{Guid.NewGuid():N}.part");

    /// <summary>Renames over a file or a link, and leaves nothing behind if that fails.</summary>
    public static void MoveOver(string temporary, string path)
    {
        try
        {
            if (OperatingSystem.IsWindows())
            {
                File.Move(temporary, path, overwrite: true);
            }
            else
            {
                // File.Move refuses a link that points at a folder.
                Libc.Check(Libc.Rename(temporary, path));
            }
        }
        catch
        {
            File.Delete(temporary);
            throw;
        }
    }

    public abstract void Write(long offset, ReadOnlySpan<byte> bytes);

    /// <summary>Follows the last write.</summary>
    public abstract void SetModified(DateTimeOffset modified);

    /// <summary>Takes the name if it is free.</summary>
    public abstract bool TryName(string path);

    /// <summary>Flushes, then takes the name from the file that has it.</summary>
    public abstract void Replace(string path);

    public abstract void Dispose();
}
