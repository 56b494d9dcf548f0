namespace Cryptonite.Cli.Commands;

internal sealed class AdminNewKeyCommand() : AdminCommand(
    "new-key",
    "Make a key for a service that has lost its own. An administrator must then name it.",
    "cryptonite admin new-key --data /var/lib/cryptonite")
{
    public override async Task RunAsync(Invocation run)
    {
        string path = await Upkeep(run).CreateReplacementKeyAsync(run.Token);
        run.Output.Result(path, json => json.WriteString("keyFile", path));
        run.Output.Flush();
        Notices.Say(
            "Start the service, then as an administrator: "
            + $"cryptonite repo replace-service-key {Escaping.ForShell(path)}");
    }
}
