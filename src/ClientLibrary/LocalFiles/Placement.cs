namespace Cryptonite.LocalFiles;

/// <summary>Where a downloaded file or link goes, and whether it may displace what is there.</summary>
internal readonly record struct Placement(string FullPath, bool Replace, Spellings Spellings)
{
    public string Folder => Path.GetDirectoryName(FullPath)!;

    /// <summary>Throws unless what occupies the name may go. Folders never do, so none turns into a link.</summary>
    public void EnsureReplaceable()
    {
        Spellings.EnsureExact(FullPath);
        if (!Replace)
        {
            throw new ConflictException($"{FullPath} exists already", "move it away, or ask for it to be replaced");
        }

        switch (FileSystem.Current.Stat(FullPath, followLink: false))
        {
            case { Kind: FileKind.Folder }:
                throw new IOException("it is a folder");
            case { Problem: string problem }:
                throw new IOException($"it {problem}");
        }
    }

    public IOException Failure(Exception error) =>
        new($"cannot write {FullPath}: {error.GetBaseException().Message}", error);
}
