using System.CommandLine;

namespace Cryptonite.Benchmarks.Sync;

/// <summary>Times the sync that a nightly job mostly runs: over a large tree in which little or nothing has
/// changed.</summary>
internal static class SyncCommand
{
    private const int Files = 100_000;
    private const int FilesPerFolder = 200;
    private const double Target = 2;

    public static Command Create() => new BenchmarkCommand(
        "sync", "Times repeated syncs of 100,000 files, beside rclone crypt.", (lab, _) => RunAsync(lab));

    private static async Task RunAsync(Lab lab)
    {
        using ScratchFolder folder = lab.NewFolder();
        var random = new SeededRandom(lab.Seed);
        int files = lab.Scaled(Files);
        var set = DataSet.Tree(
            folder["tree"], files, Math.Max(files / FilesPerFolder, 1), () => random.Between(200, 2_000), random);
        Contender[] tools = [await CryptoniteAsync(lab, folder, set), await RcloneAsync(lab, folder, set)];
        foreach (Contender tool in tools)
        {
            Console.Error.WriteLine($"first sync with {tool.Name}");
            await tool.Push.RunAsync(lab.Interrupted);
            await tool.Pull.RunAsync(lab.Interrupted);
        }

        string[] edited = [.. set.Files.Where((_, i) => i % 100 == 0).Select(file => Path.Join(set.Parent, file))];
        void Edit() => Array.ForEach(edited, file => DataSet.OneFile(file, random.Between(200, 2_000), random));
        Row[] rows =
        [
            await MeasureAsync(lab, "push, nothing changed", Target, tools, tool => tool.Push),
            await MeasureAsync(lab, "pull, nothing changed", Target, tools, tool => tool.Pull),
            await MeasureAsync(lab, "push, 1% edited", null, tools, tool => tool.Push, Edit),
        ];
        foreach (Contender tool in tools)
        {
            await tool.Pull.RunAsync(lab.Interrupted);
            set.CheckCopyIn(folder[tool.Name]);
        }

        MarkdownTable.Print(
            [$"{files:N0} files", "cryptonite, s", "MiB", "rclone, s", "MiB", "Times faster", "Target"],
            rows.Select(row => row.Cells()));
        lab.PrintConditions();
        await lab.SaveAsync(rows);
    }

    private static async Task<Row> MeasureAsync(
        Lab lab, string name, double? target, Contender[] tools, Func<Contender, Invocation> sync,
        Action? before = null)
    {
        Console.Error.WriteLine(name);
        List<Timing>[] runs = Array.ConvertAll(tools, _ => new List<Timing>());
        for (int run = 0; run < lab.Runs; run++)
        {
            before?.Invoke();
            for (int i = 0; i < tools.Length; i++)
            {
                runs[i].Add(await sync(tools[i]).TimeAsync(lab.Interrupted));
            }
        }

        return new Row(name, Timing.Summarize(runs[0]), Timing.Summarize(runs[1]), target);
    }

    private static async Task<Contender> CryptoniteAsync(Lab lab, ScratchFolder folder, DataSet set)
    {
        Invocation cli = await CliHome.EmbeddedAsync(lab, folder["home"]);
        await cli.Then("box", "create", "vault").RunAsync(lab.Interrupted);
        return Contender.Of("cryptonite", cli.Then("sync", "--delete"), folder, set);
    }

    private static async Task<Contender> RcloneAsync(Lab lab, ScratchFolder folder, DataSet set)
    {
        Invocation rclone = new Invocation(await Programs.PeerAsync("rclone", lab.Interrupted))
            .With("RCLONE_CONFIG", folder["rclone.conf"])
            .With("RCLONE_CACHE_DIR", folder["rclone-cache"]);
        string password = await rclone.Then("obscure", "benchmark").RunAsync(lab.Interrupted);
        Invocation sync = rclone
            .With("RCLONE_CONFIG_VAULT_TYPE", "crypt")
            .With("RCLONE_CONFIG_VAULT_REMOTE", folder["rclone-data"])
            .With("RCLONE_CONFIG_VAULT_PASSWORD", password.Trim())
            .Then("sync", "--quiet", "--ignore-checksum", "--inplace");
        return Contender.Of("rclone", sync, folder, set);
    }

    private sealed record Contender(string Name, Invocation Push, Invocation Pull)
    {
        public static Contender Of(string name, Invocation sync, ScratchFolder folder, DataSet set) => new(
            name,
            sync.Then(set.Location, $"vault:{set.Name}"),
            sync.Then($"vault:{set.Name}", Path.Join(folder[name], set.Name)));
    }

    private sealed record Row(string Case, Timing Cryptonite, Timing Rclone, double? Target)
    {
        public double TimesFaster => Rclone.Seconds / Cryptonite.Seconds;

        public string[] Cells() =>
        [
            Case, $"{Cryptonite.Seconds:F2}", $"{Cryptonite.PeakMiB:F0}",
            $"{Rclone.Seconds:F2}", $"{Rclone.PeakMiB:F0}",
            $"{TimesFaster:F1}", Target is null ? "" : $"{Target}, {(TimesFaster >= Target ? "met" : "missed")}",
        ];
    }
}
