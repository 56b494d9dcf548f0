namespace Cryptonite.LocalFiles;

/// <summary>The answer of a <c>stat</c> call, in the same terms on every platform.</summary>
internal readonly record struct FileStatus(
    FileKind Kind, long Size, DateTimeOffset Modified, long ChangeStamp, int Mode, string? Problem = null)
{
    public const int PermissionBits = 0b111_111_111;

    /// <summary>The time that <see cref="ChangeStamp"/> is made from, where the platform has one.</summary>
    public DateTimeOffset? Changed { get; init; }

    public static FileStatus FromUnix(int mode, long size, long inode, UnixTime modified, UnixTime changed)
    {
        (FileKind kind, string? problem) = (mode >> 12) switch
        {
            0x8 => (FileKind.File, null),
            0x4 => (FileKind.Folder, null),
            0xa => (FileKind.Link, null),
            0x1 => (FileKind.File, "is a FIFO"),
            0xc => (FileKind.File, "is a socket"),
            _ => (FileKind.File, "is a device"),
        };

        // The odd multiplier spreads neighbouring inodes, so they cannot cancel out a small difference in time.
        long stamp = unchecked((changed.Seconds * 1_000_000_000) + changed.Nanoseconds + (inode * 0x5851f42d4c957f2d));
        long length = kind == FileKind.File && problem is null ? size : 0;
        return new(kind, length, modified.Clamp(), stamp, mode & PermissionBits, problem) { Changed = changed.Clamp() };
    }

    public bool Matches(LocalEntry entry) =>
        (Kind, Size, Modified, ChangeStamp) == (entry.Kind, entry.Size, entry.Modified, entry.ChangeStamp);
}
