namespace Cryptonite.Cli.Commands;

internal sealed class WhoAmICommand()
    : CliCommand("whoami", "Show your name, your fingerprint and your repository.", "cryptonite whoami")
{
    public override async Task RunAsync(Invocation run)
    {
        CryptoniteClient client = await run.ClientAsync();
        run.Output.Identity(client, await client.WhoAmIAsync(run.Token));
    }
}
