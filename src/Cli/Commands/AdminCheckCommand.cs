using Cryptonite.Service.Upkeep;

namespace Cryptonite.Cli.Commands;

internal sealed class AdminCheckCommand() : AdminCommand(
    "check",
    "Verify every log and every stored byte, and list what is damaged.",
    "cryptonite admin check --data /var/lib/cryptonite")
{
    public override async Task RunAsync(Invocation run)
    {
        CheckReport report = await Upkeep(run).CheckAsync(run.Token);
        Print(run.Output, "Checked", report);
        Conclude(run.Output, report.Damage);
    }
}
