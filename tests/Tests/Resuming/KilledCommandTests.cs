using Cryptonite.Tests.Cli;
using Cryptonite.Tests.Support;

namespace Cryptonite.Tests.Resuming;

public sealed class KilledCommandTests
{
    private const int Blocks = 40;

    /// <summary>The most blocks that a pipeline holds.</summary>
    private const int InFlight = 16;

    [Fact]
    public async Task A_post_and_a_get_that_are_killed_finish_when_they_are_run_again()
    {
        await using var shell = new Shell();
        CliUser alice = await shell.InitAsync();
        await alice.RunAsync("box create b");
        byte[] content = World.Bytes(Blocks << 22);
        shell.Write("big", content);
        int Stored() => Directory.GetDirectories(Path.Join(shell.DataFolder, "blocks"))
            .Where(box => !Path.GetFileName(box).StartsWith('.'))
            .Sum(box => Directory.GetFiles(box, "*", SearchOption.AllDirectories).Length);

        await KillAsync(alice.Start("post big b:big"), () => Stored() > InFlight + 6);
        await alice.RunAsync("post big b:big");
        Assert.InRange(Stored(), Blocks, Blocks + InFlight + 4);

        DirectoryInfo output = Directory.CreateDirectory(shell["out"]);
        await KillAsync(alice.Start("get b:big out"), () => output.GetFiles().Length > 0);
        await alice.RunAsync("get b:big out");
        Assert.True(content.AsSpan().SequenceEqual(File.ReadAllBytes(output.GetFiles().Single().FullName)));
        Assert.Empty(Directory.GetFiles(Path.Join(alice.Home, "resume")));
    }

    private static async Task KillAsync(RunningCommand command, Func<bool> isUnderWay)
    {
        Assert.True(SpinWait.SpinUntil(isUnderWay, TimeSpan.FromMinutes(1)));
        await command.SignalAsync("KILL");
    }
}
