using Cryptonite.Service;
using Cryptonite.Service.Upkeep;
using Cryptonite.Tests.Support;

namespace Cryptonite.Tests.Sdk;

public sealed class RecoveryTests
{
    [Fact]
    public async Task Azure_storage_and_a_locked_export_are_enough_also_after_a_purge_moved_a_block()
    {
        await using World world = await World.StartAsync(Backend.Azure);
        StrongBox box = await world.Alice.CreateBoxAsync("data");
        Directory.CreateDirectory(world.Temp["in"]);
        File.WriteAllText(world.Temp["in/kept"], "kept");
        File.WriteAllText(world.Temp["in/purged"], "purged");
        await box.PostLocalAsync(world.Temp["in"]);
        await box.DeleteAsync("in/purged", purge: true);
        string identity = await new CryptoniteHome(world.Options("alice")).ExportAsync("open sesame");
        var storage = new ServiceSettings(world.Temp["nothing"])
        {
            Storage = world.Settings.Storage,
            StorageSettings = world.Settings.StorageSettings,
        };

        TransferReport report = await CryptoniteClient.RecoverAsync(
            token => ReadOnlyRepository.OpenAsync(storage, token), identity, world.Temp["out"],
            new() { Passphrase = _ => new("open sesame") });

        Assert.Empty(report.Failures);
        Assert.Equal(["kept"], Directory.GetFiles(world.Temp["out/alice/data/in"]).Select(File.ReadAllText));
        Assert.False(Directory.Exists(world.Temp["nothing"]));
    }
}
