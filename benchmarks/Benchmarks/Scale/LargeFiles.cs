using Cryptonite.Tests.Sdk;

namespace Cryptonite.Benchmarks.Scale;

/// <summary>What one very large file costs in storage, in range reads, and when its transfers are killed.</summary>
internal static class LargeFiles
{
    private const int Mebibytes = 10 * 1024;
    private const double MiB = 1 << 20;
    private const int RangeBytes = 4096;

    /// <summary>An upload or a download holds at most sixteen blocks.</summary>
    private const double InFlightMiB = 16 * 4.01;

    public static async IAsyncEnumerable<Finding> OverheadAsync(Lab lab)
    {
        using Site site = await Site.CreateAsync(lab);
        (int size, long before) = (lab.Scaled(1024), site.StoredBytes);
        await site.RoundTripAsync(site.LargeFile(size));
        double ratio = (site.StoredBytes - before) / MiB / size;
        yield return new($"Storage overhead on {size} MiB", (ratio - 1) * 100, "%", 0.2);
    }

    public static async IAsyncEnumerable<Finding> RangeAsync(Lab lab)
    {
        using Site site = await Site.CreateAsync(lab);
        int size = lab.Scaled(Mebibytes);
        DataSet set = site.LargeFile(size);
        await site.Post(set).RunAsync(lab.Interrupted);
        var tap = new Tap();
        await using CryptoniteClient client = await site.OpenAsync(tap);
        StrongBox box = await client.GetBoxAsync(Site.Box, lab.Interrupted);
        long most = 0;
        foreach (long offset in Offsets((long)size << 20, new SeededRandom(lab.Seed)))
        {
            tap.Reset();
            await using Stream stored = await box.OpenReadAsync(set.Name, cancellationToken: lab.Interrupted);
            await using Stream original = File.OpenRead(set.Location);
            most = ReadAt(stored, offset).SequenceEqual(ReadAt(original, offset))
                ? Math.Max(most, tap.BytesFetched)
                : throw new BenchmarkException($"the range at {offset} came back with different bytes");
        }

        yield return new($"Most fetched to open {size} MiB and read 4 KiB", most / 1024.0, "KiB", 256);
    }

    public static async IAsyncEnumerable<Finding> ResumeAsync(Lab lab)
    {
        using Site site = await Site.CreateAsync(lab);
        int size = lab.Scaled(Mebibytes);
        DataSet set = site.LargeFile(size);
        await KillHalfWayAsync(lab, site.Post(set), site.Blocks, size);
        Timing post = await site.Post(set).TimeAsync(lab.Interrupted);
        double once = size * (double)Protocol.Limits.BlockBytes / Protocol.Limits.ExtentBytes;
        yield return new($"Post of {size} MiB, killed half way: the rest", post.Seconds, "s");
        yield return new("… stored twice", (Site.BytesIn(site.Blocks) / MiB) - once, "MiB", InFlightMiB);

        await KillHalfWayAsync(lab, site.Get(set), site.Copies, size);
        double missing = size - (Site.BytesIn(site.Copies) / MiB);
        var tap = new Tap();
        await using CryptoniteClient client = await site.OpenAsync(tap);
        StrongBox box = await client.GetBoxAsync(Site.Box, lab.Interrupted);
        Timing get = await Timing.OfAsync(() => box.GetLocalAsync(set.Name, site.Copies, null, lab.Interrupted));
        set.CheckCopyIn(site.Copies);
        yield return new($"Get of {size} MiB, killed half way: the rest, through the SDK", get.Seconds, "s");
        yield return new("… fetched twice", (tap.BytesFetched / MiB) - (missing * once / size), "MiB", InFlightMiB);
    }

    /// <summary>Both ends, reads that straddle a segment, an extent and an index block, and random places.</summary>
    private static IEnumerable<long> Offsets(long length, SeededRandom random) =>
        new long[] { 0, (1 << 16) - 1, (1 << 22) - 1, (1 << 29) - 1, length }
            .Concat(Enumerable.Range(0, 50).Select(_ => (long)(random.Fraction() * length)))
            .Select(offset => Math.Min(offset, length - RangeBytes));

    private static byte[] ReadAt(Stream stream, long offset)
    {
        var bytes = new byte[RangeBytes];
        stream.Position = offset;
        stream.ReadExactly(bytes);
        return bytes;
    }

    private static async Task KillHalfWayAsync(Lab lab, Invocation command, string growing, int mebibytes)
    {
        await using RunningProcess process = command.Start();
        while (Site.BytesIn(growing) / MiB < mebibytes / 2.0)
        {
            await (process.HasExited ? process.FinishAsync(lab.Interrupted) : Task.Delay(10, lab.Interrupted));
        }
    }
}
