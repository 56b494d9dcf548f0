namespace Cryptonite.Cli.Commands;

internal sealed class RepoReplaceServiceKeyCommand : CliCommand
{
    private const int LongestKeyFile = 4096;

    private readonly Argument<string> file;

    public RepoReplaceServiceKeyCommand()
        : base(
            "replace-service-key",
            "Name a new key for a service that has lost its own.",
            "cryptonite repo replace-service-key /var/lib/cryptonite/service-key") =>
        file = Operand("FILE", "The key that \"cryptonite admin new-key\" made, or - for standard input.");

    public override async Task RunAsync(Invocation run)
    {
        string key = await TypedText.ReadAsync(run.Get(file), LongestKeyFile, run.Token);
        await (await run.ClientAsync()).Users.ReplaceServiceKeyAsync(key, run.Token);
        Notices.Say("The directory names the new key. Give it to every instance of the service.");
    }
}
