namespace Cryptonite.Cli.Commands;

internal sealed class UserPromoteCommand : CliCommand
{
    private readonly Argument<string> name;

    public UserPromoteCommand()
        : base("promote", "Make a user an administrator.", "cryptonite user promote bob") =>
        name = Operand("NAME", "The user.");

    public override async Task RunAsync(Invocation run)
    {
        string user = User.ParseName(run.Get(name));
        await (await run.ClientAsync()).Users.PromoteAsync(user, run.Token);
        Notices.Say($"{user} is an administrator.");
    }
}
