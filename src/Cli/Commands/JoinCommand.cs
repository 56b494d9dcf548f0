namespace Cryptonite.Cli.Commands;

internal sealed class JoinCommand : CliCommand
{
    private const int LongestInvitation = 64 * 1024;

    private readonly Argument<string[]> invitation;
    private readonly Option<string?> name;

    public JoinCommand()
        : base(
            "join",
            "Make an identity and enrol it with an invitation.",
            "cryptonite join - < invitation.txt",
            "cryptonite join - --name ann < /var/lib/cryptonite/setup-invitation")
    {
        // Several words, because a mail program may have wrapped it and a shell then splits it.
        invitation = Operands("INVITATION", "The invitation, or - to read it from standard input.");
        name = Text("--name", "NAME", "Your user name, with the setup invitation. Others carry the name.");
    }

    public override async Task RunAsync(Invocation run)
    {
        string token = run.Get(invitation) is ["-"]
            ? await TypedText.ReadAsync("-", LongestInvitation, run.Token)
            : string.Join(' ', run.Get(invitation));
        NewIdentity identity = await FirstUse.DescribeAsync(run, run.Get(name));
        CryptoniteClient client = run.Keep(await CryptoniteClient.JoinAsync(token, run.Options, identity, run.Token));
        Notices.Say($"Made an identity in {client.Home}.");
        Notices.Say("Back it up with \"cryptonite identity export FILE\": nobody can recover it for you.");
        run.Output.Identity(client, await client.WhoAmIAsync(run.Token));
    }
}
