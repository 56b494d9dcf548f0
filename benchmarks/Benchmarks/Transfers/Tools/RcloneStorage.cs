using Cryptonite.Tests.Support;

namespace Cryptonite.Benchmarks.Transfers.Tools;

/// <summary>The storage that rclone provides, both to its own crypt remote and to restic.</summary>
internal static class RcloneStorage
{
    public const string AzuriteContainer = "azurite:bench";

    /// <summary>Keeps rclone, also as restic's child, away from the user's own configuration and cache.</summary>
    public static Invocation Isolate(Invocation program, Trial trial) => program
        .With("RCLONE_CONFIG", trial.Folder["rclone.conf"])
        .With("RCLONE_CACHE_DIR", trial.Folder["rclone-cache"]);

    public static async Task<Invocation> ProgramAsync(Trial trial) =>
        Isolate(new Invocation(await Programs.PeerAsync(Rclone.Id, trial.Interrupted)), trial);

    /// <summary>Serves an empty folder, and returns the address at which a client reaches it.</summary>
    public static async Task<Uri> ServeAsync(Trial trial, string protocol)
    {
        Uri address = Loopback.FreeAddress();
        string data = Directory.CreateDirectory(trial.Folder["data"]).FullName;
        Invocation serve = (await ProgramAsync(trial))
            .Then("serve", protocol, data, "--addr", address.Authority, "--ignore-checksum", "--quiet");
        await trial.Resources.Own(serve.Start()).WaitUntilServingAsync(address, trial.Interrupted);
        return trial.Reach(address);
    }

    /// <summary>Starts Azurite, and configures a program to find <see cref="AzuriteContainer"/> there.</summary>
    public static async Task<Invocation> OnAzuriteAsync(Invocation program, Trial trial)
    {
        AzuriteProcess azurite = await trial.StartAzuriteAsync();
        await AzureSdk.Container(azurite, azurite.Blobs).CreateAsync(cancellationToken: trial.Interrupted);
        return program
            .With("RCLONE_CONFIG_AZURITE_TYPE", "azureblob")
            .With("RCLONE_CONFIG_AZURITE_ACCOUNT", AzuriteProcess.Account)
            .With("RCLONE_CONFIG_AZURITE_KEY", azurite.Key)
            .With("RCLONE_CONFIG_AZURITE_ENDPOINT", $"{trial.Reach(azurite.Blobs)}{AzuriteProcess.Account}")
            .With("RCLONE_AZUREBLOB_NO_CHECK_CONTAINER", "true")
            .With("RCLONE_AZUREBLOB_DISABLE_CHECKSUM", "true")
            .With("RCLONE_AZUREBLOB_CHUNK_SIZE", "16M")
            .With("RCLONE_IGNORE_CHECKSUM", "true");
    }
}
