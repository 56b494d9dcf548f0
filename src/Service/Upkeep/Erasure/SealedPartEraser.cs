using Cryptonite.Protocol;
using Cryptonite.Replica;
using Cryptonite.Service.Logs;
using Cryptonite.Service.Storage;

namespace Cryptonite.Service.Upkeep.Erasure;

/// <summary>Erases the names and keys of what was purged, which lie in the sealed parts of change log
/// entries.</summary>
internal sealed class SealedPartEraser(ILogStore logs, LogReplicas replicas)
{
    /// <summary>Erasures that arrive together share a flush. Each holds one entry in memory.</summary>
    private const int ParallelEntries = 32;
    private const int PageFiles = 4096;

    public Task EraseAsync(BoxId box, IEnumerable<VersionRow> purged, CancellationToken cancellationToken) =>
        Concurrently.ForEachAsync(
            purged.Select(version => version.Metadata).GroupBy(
                part => part.Position, part => part.Offset..(part.Offset + part.Length)),
            ParallelEntries,
            entry => logs.EraseSealedAsync(LogId.Changes(box).Name, entry.Key, [.. entry], cancellationToken),
            cancellationToken);

    /// <summary>Erases them for every purge that the replica holds, or all of them if the box is deleted.</summary>
    public Task EraseAllAsync(BoxId box, CancellationToken cancellationToken)
    {
        LogId log = LogId.Changes(box);
        if (!replicas.Read(log, state => state.Box() is { Deleted: true }))
        {
            return EraseAsync(box, Versions(log, file => file.IsPurged), cancellationToken);
        }

        return Concurrently.ForEachAsync(
            Versions(log, _ => true).Select(version => version.Metadata.Position).Prepend(1).Distinct(),
            ParallelEntries,
            position => logs.EraseSealedAsync(log.Name, position, [Range.All], cancellationToken),
            cancellationToken);
    }

    // A page at a time, so that a large box does not keep the replica from other requests.
    private IEnumerable<VersionRow> Versions(LogId log, Func<VersionRow, bool> chosen)
    {
        byte[]? after = null;
        do
        {
            (List<VersionRow> versions, after) = replicas.Read(log, state => Page(state, after, chosen));
            foreach (VersionRow version in versions)
            {
                yield return version;
            }
        }
        while (after is not null);
    }

    private static (List<VersionRow>, byte[]? Next) Page(LogState state, byte[]? after, Func<VersionRow, bool> chosen)
    {
        List<(byte[] Key, VersionRow Row)> files = state.Scan(FileState.Files, after: after, limit: PageFiles);
        return (
            [.. files.Select(file => file.Row).Where(chosen).SelectMany(state.AllVersions)],
            files.Count == PageFiles ? files[^1].Key : null);
    }
}
