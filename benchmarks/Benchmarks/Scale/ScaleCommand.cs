using System.CommandLine;

namespace Cryptonite.Benchmarks.Scale;

/// <summary>Very large files and very many files, in an embedded repository.</summary>
internal static class ScaleCommand
{
    private static readonly OrderedDictionary<string, Func<Lab, IAsyncEnumerable<Finding>>> Parts = new()
    {
        ["memory"] = Footprint.MemoryAsync,
        ["growth"] = Growth.MeasureAsync,
        ["lookup"] = Footprint.LookupAsync,
        ["overhead"] = LargeFiles.OverheadAsync,
        ["range"] = LargeFiles.RangeAsync,
        ["resume"] = LargeFiles.ResumeAsync,
    };

    private static readonly Option<string[]> Part =
        BenchmarkCommand.Choices("--part", "What to measure. Default: all.", Parts.Keys);

    public static Command Create() =>
        new BenchmarkCommand("scale", "Memory, growth, lookups, overhead, range reads and resuming.", RunAsync, Part);

    private static async Task RunAsync(Lab lab, ParseResult parsed)
    {
        List<Finding> findings = [];
        foreach (string part in Parts.Keys.Where(name => BenchmarkCommand.Named(parsed, Part, name) ?? true))
        {
            await foreach (Finding finding in Parts[part](lab))
            {
                Console.Error.WriteLine($"{part}: {finding.What}: {finding.Row()[1]}");
                findings.Add(finding);
            }
        }

        MarkdownTable.Print(Finding.Headings, findings.Select(finding => finding.Row()));
        lab.PrintConditions();
        await lab.SaveAsync(findings);
    }
}
