namespace Cryptonite.Cli.Commands;

internal sealed class ReencryptCommand : CliCommand
{
    private readonly Argument<string> target;

    public ReencryptCommand()
        : base(
            "reencrypt",
            "Store again, under new keys, the files whose keys a removed member could know.",
            "cryptonite reencrypt meters:",
            "cryptonite reencrypt meters:2026") =>
        target = Operand("BOX:PATH", "A box, a folder or a file.");

    public override async Task RunAsync(Invocation run)
    {
        (StrongBox box, string path) = await run.LocateAsync(run.Get(target));
        TransferReport report = await run.WithProgressAsync(progress =>
            box.ReencryptAsync(path, new() { Progress = progress, FileDone = run.Output.EachFile() }, run.Token));
        Notices.Say(report is { Files: 0, Failures: [] }
            ? "No file there has a key that a removed member could know."
            : $"Re-encrypted {Formats.Count(report.Files, "file")} ({Formats.Size(report.Bytes)}). "
                + "Older versions keep their keys.");
        PartlyDoneException.ThrowIfAny(report);
    }
}
