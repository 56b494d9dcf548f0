using Cryptonite.Protocol;

namespace Cryptonite.Transfers.Uploads;

/// <summary>A part that the service has stored, with its ticket.</summary>
internal readonly record struct Ticketed(Part Part, Bytes16 Ticket);

/// <summary>
/// Builds a file's hash tree while its extents arrive, in any order. It holds one unfinished node per level.
/// </summary>
internal sealed class TreeBuilder
{
    /// <summary>In file order, so with levels that never rise.</summary>
    private readonly List<Ticketed> top = new(1);
    private Dictionary<long, Slice>? early;
    private long next;

    /// <summary>Stores an index block over these children.</summary>
    public delegate Task<Ticketed> StoreIndex(List<Ticketed> children);

    /// <returns>The top of the tree once the file's last slice is in it; until then null.</returns>
    public async ValueTask<List<Ticketed>?> AddAsync(Slice arrived, StoreIndex store)
    {
        if (arrived.Index != next)
        {
            (early ??= [])[arrived.Index] = arrived;
            return null;
        }

        for (Slice? slice = arrived; slice is not null; early?.Remove(next, out slice))
        {
            next++;
            if (slice is { Extent: { } extent, File.Failure: null })
            {
                top.Add(new Ticketed(extent, slice.Ticket));
                await FoldFullLevelsAsync(store);
            }

            if (slice.IsLast)
            {
                return await FinishAsync(store);
            }

            slice = null;
        }

        return null;
    }

    private async ValueTask FoldFullLevelsAsync(StoreIndex store)
    {
        while (top.Count >= Limits.IndexChildren && top[^Limits.IndexChildren].Part.Level == top[^1].Part.Level)
        {
            await FoldAsync(Limits.IndexChildren, store);
        }
    }

    private async ValueTask<List<Ticketed>> FinishAsync(StoreIndex store)
    {
        while (top.Count > Limits.VersionParts)
        {
            await FoldAsync(top.Count(part => part.Part.Level == top[^1].Part.Level), store);
        }

        return top;
    }

    private async ValueTask FoldAsync(int count, StoreIndex store)
    {
        Ticketed index = await store(top[^count..]);
        top.RemoveRange(top.Count - count, count);
        top.Add(index);
    }
}
