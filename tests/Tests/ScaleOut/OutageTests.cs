using Cryptonite.Tests.Cli;

namespace Cryptonite.Tests.ScaleOut;

public sealed class OutageTests
{
    [Fact]
    public async Task With_storage_down_commands_exit_8_and_work_again_when_it_returns()
    {
        await using Cluster cluster = await Cluster.CreateAsync();
        await cluster.StartAsync(instances: 1);
        CliUser alice = cluster.Shell.Alice;
        await alice.RunAsync("box create home");
        await alice.RunAsync("post - home:before", input: "one");

        cluster.Storage.IsDown = true;
        Outcome[] refused = await Task.WhenAll(
            alice.RunAsync("post - home:during", input: "two", exit: 8, says: "storage does not answer"),
            alice.RunAsync("get home:before -", prints: "", exit: 8, says: "storage does not answer"));
        cluster.Storage.IsDown = false;

        Assert.All(refused, outcome => Assert.Contains("hint: try again", outcome.Errors));
        await alice.RunAsync("post - home:during", input: "two");
        await alice.RunAsync("get home:before -", prints: "one");
        await alice.RunAsync("get home:during -", prints: "two");
    }
}
