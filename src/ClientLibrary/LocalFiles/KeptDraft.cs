namespace Cryptonite.LocalFiles;

/// <summary>A named draft that outlives its process, and may start with whatever an earlier one left.</summary>
internal sealed class KeptDraft : NamedDraft
{
    private const int OwnerReadsAndWrites = 0b110_000_000;

    private readonly int mode;
    private readonly string folder;

    public KeptDraft(string path, int mode, long length)
        : base(OnlyAFile(path), FileMode.OpenOrCreate, mode | OwnerReadsAndWrites)
    {
        (this.mode, folder, FoundLength) = (mode, Path.GetDirectoryName(path)!, RandomAccess.GetLength(Handle));
        if (FoundLength > length)
        {
            RandomAccess.SetLength(Handle, length);
        }
    }

    /// <summary>
    /// How far an earlier run wrote. There may be holes, and anyone may have changed the bytes since.
    /// </summary>
    public long FoundLength { get; }

    protected override bool IsKept => true;

    protected override bool ReportsErrorsLate => new DriveInfo(folder).DriveType == DriveType.Network;

    /// <returns>Whether the draft had that many bytes there.</returns>
    public bool TryRead(long offset, Span<byte> bytes) => RandomAccess.Read(Handle, bytes, offset) == bytes.Length;

    public override void SetModified(DateTimeOffset modified)
    {
        base.SetModified(modified);
        if (!OperatingSystem.IsWindows() && (mode & OwnerReadsAndWrites) != OwnerReadsAndWrites)
        {
            File.SetUnixFileMode(Handle, File.GetUnixFileMode(Handle) & (UnixFileMode)mode);
        }
    }

    private static string OnlyAFile(string path)
    {
        if (FileSystem.Current.Stat(path, followLink: false) is { Kind: FileKind.Link } or { Problem: not null })
        {
            File.Delete(path);
        }

        return path;
    }
}
