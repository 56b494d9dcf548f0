namespace Cryptonite.Benchmarks.Transfers.Tools;

/// <summary>rclone with a crypt remote: over a folder, over <c>rclone serve webdav</c>, or over Azurite.</summary>
internal sealed class Rclone : ITool
{
    public const string Id = "rclone";

    public string Name => Id;

    // It spends at least one request on every file.
    public bool IsHopeless(Setting setting, string set) =>
        setting.Backing != Backing.Folder && set is TransferSets.Tiny or TransferSets.One;

    public async Task<string> VersionAsync(Lab lab) => await Programs.VersionAsync(
        new Invocation(await Programs.PeerAsync(Id, lab.Interrupted), "version"), lab.Interrupted);

    public async Task<Client> SetUpAsync(Trial trial)
    {
        Invocation rclone = await RcloneStorage.ProgramAsync(trial);
        string password = await rclone.Then("obscure", "benchmark").RunAsync(trial.Interrupted);
        Invocation copy = (await OverStorageAsync(rclone, trial))
            .With("RCLONE_CONFIG_VAULT_TYPE", "crypt")
            .With("RCLONE_CONFIG_VAULT_PASSWORD", password.Trim())
            .Then(["copyto", "--quiet", "--ignore-checksum", "--no-check-dest", "--inplace", .. Tuning(trial)]);
        return new Client(
            set => copy.Then(set.Location, $"vault:{set.Name}").TimeAsync(trial.Interrupted),
            (set, folder) => copy.Then($"vault:{set.Name}", Path.Join(folder, set.Name)).TimeAsync(trial.Interrupted));
    }

    private static string[] Tuning(Trial trial) => trial.Setting switch
    {
        { Link: not null } => ["--transfers", "64", "--checkers", "64", "--multi-thread-streams", "16"],
        { Backing: Backing.Folder } => ["--multi-thread-streams", $"{Environment.ProcessorCount}"],
        _ => ["--transfers", "16"],
    };

    private static async Task<Invocation> OverStorageAsync(Invocation rclone, Trial trial)
    {
        const string Remote = "RCLONE_CONFIG_VAULT_REMOTE";
        return trial.Setting.Backing switch
        {
            Backing.Folder => rclone.With(Remote, trial.Folder["data"]),
            Backing.Server => rclone.With(Remote, "server:")
                .With("RCLONE_CONFIG_SERVER_TYPE", "webdav")
                .With("RCLONE_CONFIG_SERVER_PACER_MIN_SLEEP", "0")
                .With("RCLONE_CONFIG_SERVER_URL", $"{await RcloneStorage.ServeAsync(trial, "webdav")}"),
            _ => (await RcloneStorage.OnAzuriteAsync(rclone, trial)).With(Remote, RcloneStorage.AzuriteContainer),
        };
    }
}
