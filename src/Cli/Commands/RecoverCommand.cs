using Cryptonite.Service;

namespace Cryptonite.Cli.Commands;

internal sealed class RecoverCommand : CliCommand
{
    private readonly Argument<string> destination;
    private readonly Option<string?> data, storage, identity;
    private readonly Option<bool> history, acceptOlder, force;

    public RecoverCommand()
        : base(
            "recover",
            "Read your boxes from a copy of the storage, with no service.",
            "cryptonite recover --data /mnt/backup --identity ann.identity rescued")
    {
        destination = Operand("DEST", "The folder that receives each box as USER/BOX.");
        data = Text("--data", "DIR", "The copy of the data folder. It is never changed.");
        storage = Text("--storage", "SPEC", "The storage, if the folder does not remember it.");
        identity = Text("--identity", "FILE", "A file from \"cryptonite identity export\".");
        history = Flag("--history", "Also write replaced and deleted versions, below DEST/+history.");
        acceptOlder = Flag("--accept-older", "Accept a copy that is older than the export.");
        force = Flag("--force", "Replace local files that differ.", "-f");
        data.Required = identity.Required = true;
    }

    public override async Task RunAsync(Invocation run)
    {
        string export = await TypedText.ReadAsync(run.Get(identity)!, IdentityImportCommand.LongestExport, run.Token);
        TransferReport report = await run.WithProgressAsync(progress => CryptoniteClient.RecoverAsync(
            token => EmbeddedRepository.OpenForRecoveryAsync(run.Get(data)!, run.Get(storage), token),
            export,
            run.Get(destination),
            new RecoverOptions
            {
                Passphrase = run.Passphrase.RequireAsync,
                History = run.Get(history),
                AcceptOlder = run.Get(acceptOlder),
                Overwrite = run.Get(force),
                Progress = progress,
                FileDone = run.Output.EachFile(),
            },
            run.Token));
        report.Conclude("Recovered");
    }
}
