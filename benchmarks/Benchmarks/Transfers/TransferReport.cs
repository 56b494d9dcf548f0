namespace Cryptonite.Benchmarks.Transfers;

internal static class TransferReport
{
    public static void Print(IReadOnlyList<Cell> cells, Link link)
    {
        MarkdownTable.Print(
            [
                "Setting", "Set", "Step", "Cryptonite (s)", "Best rival (s)", "Rival", "Times faster", "Target",
                "Result", "Without restic's opening",
            ],
            cells.SelectMany(Comparisons));
        MarkdownTable.Print(
            ["Setting", "Set", "Tool", "Runs", "Store (s)", "Fetch (s)", "Opening (s)", "Peak MiB: store / fetch"],
            cells.SelectMany(Details));
        Console.WriteLine($"""
            - Times are medians of alternating runs, each on a new repository, and every fetched byte is compared with
              its source. Without `--thorough`, a tool that decides no ratio runs once, and a very slow one is skipped.
            - Before each step, for every tool, as much memory as it will fill is written and freed.
            - Command lines are timed as whole processes. The Azure SDK is timed inside the benchmark's own process.
            - The client that stored also fetches, so Cryptonite's replica is in sync and restic's cache is warm.
            - Every restic command first unlocks its repository. "Opening" is the time of `restic cat config`, and the
              first table's last column is the ratio to the best rival once that is subtracted.
            - The slow link has {link}, and no other limit on bandwidth.

            """);
    }

    private static IEnumerable<string[]> Comparisons(Cell cell) =>
        new[]
        {
            Compare(cell, "store", cell.Target?.Store, series => series.Store.Seconds),
            Compare(cell, "fetch", cell.Target?.Fetch, series => series.Fetch.Seconds),
        }.OfType<string[]>();

    private static string[]? Compare(Cell cell, string step, double? target, Func<Series, double> seconds)
    {
        if (cell.Ours() is not { } ours || cell.BestRival(seconds) is not { } rival)
        {
            return null;
        }

        double Opened(Series series) => Math.Max(0, seconds(series) - series.OpeningSeconds);
        double ratio = seconds(rival) / seconds(ours);
        Series opened = cell.BestRival(Opened)!;
        return
        [
            cell.Setting, cell.Set, step, $"{seconds(ours):F3}", $"{seconds(rival):F3}", $"{rival}", $"{ratio:F2}",
            $"{target:0.##}", target is null ? "" : ratio >= target ? "met" : "missed",
            opened.OpeningSeconds > 0 ? $"{Opened(opened) / seconds(ours):F2}" : "",
        ];
    }

    private static IEnumerable<string[]> Details(Cell cell) =>
    [
        .. cell.Tools.Select(series => (string[])
        [
            cell.Setting, cell.Set, $"{series}", $"{series.Runs.Count}",
            $"{series.Store.Seconds:F3}", $"{series.Fetch.Seconds:F3}",
            series.OpeningSeconds > 0 ? $"{series.OpeningSeconds:F3}" : "",
            series.Store.PeakMiB is null ? "" : $"{series.Store.PeakMiB:F0} / {series.Fetch.PeakMiB:F0}",
        ]),
        .. cell.Skipped.Select(tool => (string[])[cell.Setting, cell.Set, tool, "skipped", "", "", "", ""]),
    ];
}
