using System.CommandLine;
using BenchmarkDotNet.Configs;
using BenchmarkDotNet.Jobs;
using BenchmarkDotNet.Loggers;
using BenchmarkDotNet.Reports;
using BenchmarkDotNet.Running;
using BenchmarkDotNet.Toolchains.InProcess.Emit;
using Perfolizer.Horology;

namespace Cryptonite.Benchmarks.Schemes;

/// <summary>The micro-benchmarks of Contiu, Leblond and Réveillère, "Benchmarking Cryptographic Schemes for Securing
/// Public Cloud Storages" (DAIS 2017).</summary>
internal static class PrimitivesCommand
{
    private const int InputBytes = 4 << 20;
    private const int IterationMilliseconds = 150;

    public static Command Create() => new BenchmarkCommand(
        "primitives",
        "Time AES modes, SHA-2, BLAKE3, RSA and ECDSA at three strengths, with BenchmarkDotNet.",
        RunAsync,
        Strength.Option);

    private static async Task RunAsync(Lab lab, ParseResult parsed)
    {
        Primitive.Strengths = Strength.Chosen(parsed);
        Primitive.Input = new byte[lab.Scaled(InputBytes)];
        new SeededRandom(lab.Seed).Fill(Primitive.Input);
        using ScratchFolder artifacts = lab.NewFolder();
        Summary[] summaries = BenchmarkRunner.Run(
            [typeof(AesModes), typeof(Hashes), typeof(ContentHash), typeof(Signatures)], ShortJob(lab, artifacts));
        if (summaries.Any(summary => summary.HasCriticalValidationErrors || summary.Reports.Any(run => !run.Success)))
        {
            throw new BenchmarkException("BenchmarkDotNet could not run every case; it needs a Release build");
        }

        Result[] results = [.. summaries.SelectMany(summary => summary.Reports).Select(Describe)];
        MarkdownTable.Print(
            ["Operation", "Case", "Median (µs)", "GB/s"],
            results.Select(result => (string[])
                [result.Operation, result.Case, $"{result.Microseconds:F1}", $"{result.GigabytesPerSecond:F2}"]));
        Console.WriteLine($"""
            One core. Ciphers and hashes take {Primitive.Input.Length:N0} bytes, and signatures a digest.
            .NET has no CTR mode, so it is composed from ECB, which understates it.

            """);
        lab.PrintConditions();
        await lab.SaveAsync(results);
    }

    private static ManualConfig ShortJob(Lab lab, ScratchFolder artifacts) => ManualConfig.CreateEmpty()
        .AddLogger(new TextLogger(Console.Error))
        .WithArtifactsPath(artifacts.Path)
        .AddJob(Job.Default
            .WithToolchain(new InProcessEmitToolchain(timeout: TimeSpan.FromHours(1), logOutput: false))
            .WithUnrollFactor(1)
            .WithEvaluateOverhead(false)
            .WithWarmupCount(1)
            .WithIterationCount(lab.Runs)
            .WithIterationTime(TimeInterval.FromMilliseconds(lab.Scaled(IterationMilliseconds))));

    private static Result Describe(BenchmarkReport report)
    {
        BenchmarkCase run = report.BenchmarkCase;
        double nanoseconds = report.ResultStatistics!.Median;
        return new Result(
            run.Descriptor.WorkloadMethod.Name,
            string.Join(", ", run.Parameters.Items.Select(parameter => parameter.Value)),
            nanoseconds / 1000,
            run.Descriptor.Type == typeof(Signatures) ? null : Primitive.Input.Length / nanoseconds);
    }

    private sealed record Result(string Operation, string Case, double Microseconds, double? GigabytesPerSecond);
}
