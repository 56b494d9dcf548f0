namespace Cryptonite.LocalFiles;

/// <summary>What a local path held when it was looked at.</summary>
/// <param name="FullPath">The path in this platform's spelling.</param>
/// <param name="RelativePath">The path below the tree's root, with <c>/</c> between names.</param>
/// <param name="Kind">Anything that is neither a folder nor a link counts as a file.</param>
/// <param name="Size">Zero except for regular files.</param>
/// <param name="Modified">Clamped to the years 1 to 9999.</param>
/// <param name="ChangeStamp">Differs after an edit, even one that keeps the size and the time.</param>
/// <param name="Mode">The nine permission bits.</param>
/// <param name="LinkTarget">A link's text.</param>
/// <param name="Problem">Why this cannot be stored, worded to follow its name.</param>
internal sealed record LocalEntry(
    string FullPath,
    string RelativePath,
    FileKind Kind,
    long Size,
    DateTimeOffset Modified,
    long ChangeStamp,
    int Mode,
    string? LinkTarget,
    string? Problem)
{
    /// <inheritdoc cref="FileStatus.Changed"/>
    public DateTimeOffset? Changed { get; init; }

    /// <summary>Whether the problem may hide files, which a FIFO or a misspelt name does not.</summary>
    public bool IsUnreadable => Problem?.StartsWith(LocalTree.CannotBeRead, StringComparison.Ordinal) == true;
}
