using System.Security.Cryptography;

namespace Cryptonite.Service.Upkeep.Erasure;

/// <summary>Numbers a block's generations: how often it has moved, then 44 random bits.</summary>
/// <remarks>The random bits keep racing instances from sharing a name. The count tells a generation that can never be
/// the block's again from one whose move may be about to land, which must not be deleted.</remarks>
internal static class Generations
{
    private const int RandomBits = 44;

    public static long After(long generation) => (((generation >> RandomBits) + 1) << RandomBits)
        | (BitConverter.ToInt64(RandomNumberGenerator.GetBytes(sizeof(long))) & ((1L << RandomBits) - 1));

    public static bool IsStale(long generation, long current) =>
        generation != current && generation >> RandomBits <= current >> RandomBits;
}
