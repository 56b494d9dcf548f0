using System.Text.Json.Nodes;
using Cryptonite.Service;
using Cryptonite.Tests.Cli;
using Cryptonite.Tests.Support;

namespace Cryptonite.Tests.ScaleOut;

/// <summary>Real <c>cryptonite serve</c> processes behind one address. They share a key and one Azurite storage, which
/// they reach through injected faults, and nothing else. Alice is the administrator.</summary>
internal sealed class Cluster(FaultyAzure storage, LoadBalancer balancer) : IAsyncDisposable
{
    private readonly string spec = SharedAzurite.NewSpec().ToString();

    public Shell Shell { get; } = new();

    public FaultyAzure Storage => storage;

    public LoadBalancer Balancer => balancer;

    public IReadOnlyList<(RunningCommand Process, Uri Url)> Instances { get; private set; } = [];

    public static async Task<Cluster> CreateAsync() =>
        new(await FaultyAzure.StartAsync(), await LoadBalancer.StartAsync());

    public async Task StartAsync(int instances)
    {
        ServiceKey.CreateFile(Shell["service-key"]);
        Instances = await Task.WhenAll(Enumerable.Range(0, instances).Select(ServeAsync));
        await Shell.Alice.RunAsync("join - --name alice", input: Shell.Read("data-0/setup-invitation"));
    }

    public async ValueTask DisposeAsync()
    {
        await Shell.DisposeAsync();
        await balancer.DisposeAsync();
        await storage.DisposeAsync();
    }

    private async Task<(RunningCommand, Uri)> ServeAsync(int number)
    {
        CliUser host = Shell.User($"host-{number}");
        host.Variables["AZURE_STORAGE_CONNECTION_STRING"] = storage.ConnectionString;
        RunningCommand process = host.Start(
            $"serve --json --data data-{number} --storage {spec} --key-file service-key "
            + $"--listen http://127.0.0.1:0 --public-url {balancer.Url}");
        var url = new Uri((string)JsonNode.Parse(await process.ReadLineAsync())!["url"]!);
        balancer.Add(url);
        return (process, url);
    }
}
