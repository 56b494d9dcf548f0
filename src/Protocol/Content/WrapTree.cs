using System.Numerics;

namespace Cryptonite.Protocol;

/// <summary>What a record says about its wraps: how many there are, and the root of a hash tree over them.</summary>
internal sealed record WrapSet(Hash Root, int Count) : IEncodable<WrapSet>
{
    public static WrapSet Read(Decoder input) => new(input.Array(2).Hash(), input.Int32(1, Limits.BoxMembers));

    public void Write(Encoder output) => output.Array(2).Hash(Root).Int(Count);
}

/// <summary>One member's wrap within a set.</summary>
internal sealed record WrapPlace(WrapSet Set, int Index) : IEncodable<WrapPlace>
{
    public static WrapPlace Read(Decoder input)
    {
        WrapSet set = WrapSet.Read(input.Array(2));
        return new WrapPlace(set, input.Int32(max: set.Count - 1));
    }

    public void Write(Encoder output) => output.Array(2).Value(Set).Int(Index);
}

/// <summary>The hash tree that lets a member check their own wrap without fetching anyone else's.</summary>
/// <remarks>
/// <code>
/// wrap = recipient's fingerprint (32) || HPKE encapsulation (1120) || sealed key (48)
/// leaf = BLAKE3(0x00 || wrap)        node = BLAKE3(0x01 || left || right), a missing right being zeros
/// slot = wrap || its siblings, from the leaf up
/// </code>
/// Slots are stored end to end and have one size, so serving a wrap with its proof is one range read.
/// </remarks>
internal static class WrapTree
{
    public const int WrapLength = Hash.Length + 1120 + Secret.Length + 16;

    public static int SlotLength(int count) => WrapLength + (Depth(count) * Hash.Length);

    public static WrapSet Describe(ReadOnlySpan<byte> wraps) => new(Levels(wraps)[^1][0], wraps.Length / WrapLength);

    /// <summary>The slots of these wraps, or null if they are not the set's.</summary>
    public static byte[]? TryBuildSlots(WrapSet set, ReadOnlySpan<byte> wraps)
    {
        List<Hash[]>? levels = wraps.Length == set.Count * WrapLength ? Levels(wraps) : null;
        if (levels is null || levels[^1][0] != set.Root)
        {
            return null;
        }

        int slotLength = SlotLength(set.Count);
        var slots = new byte[set.Count * slotLength];
        for (int i = 0; i < set.Count; i++)
        {
            Span<byte> slot = slots.AsSpan(i * slotLength, slotLength);
            wraps.Slice(i * WrapLength, WrapLength).CopyTo(slot);
            for (int level = 0; level < levels.Count - 1; level++)
            {
                At(levels[level], (i >> level) ^ 1).Span.CopyTo(slot[(WrapLength + (level * Hash.Length))..]);
            }
        }

        return slots;
    }

    public static bool Proves(WrapPlace place, ReadOnlySpan<byte> slot)
    {
        if (slot.Length != SlotLength(place.Set.Count))
        {
            return false;
        }

        Hash node = Leaf(slot[..WrapLength]);
        for (int level = 0; level < Depth(place.Set.Count); level++)
        {
            var sibling = new Hash(slot[(WrapLength + (level * Hash.Length))..]);
            node = ((place.Index >> level) & 1) == 0 ? Node(node, sibling) : Node(sibling, node);
        }

        return node == place.Set.Root;
    }

    private static int Depth(int count) => BitOperations.Log2(BitOperations.RoundUpToPowerOf2((uint)count));

    private static List<Hash[]> Levels(ReadOnlySpan<byte> wraps)
    {
        var leaves = new Hash[wraps.Length / WrapLength];
        for (int i = 0; i < leaves.Length; i++)
        {
            leaves[i] = Leaf(wraps.Slice(i * WrapLength, WrapLength));
        }

        List<Hash[]> levels = [leaves];
        while (levels[^1].Length > 1)
        {
            levels.Add([.. levels[^1].Chunk(2).Select(pair => Node(pair[0], At(pair, 1)))]);
        }

        return levels;
    }

    private static Hash At(Hash[] level, int index) => index < level.Length ? level[index] : default;

    private static Hash Leaf(ReadOnlySpan<byte> wrap) => Hash.OfContent([0, .. wrap]);

    private static Hash Node(Hash left, Hash right) => Hash.OfContent([1, .. left.Span, .. right.Span]);
}
