namespace Cryptonite.Cli.Commands;

internal sealed class BoxDeleteCommand : CliCommand
{
    private readonly Argument<string> target;
    private readonly Option<bool> yes;

    public BoxDeleteCommand()
        : base("delete", "Erase a box and all its files, for every member and for good.",
            "cryptonite box delete old --yes")
    {
        target = Operand("BOX", "The box.");
        yes = Flag("--yes", "Confirm it. Nothing is deleted without this.");
    }

    public override async Task RunAsync(Invocation run)
    {
        StrongBox box = await run.BoxAsync(run.Get(target));
        if (!run.Get(yes))
        {
            throw new InvalidInputException($"deleting {box} erases every version of every file for good", "add --yes");
        }

        await box.DeleteBoxAsync(run.Token);
        run.Output.Box(box, $"deleted {box}");
    }
}
