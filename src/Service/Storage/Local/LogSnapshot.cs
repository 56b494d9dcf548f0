namespace Cryptonite.Service.Storage.Local;

/// <summary>A temporary copy of a log database. SQLite writes beside a file even to read it, and its read-only modes
/// would skip the entries that a crash left in the write-ahead log.</summary>
internal sealed class LogSnapshot : IDisposable
{
    private readonly DirectoryInfo folder;

    public LogSnapshot(string original)
    {
        if (!File.Exists(original))
        {
            throw new NotFoundException($"{original} does not exist", "name the whole copy of the data folder");
        }

        folder = Directory.CreateTempSubdirectory("cryptonite-");
        try
        {
            Copy(original, Path);
            if (File.Exists($"{original}-wal"))
            {
                Copy($"{original}-wal", $"{Path}-wal");
            }
        }
        catch
        {
            Dispose();
            throw;
        }
    }

    public string Path => System.IO.Path.Join(folder.FullName, "logs.db");

    public void Dispose() => folder.Delete(recursive: true);

    private static void Copy(string from, string to)
    {
        File.Copy(from, to);
        new FileInfo(to).IsReadOnly = false;
    }
}
