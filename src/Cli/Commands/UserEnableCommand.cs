namespace Cryptonite.Cli.Commands;

internal sealed class UserEnableCommand : CliCommand
{
    private readonly Argument<string> name;

    public UserEnableCommand()
        : base("enable", "Let a disabled user back in.", "cryptonite user enable bob") =>
        name = Operand("NAME", "The user.");

    public override async Task RunAsync(Invocation run)
    {
        string user = User.ParseName(run.Get(name));
        await (await run.ClientAsync()).Users.EnableAsync(user, run.Token);
        Notices.Say($"{user} is enabled.");
    }
}
