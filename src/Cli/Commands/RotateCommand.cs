namespace Cryptonite.Cli.Commands;

internal sealed class RotateCommand : CliCommand
{
    private readonly Argument<string> target;
    private readonly AcceptOption accept;

    public RotateCommand()
        : base("rotate", "Give a box a new key. This also finishes an interrupted removal.", "cryptonite rotate meters")
    {
        target = Operand("BOX", "The box.");
        accept = new AcceptOption(this);
    }

    public override async Task RunAsync(Invocation run)
    {
        StrongBox box = await run.BoxAsync(run.Get(target));
        int epoch = await box.Members.RotateAsync(accept.For(run, box), run.Token);
        run.Output.Result($"{box} is at epoch {epoch}", json =>
        {
            json.WriteString("id", box.Id);
            json.WriteString("box", box.Address);
            json.WriteNumber("epoch", epoch);
        });
    }
}
