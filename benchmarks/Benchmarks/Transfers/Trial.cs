using Cryptonite.Benchmarks.Transfers.Tools;
using Cryptonite.Tests.Support;

namespace Cryptonite.Benchmarks.Transfers;

/// <summary>One tool storing and fetching one set, with a new repository and new servers.</summary>
internal sealed record Trial(Lab Lab, Setting Setting, ScratchFolder Folder, Resources Resources)
{
    public CancellationToken Interrupted => Lab.Interrupted;

    /// <param name="earlier">What the repository holds beforehand.</param>
    public static async Task<TrialResult> RunAsync(
        Lab lab, ITool tool, Setting setting, DataSet set, DataSet? earlier = null)
    {
        using ScratchFolder folder = lab.NewFolder();
        await using var resources = new Resources();
        Client client = await tool.SetUpAsync(new Trial(lab, setting, folder, resources));
        if (earlier is not null)
        {
            await client.StoreAsync(earlier);
        }

        string fetched = Directory.CreateDirectory(folder["fetched"]).FullName;
        WarmMemory(folder, set);
        Timing store = await client.StoreAsync(set);
        WarmMemory(folder, set);
        Timing fetch = await client.FetchAsync(set, fetched);
        set.CheckCopyIn(fetched);
        return new TrialResult(store, fetch, client.OpenAsync is null ? 0 : (await client.OpenAsync()).Seconds);
    }

    // A virtual machine hands idle pages back to its host, and first touching them again can take longer than a whole
    // transfer. Without this, whichever tool runs first pays for the pages that the next one then reuses.
    private static void WarmMemory(ScratchFolder folder, DataSet set)
    {
        const long ProcessBytes = 256 << 20;
        var chunk = new byte[1 << 20];
        using FileStream scratch = File.Create(folder["warm"], bufferSize: 0, FileOptions.DeleteOnClose);
        long bytes = set.Files.Sum(file => new FileInfo(Path.Join(set.Parent, file)).Length) + ProcessBytes;
        for (long left = bytes; left > 0; left -= chunk.Length)
        {
            scratch.Write(chunk);
        }
    }

    public async Task<AzuriteProcess> StartAzuriteAsync() =>
        Resources.Own(await AzuriteProcess.StartAsync(Directory.CreateDirectory(Folder["azurite"]).FullName));

    /// <summary>The address at which a client in this setting reaches a server.</summary>
    public Uri Reach(Uri server) =>
        Setting.Link is { } link ? Resources.Own(new DelayingProxy(server, link)).Address : server;
}

/// <param name="OpeningSeconds">How much of each time went on unlocking the repository.</param>
internal sealed record TrialResult(Timing Store, Timing Fetch, double OpeningSeconds);
