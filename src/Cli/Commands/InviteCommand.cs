namespace Cryptonite.Cli.Commands;

internal sealed class InviteCommand : CliCommand
{
    private readonly Argument<string[]> names;
    private readonly Option<string?> expires;
    private readonly Option<bool> replace;

    public InviteCommand()
        : base(
            "invite",
            "Print a single-use invitation for each name.",
            "cryptonite invite bob",
            "cryptonite invite bob carol --expires 2d > invitations.csv")
    {
        names = Operands("NAME", "The people to invite.");
        expires = Text("--expires", "TIME", "How long it lasts, such as 12h or 30d. By default 7d.");
        replace = Flag("--replace", "Invite an enrolled user who has lost their key.");
    }

    public override async Task RunAsync(Invocation run)
    {
        string[] wanted = [.. run.Get(names).SelectMany(RoleOptions.Split)];
        TimeSpan? lifetime = run.Get(expires) is { } typed ? Durations.Parse(typed) : null;
        CryptoniteClient client = await run.ClientAsync();
        var invitations = await client.Users.InviteAsync(wanted, lifetime, run.Get(replace), run.Token);
        foreach ((string name, string invitation) in invitations)
        {
            run.Output.Result(wanted.Length == 1 ? invitation : $"{name},{invitation}", json =>
            {
                json.WriteString("name", name);
                json.WriteString("invitation", invitation);
            });
        }

        foreach (string name in wanted.Except(invitations.Select(made => made.Key), StringComparer.OrdinalIgnoreCase))
        {
            CryptoniteException why = WhySkipped(name, run.Get(replace));
            Notices.Say(wanted.Length == 1 ? throw why : $"Skipped: {why.Message}.");
        }
    }

    private static CryptoniteException WhySkipped(string name, bool replacing) => replacing
        ? new NotFoundException($"{name} is not enrolled", "leave --replace out")
        : new ConflictException($"{name} is enrolled already", "if they have lost their key, add --replace");
}
