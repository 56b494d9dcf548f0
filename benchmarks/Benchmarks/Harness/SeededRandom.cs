using System.Runtime.InteropServices;

namespace Cryptonite.Benchmarks.Harness;

/// <summary>Repeatable sizes and contents, from SplitMix64: a seeded <see cref="Random"/> fills slowly.</summary>
internal sealed class SeededRandom(long seed)
{
    private ulong state = (ulong)seed;

    /// <summary>A number above 0 and at most 1.</summary>
    public double Fraction() => ((Next() >> 11) + 1) / (double)(1L << 53);

    public int Between(int least, int most) => least + (int)(Next() % (ulong)(most - least + 1));

    /// <summary>A log-normal number with the given mean, whose logarithm has a standard deviation of one.</summary>
    public double LogNormal(double mean)
    {
        double normal = Math.Sqrt(-2 * Math.Log(Fraction())) * Math.Cos(Math.Tau * Fraction());
        return mean * Math.Exp(normal - 0.5);
    }

    public void Fill(Span<byte> bytes)
    {
        foreach (ref ulong word in MemoryMarshal.Cast<byte, ulong>(bytes))
        {
            word = Next();
        }

        foreach (ref byte last in bytes[(bytes.Length & ~7)..])
        {
            last = (byte)Next();
        }
    }

    private ulong Next()
    {
        ulong mixed = state += 0x9E3779B97F4A7C15;
        mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
        mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
        return mixed ^ (mixed >> 31);
    }
}
