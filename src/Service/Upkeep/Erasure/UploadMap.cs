using System.Buffers.Binary;
using Cryptonite.Protocol;
using Cryptonite.Replica;
using Cryptonite.Service.Files;
using Cryptonite.Service.Logs;
using Cryptonite.Service.Storage;

namespace Cryptonite.Service.Upkeep.Erasure;

/// <summary>Who uses the blocks of one upload, as of one position in the change log.</summary>
/// <remarks>An old map is safe to erase by: a purge is final, a closed upload stays closed, and
/// <see cref="CommitGuard"/> lets no commit name a purged byte.</remarks>
internal sealed class UploadMap
{
    private readonly IBlockStore store;
    private readonly Dictionary<long, long> generations;
    private readonly Dictionary<long, BlockUse> uses = [];
    private readonly List<(VersionId Version, bool Purged, Part Part)> tops = [];

    private UploadMap(IBlockStore store, LogState state, BoxId box, UploadId upload, IReadOnlySet<long>? only)
    {
        (this.store, Box, Upload) = (store, box, upload);
        (IsClosed, PurgedAt) = (state.IsClosed(upload), state.PurgedAt(upload));
        generations = state.Scan(FileState.Generations, upload.Value.Span).ToDictionary(
            found => BinaryPrimitives.ReadInt64BigEndian(found.Key.AsSpan(Bytes16.Length)), found => found.Row.Value);
        IEnumerable<VersionList> users = only is null
            ? state.Rows(StorageState.BlockUsers, upload.Value.Span)
            : only.Append(StorageState.Trees)
                .SelectMany(block => state.Rows(StorageState.BlockUsers, RowKey.Of(upload.Value, block)));
        foreach (VersionId id in users.SelectMany(list => list.Versions).Distinct())
        {
            VersionRow newest = state.File(id.File)!;
            VersionRow version = newest.Number == id.Number ? newest : state.Version(id.File, id.Number)!;
            tops.AddRange(version.Content.Parts.Select(part => (id, newest.IsPurged, part)));
        }
    }

    public BoxId Box { get; }

    public UploadId Upload { get; }

    public bool IsClosed { get; }

    public long PurgedAt { get; }

    /// <summary>Index blocks of unpurged versions that are missing or damaged. What lies below them is
    /// unknown.</summary>
    public List<(VersionId Version, Part Index)> Unreadable { get; } = [];

    /// <summary>Whether a purged version's index block is missing or damaged.</summary>
    public bool LostPurgedIndex { get; private set; }

    public IEnumerable<long> UsedBlocks => uses.Keys;

    public BlockUse this[long block] => uses.GetValueOrDefault(block) ?? new BlockUse(IsClosed);

    /// <param name="only">The blocks of interest, or null for all. The map knows too little about any other.</param>
    public static async Task<UploadMap> LoadAsync(
        IBlockStore store, LogReplicas replicas, BoxId box, UploadId upload, IReadOnlySet<long>? only,
        CancellationToken cancellationToken)
    {
        UploadMap map = replicas.Read(LogId.Changes(box), state => new UploadMap(store, state, box, upload, only));
        await map.DescendAsync(cancellationToken);
        return map;
    }

    public long Generation(long block) => generations.GetValueOrDefault(block);

    public string NameOf(long block) => BlockNames.Of(Box, Upload, block, Generation(block));

    /// <summary>One block, unchecked, up to the end of these parts of it or its own end. Null if it is
    /// missing.</summary>
    public async Task<byte[]?> ReadBlockAsync(IEnumerable<Part> parts, CancellationToken cancellationToken)
    {
        Part last = parts.MaxBy(part => part.Offset + part.StoredLength)!;
        var bytes = new byte[last.Offset + last.StoredLength];
        int? read = await store.ReadAsync(NameOf(last.Block), 0, bytes, cancellationToken);
        return read is not { } length ? null : length == bytes.Length ? bytes : bytes[..length];
    }

    /// <summary>Visits a part and all below it. An index block in <paramref name="opened"/> is not entered again, so
    /// a tree that repeats itself costs no more than its blocks.</summary>
    /// <returns>The index blocks that could not be read.</returns>
    public async Task<List<Part>> WalkAsync(
        Part top, HashSet<Part> opened, Action<Part> visit, CancellationToken cancellationToken)
    {
        List<Part> unreadable = [];
        Stack<Part> pending = new([top]);
        while (pending.TryPop(out Part? part))
        {
            visit(part);
            if (!part.IsExtent && opened.Add(part))
            {
                Part[]? children = IndexBlock.TryOpen(part, await ReadBlockAsync([part], cancellationToken));
                unreadable.AddRange(children is null ? [part] : []);
                Array.ForEach(children ?? [], pending.Push);
            }
        }

        return unreadable;
    }

    private async Task DescendAsync(CancellationToken cancellationToken)
    {
        (HashSet<Part> keptIndexes, HashSet<Part> purgedIndexes) = ([], []);
        foreach ((VersionId version, bool purged, Part top) in tops)
        {
            if (!purged)
            {
                List<Part> unreadable =
                    await WalkAsync(top, keptIndexes, part => Use(part).Kept.Add((version, part)), cancellationToken);
                Unreadable.AddRange(unreadable.Select(index => (version, index)));
            }
            else if (!IsClosed)
            {
                // In a closed upload all that is not kept may go, purged or not.
                List<Part> unreadable =
                    await WalkAsync(top, purgedIndexes, part => Use(part).Purged.Add(part), cancellationToken);
                LostPurgedIndex |= unreadable.Count > 0;
            }
        }
    }

    private BlockUse Use(Part part) => uses[part.Block] = this[part.Block];
}
