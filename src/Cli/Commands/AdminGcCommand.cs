using Cryptonite.Service.Upkeep;

namespace Cryptonite.Cli.Commands;

internal sealed class AdminGcCommand : AdminCommand
{
    private readonly Option<string?> idle;

    public AdminGcCommand()
        : base(
            "gc",
            "Sweep abandoned uploads, and finish purges that a crash interrupted.",
            "cryptonite admin gc --data /var/lib/cryptonite") =>
        idle = Text("--idle", "TIME", "How long an upload must have been idle to be swept. By default 7d.");

    public override async Task RunAsync(Invocation run)
    {
        TimeSpan wait = run.Get(idle) is { } typed ? Durations.Parse(typed) : RepositoryUpkeep.DefaultIdle;
        SweepReport report = await Upkeep(run).CollectGarbageAsync(wait, run.Token);
        run.Output.Result(
            $"Closed {Formats.Count(report.UploadsClosed, "upload")}, deleted "
            + $"{Formats.Count(report.BlocksDeleted, "block")} ({Formats.Size(report.BytesDeleted)}), "
            + $"rewrote {report.BlocksRewritten}",
            json =>
            {
                json.WriteNumber("uploadsClosed", report.UploadsClosed);
                json.WriteNumber("blocksDeleted", report.BlocksDeleted);
                json.WriteNumber("bytesDeleted", report.BytesDeleted);
                json.WriteNumber("blocksRewritten", report.BlocksRewritten);
                json.WriteNumber("damaged", report.Damage.Count);
            });
        Conclude(run.Output, report.Damage);
    }
}
