namespace Cryptonite.Cli.Commands;

internal sealed class BoxCreateCommand : CliCommand
{
    private readonly Argument<string> name;
    private readonly RoleOptions roles;

    public BoxCreateCommand()
        : base(
            "create",
            "Create a box, and say who shares it.",
            "cryptonite box create meters --reader ann,bob --writer gateway")
    {
        name = Operand("BOX", "Its name.");
        roles = RoleOptions.All(this);
    }

    public override async Task RunAsync(Invocation run)
    {
        List<Member> members = roles.Members(run);
        CryptoniteClient client = await FirstUse.OpenOrInitAsync(run, members);
        StrongBox box = await client.CreateBoxAsync(run.Get(name), members, run.Token);
        run.Output.Box(box, box.Address);
    }
}
