namespace Cryptonite.Cli.Commands;

internal sealed class GetCommand : CliCommand
{
    private readonly Argument<string> source;
    private readonly Argument<string?> destination;
    private readonly Option<long?> version, offset, length;
    private readonly Option<bool> force;

    public GetCommand()
        : base(
            "get",
            "Fetch a file or a tree, verifying every byte.",
            "cryptonite get home:report.pdf",
            "cryptonite get ann/meters:2026 readings",
            "cryptonite get meters:2026/jan.csv - --length 1000")
    {
        source = Operand("BOX:PATH", "The file or folder, or a file's id.");
        destination = OptionalOperand("DEST", "A local path, or - for standard output. By default, its name, here.");
        version = Number("--version", "Fetch this version instead of the newest.", least: 1);
        offset = Number("--offset", "Start at this byte.");
        length = Number("--length", "Fetch at most this many bytes.");
        force = Flag("--force", "Replace local files that differ.", "-f");
    }

    public override async Task RunAsync(Invocation run)
    {
        (StrongBox box, string path) = await run.LocateAsync(run.Get(source));
        string? to = run.Get(destination);
        if (to is "-" or "/dev/stdout")
        {
            await run.WithProgressAsync(
                progress => box.GetAsync(path, run.Output.Raw, Choices(run, progress, null), run.Token),
                printsMeanwhile: true);
            return;
        }

        TransferReport report = await run.WithProgressAsync(
            progress => box.GetLocalAsync(path, to, Choices(run, progress, run.Output.EachFile()), run.Token));
        report.Conclude("Fetched");
    }

    private GetOptions Choices(Invocation run, IProgress<TransferProgress>? progress, Action<DFile>? done) => new()
    {
        Version = run.Get(version),
        Offset = run.Get(offset) ?? 0,
        Length = run.Get(length),
        Overwrite = run.Get(force),
        Progress = progress,
        FileDone = done,
    };
}
