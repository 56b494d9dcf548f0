using System.Diagnostics;

namespace Cryptonite.Benchmarks.Harness;

/// <summary>What one operation cost.</summary>
/// <param name="PeakMiB">The process's largest resident set, where that was measured.</param>
internal sealed record Timing(double Seconds, double? PeakMiB = null)
{
    public static async Task<Timing> OfAsync(Func<Task> operation)
    {
        long start = Stopwatch.GetTimestamp();
        await operation();
        return new Timing(Stopwatch.GetElapsedTime(start).TotalSeconds);
    }

    public static double Median(IEnumerable<double> values)
    {
        double[] sorted = [.. values.Order()];
        return (sorted[(sorted.Length - 1) / 2] + sorted[sorted.Length / 2]) / 2;
    }

    /// <summary>The median time, with the highest peak.</summary>
    public static Timing Summarize(IReadOnlyCollection<Timing> runs) =>
        new(Median(runs.Select(run => run.Seconds)), runs.Max(run => run.PeakMiB));
}
