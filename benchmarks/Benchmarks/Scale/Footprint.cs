namespace Cryptonite.Benchmarks.Scale;

/// <summary>What a huge file or a huge box costs in memory, and in the time to find one file.</summary>
internal static class Footprint
{
    private const int ManyFiles = 1_000_000;

    public static async IAsyncEnumerable<Finding> MemoryAsync(Lab lab)
    {
        (int size, int count) = (lab.Scaled(4096), lab.Scaled(ManyFiles));
        (string, Func<Site, DataSet>, double)[] cases =
        [
            ($"{size} MiB", site => site.LargeFile(size), 128),
            ($"{count} files", site => site.SmallFiles(count), 512),
        ];
        foreach ((string name, Func<Site, DataSet> make, double limit) in cases)
        {
            using Site site = await Site.CreateAsync(lab);
            (Timing post, Timing get) = await site.RoundTripAsync(make(site));
            yield return new($"Peak memory, post of {name}", Peak(post), "MiB", limit);
            yield return new($"Peak memory, get of {name}", Peak(get), "MiB", limit);
        }
    }

    public static async IAsyncEnumerable<Finding> LookupAsync(Lab lab)
    {
        using Site few = await Site.CreateAsync(lab), many = await Site.CreateAsync(lab);
        int count = lab.Scaled(ManyFiles);
        (DataSet small, DataSet large) = (few.SmallFiles(100), many.SmallFiles(count));
        await few.Post(small).RunAsync(lab.Interrupted);
        await many.Post(large).RunAsync(lab.Interrupted);
        List<(double Few, double Many)> runs = [];
        foreach ((string one, string other) in small.Files.Zip(large.Files).Take(lab.Runs))
        {
            runs.Add((await GetOneAsync(lab, few, small, one), await GetOneAsync(lab, many, large, other)));
        }

        double usual = Timing.Median(runs.Select(run => run.Few));
        double crowded = Timing.Median(runs.Select(run => run.Many));
        yield return new("Get of one file among 100", usual * 1000, "ms");
        yield return new($"… among {count}, in comparison", crowded / usual, "times", 1.5);
    }

    private static async Task<double> GetOneAsync(Lab lab, Site site, DataSet set, string file)
    {
        Timing timing = await site.Cli.Then("get", $"{Site.Box}:{file}", site.Copies).TimeAsync(lab.Interrupted);
        new DataSet(Path.Join(set.Parent, file)).CheckCopyIn(site.Copies);
        return timing.Seconds;
    }

    private static double Peak(Timing timing) =>
        timing.PeakMiB ?? throw new BenchmarkException("peak memory needs GNU time in /usr/bin");
}
