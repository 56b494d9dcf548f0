namespace Cryptonite.Cli.Commands;

internal sealed class TrustCommand : CliCommand
{
    private readonly Argument<string?> name;
    private readonly Option<string?> fingerprint;

    public TrustCommand()
        : base(
            "trust",
            "Accept a user's changed key, or check one that they read out.",
            "cryptonite trust bob",
            "cryptonite trust bob --fingerprint \"$FINGERPRINT\"")
    {
        name = OptionalOperand("NAME", "The user.");
        fingerprint =
            Text("--fingerprint", "F", "What their \"cryptonite whoami\" shows. Spaces and colons are ignored.");

        // Without an action of its own, the parser would insist on a subcommand.
        SetAction((_, _) => Task.CompletedTask);
    }

    public override async Task RunAsync(Invocation run)
    {
        string wanted =
            run.Get(name) ?? throw new InvalidInputException("NAME is missing", "see \"cryptonite trust --help\"");
        User user = await (await run.ClientAsync()).Users.TrustAsync(wanted, run.Get(fingerprint), run.Token);
        run.Output.Result($"{user.Name}  {user.Fingerprint}", json => json.WriteUser(user));
        Notices.Say(run.Get(fingerprint) is null
            ? $"Trusted on the administrators' word. To be sure, have {user.Name} read out their fingerprint."
            : "The fingerprint matches, and is trusted.");
    }
}
