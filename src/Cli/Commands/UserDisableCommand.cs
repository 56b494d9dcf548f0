namespace Cryptonite.Cli.Commands;

internal sealed class UserDisableCommand : CliCommand
{
    private readonly Argument<string> name;

    public UserDisableCommand()
        : base("disable", "Have the service refuse a user's requests.", "cryptonite user disable bob") =>
        name = Operand("NAME", "The user.");

    public override async Task RunAsync(Invocation run)
    {
        string user = User.ParseName(run.Get(name));
        await (await run.ClientAsync()).Users.DisableAsync(user, run.Token);
        Notices.Say($"{user} is disabled, and still holds the keys of their boxes.");
        Notices.Hint($"each owner can run \"cryptonite revoke --everywhere {user}\"");
    }
}
