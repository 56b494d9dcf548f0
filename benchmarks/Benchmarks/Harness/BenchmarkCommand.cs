using System.CommandLine;

namespace Cryptonite.Benchmarks.Harness;

/// <summary>A command with the options that every benchmark shares. It hands its body a <see cref="Lab"/>.</summary>
internal sealed class BenchmarkCommand : Command
{
    private const string Tmpfs = "/dev/shm";

    private readonly Option<FileInfo> cli = new Option<FileInfo>("--cli")
    {
        Description = "The cryptonite executable to time. Without it, the Native AOT build is published first.",
    }.AcceptExistingOnly();

    private readonly Option<DirectoryInfo> folder = new Option<DirectoryInfo>("--dir")
    {
        Description = "Where data sets, repositories and downloads are kept while it runs.",
        DefaultValueFactory = _ => new(Directory.Exists(Tmpfs) ? Tmpfs : Path.GetTempPath()),
    }.AcceptExistingOnly();

    private readonly Option<FileInfo> json = new("--json") { Description = "Also write the results to this file." };
    private readonly Option<int> seed = new("--seed") { Description = "Fixes sizes and contents. Default: random." };
    private readonly Option<int> runs = Number("--runs", "How many runs each median is taken from.", 5, 1, 100);
    private readonly Option<double> scale = Number("--scale", "Multiplies sizes or counts.", 1, 0.0001, 100);

    public BenchmarkCommand(string name, string description, Func<Lab, ParseResult, Task> body, params Option[] own)
        : base(name, description)
    {
        foreach (Option option in (Option[])[.. own, runs, scale, seed, cli, folder, json])
        {
            Add(option);
        }

        SetAction((parsed, interrupted) => RunAsync(body, parsed, interrupted));
    }

    /// <summary>An option that takes any number of the given names.</summary>
    public static Option<string[]> Choices(string name, string description, IEnumerable<string> allowed) =>
        new Option<string[]>(name) { Description = description, AllowMultipleArgumentsPerToken = true }
            .AcceptOnlyFromAmong([.. allowed]);

    /// <summary>Whether a name is among those given to such an option, or null if the option was not given.</summary>
    public static bool? Named(ParseResult parsed, Option<string[]> option, string name) =>
        parsed.GetValue(option) is { Length: > 0 } names ? names.Contains(name) : null;

    public static Option<T> Number<T>(string name, string description, T usual, T least, T most)
        where T : IComparable<T>, IParsable<T> => new(name)
        {
            Description = description,
            DefaultValueFactory = _ => usual,
            CustomParser = given =>
            {
                if (!T.TryParse(given.Tokens[0].Value, null, out T? value)
                    || value.CompareTo(least) < 0 || value.CompareTo(most) > 0)
                {
                    given.AddError($"{name} takes a number from {least} to {most}");
                }

                return value;
            },
        };

    private async Task<int> RunAsync(
        Func<Lab, ParseResult, Task> body, ParseResult parsed, CancellationToken interrupted)
    {
        using var lab = new Lab(parsed.GetRequiredValue(folder), parsed.GetValue(cli), interrupted)
        {
            Runs = parsed.GetValue(runs),
            Scale = parsed.GetValue(scale),
            Seed = parsed.GetResult(seed) is null ? Random.Shared.Next() : parsed.GetValue(seed),
            JsonFile = parsed.GetValue(json),
        };
        try
        {
            await body(lab, parsed);
            return 0;
        }
        catch (BenchmarkException failure)
        {
            Console.Error.WriteLine($"{Name}: {failure.Message}");
            return 1;
        }
    }
}
