using Cryptonite.Protocol;

namespace Cryptonite.Service.Upkeep.Erasure;

/// <summary>What the log says about one block. Bytes that are neither kept nor purged are not committed yet.</summary>
/// <param name="closed">Whether its upload is closed, so that no later commit can name any of it.</param>
internal sealed class BlockUse(bool closed)
{
    /// <summary>The parts that unpurged versions need. Where they overlap purged parts, they win.</summary>
    public List<(VersionId Version, Part Part)> Kept { get; } = [];

    public List<Part> Purged { get; } = [];

    /// <summary>It holds only hashes, and while its upload is open it is the only list of the extents it led
    /// to.</summary>
    public bool IsPurgedIndex => Kept.Count == 0 && Purged.Exists(part => !part.IsExtent);

    private IEnumerable<Part> KeptParts => Kept.Select(use => use.Part);

    /// <summary>Whether nothing in the block is needed, now or by any later commit.</summary>
    public bool IsSpent(long length) => Kept.Count == 0 && (closed || (!IsPurgedIndex && Cover(Purged, length)));

    public bool MayNeedScrubbing(long length) =>
        (closed || Purged.Count > 0) && !IsPurgedIndex && !Cover(KeptParts, length);

    /// <summary>Whether some of the block can go only once its upload is closed.</summary>
    public bool WaitsForClosing(long length) => IsPurgedIndex || !Cover(KeptParts.Concat(Purged), length);

    public bool OverlapsPurged(Part part) => Purged.Exists(purged =>
        purged.Offset < part.Offset + part.StoredLength && part.Offset < purged.Offset + purged.StoredLength);

    /// <summary>The block with zeros in place of all that may go, and every offset as before.</summary>
    public byte[] Scrub(ReadOnlySpan<byte> block)
    {
        byte[] scrubbed = closed ? new byte[block.Length] : block.ToArray();
        foreach (Part part in Purged)
        {
            scrubbed.AsSpan(Within(part, block.Length)).Clear();
        }

        foreach (Part part in KeptParts)
        {
            block[Within(part, block.Length)].CopyTo(scrubbed.AsSpan(Within(part, block.Length)));
        }

        return scrubbed;
    }

    /// <summary>Whether the part's bytes in this block match its root.</summary>
    public static bool Holds(ReadOnlySpan<byte> block, Part part) => part.IsExtent
        ? ExtentLayout.Matches(part, block[Within(part, block.Length)])
        : IndexBlock.TryOpen(part, block[Within(part, block.Length)]) is not null;

    /// <summary>Where a part lies in a block of this length, which damage may have cut short.</summary>
    private static Range Within(Part part, int length) =>
        Math.Min(part.Offset, length)..Math.Min(part.Offset + part.StoredLength, length);

    private static bool Cover(IEnumerable<Part> parts, long length) =>
        length <= parts.OrderBy(part => part.Offset).Aggregate(
            0, (end, part) => part.Offset <= end ? Math.Max(end, part.Offset + part.StoredLength) : end);
}
