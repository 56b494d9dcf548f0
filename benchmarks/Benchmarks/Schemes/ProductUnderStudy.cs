using Cryptonite.Benchmarks.Transfers;
using Cryptonite.Benchmarks.Transfers.Tools;

namespace Cryptonite.Benchmarks.Schemes;

/// <summary>The real product on the study's data: a served repository behind a real delay.</summary>
internal static class ProductUnderStudy
{
    // The study's store delays each request and has no limit on bandwidth, so the window holds its largest file.
    private static readonly Setting Distant = new("study", Backing.Server, Link.Usual with { WindowBytes = 64 << 20 });

    /// <summary>Posts all of a set's files with one command, and gets them with another.</summary>
    public static async Task<Cost> MeasureTogetherAsync(Lab lab, StudySet set)
    {
        using ScratchFolder folder = lab.NewFolder();
        var lengths = new Queue<int>(set.Lengths);
        DataSet files = DataSet.Tree(folder[set.Name], lengths.Count, 1, lengths.Dequeue, new SeededRandom(lab.Seed));
        List<Cost> runs = [];
        while (runs.Count < lab.Runs)
        {
            TrialResult result = await Trial.RunAsync(lab, new CryptoniteCli(), Distant, files);
            runs.Add(new Cost(result.Store.Seconds, result.Fetch.Seconds));
        }

        return Cost.Median(runs);
    }
}
