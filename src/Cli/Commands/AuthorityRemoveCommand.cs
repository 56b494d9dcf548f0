namespace Cryptonite.Cli.Commands;

internal sealed class AuthorityRemoveCommand : CliCommand
{
    private readonly Argument<string> fingerprint;

    public AuthorityRemoveCommand()
        : base("remove", "Stop an authority from admitting users.", "cryptonite authority remove \"$FINGERPRINT\"") =>
        fingerprint = Operand("FINGERPRINT", "Its fingerprint, from \"cryptonite authority ls\".");

    public override async Task RunAsync(Invocation run)
    {
        await (await run.ClientAsync()).Users.RemoveAuthorityAsync(run.Get(fingerprint), run.Token);
        Notices.Say("The authority admits nobody else. Those it has admitted stay until you disable them.");
    }
}
