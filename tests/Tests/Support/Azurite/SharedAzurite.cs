using Cryptonite.Service.Storage;
using Cryptonite.Tests.Support;

[assembly: AssemblyFixture(typeof(SharedAzurite))]

namespace Cryptonite.Tests.Support;

/// <summary>The one Azurite of a test run. It starts when a test first asks for it and stops after the last.</summary>
public sealed class SharedAzurite : IAsyncDisposable
{
    private static readonly Lazy<Task<AzuriteProcess>> Started = new(() => AzuriteProcess.StartAsync());

    internal static Task<AzuriteProcess> GetAsync() => Started.Value;

    /// <summary>Storage that no other test uses.</summary>
    internal static StorageSpec NewSpec() => StorageSpec.Parse($"azure:t{Guid.NewGuid():N}");

    internal static async Task<StorageSettings> SettingsAsync() =>
        new() { AzureConnectionString = (await GetAsync()).ConnectionString };

    public async ValueTask DisposeAsync()
    {
        if (Started is { IsValueCreated: true, Value.IsCompletedSuccessfully: true })
        {
            await (await Started.Value).DisposeAsync();
        }
    }
}
