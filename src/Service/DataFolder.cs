using Cryptonite.Replica;
using Cryptonite.Service.Storage;

namespace Cryptonite.Service;

/// <summary>Opens the service on a data folder.</summary>
internal static class DataFolder
{
    public static async Task<RepositoryService> OpenAsync(ServiceSettings settings, CancellationToken cancellationToken)
    {
        Disk.CreatePrivateFolder(settings.Folder);
        StorageSpec storage = settings.Storage ?? StorageSpec.Local;
        Stores stores = await storage.OpenAsync(settings.Folder, settings.StorageSettings, cancellationToken);
        return new RepositoryService(stores, ReadKey(settings), StateStore.OpenCache(Path.Join(settings.Folder, "cache")), settings);
    }

    private static ServiceKey ReadKey(ServiceSettings settings)
    {
        if (settings.KeyText is { } text)
        {
            return ServiceKey.Parse(text);
        }

        string path = settings.KeyFile ?? Path.Join(settings.Folder, "service-key");
        if (!File.Exists(path))
        {
            ServiceKey.CreateFile(path);
        }

        return ServiceKey.Parse(File.ReadAllText(path));
    }
}
