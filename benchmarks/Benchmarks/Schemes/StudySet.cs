namespace Cryptonite.Benchmarks.Schemes;

/// <summary>One of the study's data sets, as the lengths of its files.</summary>
internal sealed record StudySet(string Name, int[] Lengths)
{
    private const int Least = 1 << 10, Most = 64 << 20;

    public static StudySet[] Draw(Lab lab)
    {
        var random = new SeededRandom(lab.Seed);
        StudySet Set(string name, int files, Func<double> length) => new(
            name, [.. Enumerable.Range(0, files).Select(_ => lab.Scaled((int)Math.Clamp(length(), Least, Most)))]);
        return
        [
            Set("mostly-small", 2_000, () => random.LogNormal(256 << 10)),
            Set("mixed-sizes", 100, () => random.Between(Least, Most)),
            Set("mostly-large", 20, () => Most - random.LogNormal(4 << 20)),
        ];
    }

    /// <summary>Splits the files into groups by size. Costs are linear in size, so one file of a group's mean length
    /// stands for all of its files.</summary>
    public IEnumerable<(int Length, int Files)> Sample(int groups) => Lengths.Order()
        .Chunk((Lengths.Length + groups - 1) / groups)
        .Select(group => ((int)group.Average(), group.Length));
}
