namespace Cryptonite.Cli.Commands;

internal sealed class UserDemoteCommand : CliCommand
{
    private readonly Argument<string> name;
    private readonly Option<bool> yes;

    public UserDemoteCommand()
        : base("demote", "Make an administrator an ordinary user.", "cryptonite user demote bob")
    {
        name = Operand("NAME", "The administrator.");
        yes = Flag("--yes", "Finish even if other administrators changed something meanwhile.");
    }

    public override async Task RunAsync(Invocation run)
    {
        string user = User.ParseName(run.Get(name));
        CryptoniteClient client = await run.ClientAsync();
        bool finished = await client.Users.DemoteAsync(user, changes => ConfirmAsync(run, changes), run.Token);
        Notices.Say($"{user} is not an administrator.");
        if (!finished)
        {
            Notices.Hint(
                $"another administrator finishes this with their next change, or \"cryptonite user demote {user}\"");
        }
    }

    private async Task<bool> ConfirmAsync(Invocation run, IReadOnlyList<string> changes)
    {
        if (run.Get(yes) || Prompts.CanAsk)
        {
            Notices.Say("Meanwhile, and still in force:");
            changes.ToList().ForEach(change => Notices.Say($"  {change}"));
        }

        return run.Get(yes) || await Prompts.ConfirmAsync("Finish the demotion?", run.Token);
    }
}
