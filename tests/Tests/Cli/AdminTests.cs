namespace Cryptonite.Tests.Cli;

public sealed class AdminTests : IAsyncDisposable
{
    private readonly Shell shell = new();

    private CliUser Alice => shell.Alice;

    [Fact]
    public async Task Check_passes_a_sound_repository_and_names_a_damaged_file()
    {
        shell.Write("a", "some content");
        string id = (await Alice.RunAsync("post a --json")).Column("id")[0];
        await Alice.RunAsync("admin gc --idle 1s --json", prints: null);
        Assert.Equal(["0"], (await Alice.RunAsync("admin check --json")).Column("damaged"));

        string block = Directory
            .GetFiles(Path.Join(Alice.Home, "repository", "blocks"), "0", SearchOption.AllDirectories)
            .Single();
        await File.WriteAllBytesAsync(block, new byte[new FileInfo(block).Length]);

        Outcome check = await Alice.RunAsync("admin check", exit: 7, says: "storage is damaged");
        Assert.Contains(id, check.Output);
    }

    [Fact]
    public async Task A_copy_freezes_its_source_and_a_missing_folder_is_never_created()
    {
        shell.Write("a", "some content");
        await Alice.RunAsync("post a");

        await Alice.RunAsync("admin check --data nowhere", exit: 4);
        await Alice.RunAsync("admin copy --to-data moved", says: "The source is frozen");

        await Alice.RunAsync("admin check --data moved");
        await Alice.RunAsync("post a home:b", exit: 1, says: "frozen");
        Assert.False(Directory.Exists(shell["nowhere"]));
    }

    public ValueTask DisposeAsync() => shell.DisposeAsync();
}
