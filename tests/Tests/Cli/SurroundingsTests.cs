namespace Cryptonite.Tests.Cli;

public sealed class SurroundingsTests : IAsyncDisposable
{
    private readonly Shell shell = new();

    private CliUser Alice => shell.Alice;

    [Fact]
    public async Task A_pipe_named_as_dev_stdin_is_read_to_its_end()
    {
        await Alice.RunAsync("box create b");

        await Alice.ScriptAsync("(printf one; sleep 0.2; printf two) | cryptonite post /dev/stdin b:piped", "b:piped");

        await Alice.RunAsync("get b:piped -", prints: "onetwo");
    }

    [Fact]
    public async Task Without_HOME_the_chosen_home_serves_and_nothing_lands_in_the_current_folder()
    {
        (Alice.Variables["HOME"], Alice.Variables["XDG_DATA_HOME"]) = (null, null);

        await Alice.RunAsync("box create b", prints: "b");

        Assert.Empty(Directory.GetFileSystemEntries(shell.Folder));
    }

    [Fact]
    public async Task A_verbose_failure_shows_neither_the_invitation_nor_the_passphrase()
    {
        await shell.ServeAsync();
        string invitation = (await Alice.RunAsync("invite bob")).Output.Trim();
        await Alice.RunAsync("invite bob --cancel");
        CliUser bob = shell.User("bob");
        bob.Variables["CRYPTONITE_PASSPHRASE"] = "marker passphrase";

        Outcome refused = await bob.RunAsync($"join {invitation} --verbose", exit: 5, says: "AccessDeniedException");

        Assert.DoesNotContain(invitation[^40..], refused.Errors);
        Assert.DoesNotContain("marker passphrase", refused.Errors);
    }

    [Fact]
    public async Task A_sync_names_what_cannot_be_stored_and_stores_the_rest()
    {
        shell.Write("tree/a", "a");
        await Alice.RunAsync("box create b");

        await Alice.ScriptAsync("mkfifo tree/pipe; cryptonite sync tree b:t", exit: 3, says: "pipe");

        await Alice.RunAsync("get b:t/a -", prints: "a");
    }

    [Fact]
    public async Task A_push_does_not_overwrite_a_file_that_was_moved_into_place()
    {
        shell.Write("tree/p", "new");
        shell.Write("tree/q", "old");
        await Alice.RunAsync("box create b");
        await Alice.RunAsync("sync tree b:t");
        await Alice.RunAsync("delete b:t/q");
        await Alice.RunAsync("mv b:t/p b:t/q");

        await Alice.ScriptAsync("cryptonite sync tree b:t || echo refused", says: "q");

        await Alice.RunAsync("get b:t/q -", prints: "new");
    }

    public ValueTask DisposeAsync() => shell.DisposeAsync();
}
