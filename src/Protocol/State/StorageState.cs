using System.Runtime.InteropServices;

namespace Cryptonite.Protocol;

/// <summary>A change log's tables about what storage must hold. They let the service erase a file without visiting
/// the rest of its box. No rule reads them, and members do not keep them.</summary>
internal static class StorageState
{
    /// <summary>Stands for the block number of versions that list an index block, which may lead to any
    /// block.</summary>
    public const long Trees = -1;

    /// <summary>The versions that brought content into a block, by upload, block number and commit position.</summary>
    public static readonly Table<VersionList> BlockUsers = new('u');

    /// <summary>The position of the newest purge that touched each upload.</summary>
    public static readonly Table<NumberRow> PurgedUploads = new('p');

    /// <summary>Every set of wraps that a record names, by root.</summary>
    public static readonly Table<WrapSet> WrapSets = new('w');

    public static long PurgedAt(this IStateView view, UploadId upload) =>
        PurgedUploads.Get(view, upload.Value.Span)?.Value ?? 0;

    /// <summary>Every version of a file, oldest first.</summary>
    public static IEnumerable<VersionRow> AllVersions(this IStateView view, VersionRow newest)
    {
        for (long number = 1; number < newest.Number; number++)
        {
            yield return FileState.History.Get(view, RowKey.Of(newest.File, number))!;
        }

        yield return newest;
    }

    /// <summary>Adds the rows for a commit whose changes have been applied: one for each block, none per
    /// file.</summary>
    public static void NoteCommit(Effects state, long position, Commit commit)
    {
        Dictionary<(UploadId Upload, long Block), List<VersionId>> users = [];
        foreach (FileChange change in commit.Changes)
        {
            if (change.Kind is ChangeKind.Purge)
            {
                NotePurge(state, position, change.File);
            }

            foreach (Part part in change.Content?.Parts ?? [])
            {
                (UploadId, long) block = (change.Content!.Upload, part.IsExtent ? part.Block : Trees);
                (CollectionsMarshal.GetValueRefOrAddDefault(users, block, out _) ??= [])
                    .Add(new VersionId(change.File, change.Replaces + 1));
            }
        }

        foreach (((UploadId upload, long block), List<VersionId> versions) in users)
        {
            BlockUsers.Put(state, [.. RowKey.Of(upload.Value, block), .. RowKey.Of(position)], new(versions));
        }
    }

    private static void NotePurge(Effects state, long position, Bytes16 file)
    {
        foreach (VersionRow version in state.AllVersions(state.File(file)!))
        {
            PurgedUploads.Put(state, version.Content.Upload.Value.Span, new NumberRow(position));
        }
    }
}

internal sealed record VersionList(IReadOnlyList<VersionId> Versions) : IEncodable<VersionList>
{
    public static VersionList Read(Decoder input) =>
        new(input.List<VersionId>(Limits.CommitChanges * Limits.VersionParts));

    public void Write(Encoder output) => output.List(Versions);
}
