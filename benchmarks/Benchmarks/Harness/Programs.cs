using System.Text.RegularExpressions;

namespace Cryptonite.Benchmarks.Harness;

/// <summary>Finds, installs or builds the programs that are timed.</summary>
internal static partial class Programs
{
    private static readonly string[] PeerPackages = ["rclone=1.73", "restic=0.18", "age=1.3"];
    private static readonly string Checkout = Path.GetFullPath((string)AppContext.GetData("Checkout")!);

    /// <summary>A git-ignored folder for whatever is slow to make and worth keeping between runs.</summary>
    public static string Tools { get; } = Path.Join(Checkout, ".tools");

    public static async Task<string> PublishCliAsync(CancellationToken cancellationToken)
    {
        Console.Error.WriteLine("publishing the Native AOT command line");
        string output = Path.Join(Tools, "cli");
        await new Invocation("dotnet", "publish", Path.Join(Checkout, "src", "Cli"), "-c", "Release", "-o", output)
            .With("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
            .With("MSBUILDDISABLENODEREUSE", "1")
            .RunAsync(cancellationToken);
        return Path.Join(output, Executable("cryptonite"));
    }

    public static async Task<string> PeerAsync(string name, CancellationToken cancellationToken)
    {
        string prefix = Path.Join(Tools, "peers");
        string installed = Path.Join(prefix, "bin", name);
        if ((OnPath(name) ?? (File.Exists(installed) ? installed : null)) is { } found)
        {
            return found;
        }

        string micromamba = OnPath("micromamba") ?? throw new BenchmarkException(
            $"{name} is not on PATH: install {string.Join(", ", PeerPackages)} with your package manager, "
            + "or install micromamba and they are fetched from conda-forge");
        Console.Error.WriteLine($"installing the peers in {prefix}");
        await new Invocation(micromamba, ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", .. PeerPackages])
            .RunAsync(cancellationToken);
        return installed;
    }

    /// <summary>The first version number in what a program says about itself, or empty if it gives none.</summary>
    public static async Task<string> VersionAsync(Invocation question, CancellationToken cancellationToken) =>
        VersionNumber().Match(await question.RunAsync(cancellationToken)).Value;

    private static string? OnPath(string name) =>
        (Environment.GetEnvironmentVariable("PATH") ?? "")
            .Split(Path.PathSeparator, StringSplitOptions.RemoveEmptyEntries)
            .Select(folder => Path.GetFullPath(Path.Join(folder, Executable(name))))
            .FirstOrDefault(File.Exists);

    private static string Executable(string name) => OperatingSystem.IsWindows() ? $"{name}.exe" : name;

    [GeneratedRegex(@"\d+\.\d+\.\d+")]
    private static partial Regex VersionNumber();
}
