using Cryptonite.Boxes;
using Cryptonite.Files;
using Cryptonite.LocalFiles;

namespace Cryptonite.Sync;

/// <summary>The two folders of one sync, and its choices.</summary>
/// <param name="Box">The box.</param>
/// <param name="Folder">The folder in it, in its stored spelling.</param>
/// <param name="Root">The local folder's full path.</param>
/// <param name="Options">The caller's choices.</param>
internal sealed record SyncScope(BoxHandle Box, string Folder, string Root, SyncOptions Options)
{
    private readonly int depth = RemotePath.Depth(Folder);

    public Baseline Baseline { get; } = new(Box, Root);

    public Exclusions Exclusions { get; } = new(Options.Exclude);

    public string RemotePathOf(string relative) => RemotePath.Join(Folder, relative);

    public string RelativePathOf(string path) => RemotePath.Split(path, depth).Relative;

    /// <summary>A local entry. The empty path is the local folder itself, which alone may be a link to one.</summary>
    public LocalEntry? Stat(string path) =>
        LocalTree.Describe(Path.Join(Root, path), path, followLink: path.Length == 0);
}

/// <summary>What the two sides hold at one path, and what they last agreed on.</summary>
internal sealed record Pair(string Path, LocalEntry? Local, DFile? Remote, Agreement? Agreed)
{
    /// <summary>Whether the local entry is in the very state that was agreed on.</summary>
    public bool LocalIsUntouched => Local is not null && Agreed?.Mark == Baseline.MarkOf(Local);

    /// <summary>Whether one side has a folder where the other has none, so that neither can replace the
    /// other.</summary>
    public bool Clashes =>
        Local is not null && Remote is not null && (Local.Kind == FileKind.Folder) != (Remote.Kind == FileKind.Folder);
}

/// <summary>One planned change, with what both sides held when it was planned. It is made only if they still
/// do.</summary>
internal sealed record Step(SyncAction Action, Pair Pair, FileKind Kind, long Bytes = 0)
{
    public SyncChange Change => new(Action, Pair.Path, Kind, Bytes);
}
