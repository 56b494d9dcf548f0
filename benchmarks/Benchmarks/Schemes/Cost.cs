namespace Cryptonite.Benchmarks.Schemes;

/// <summary>The seconds it takes to write some files, and to read them.</summary>
internal readonly record struct Cost(double Write, double Read)
{
    public static Cost operator +(Cost left, Cost right) => new(left.Write + right.Write, left.Read + right.Read);

    public static Cost operator *(Cost cost, int times) => new(cost.Write * times, cost.Read * times);

    public static Cost Median(IReadOnlyCollection<Cost> runs) =>
        new(Timing.Median(runs.Select(run => run.Write)), Timing.Median(runs.Select(run => run.Read)));

    /// <summary>The expected time when each file is read with the given probability, and otherwise written.</summary>
    public double Mixed(double reads) => (Write * (1 - reads)) + (Read * reads);
}
