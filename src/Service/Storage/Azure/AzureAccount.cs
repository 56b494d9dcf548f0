using System.Diagnostics.CodeAnalysis;
using Azure;
using Azure.Core;
using Azure.Core.Pipeline;
using Azure.Data.Tables;
using Azure.Data.Tables.Models;
using Azure.Identity;
using Azure.Storage.Blobs;

namespace Cryptonite.Service.Storage.Azure;

/// <summary>Opens a table and a container of one name in the storage account that the settings describe.</summary>
internal static class AzureAccount
{
    private static readonly TimeSpan TableTimeout = TimeSpan.FromSeconds(10);

    // This one covers sending a whole block, alongside many others.
    private static readonly TimeSpan BlobTimeout = TimeSpan.FromSeconds(60);

    private static readonly HttpClientTransport Transport = new(new SocketsHttpHandler
    {
        ConnectTimeout = TimeSpan.FromSeconds(3),
        PooledConnectionLifetime = TimeSpan.FromMinutes(5),
        AllowAutoRedirect = false,
        UseCookies = false,
    });

    // The library makes each row that it reads by reflection, which Native AOT cannot see.
    [DynamicDependency(DynamicallyAccessedMemberTypes.PublicParameterlessConstructor, typeof(TableEntity))]
    public static async Task<Stores> OpenAsync(
        string name, StorageSettings settings, CancellationToken cancellationToken)
    {
        var requests = new AzureRequests(settings.Patience);
        (TableClient table, BlobServiceClient blobs, bool entra) = settings switch
        {
            { AzureConnectionString: { Length: > 0 } text } => WithConnectionString(text, name),
            { AzureEntraAccount: { Length: > 0 } account } => WithEntra(account, name),
            _ => throw new InvalidInputException(
                "azure storage needs credentials",
                $"set {StorageSettings.ConnectionStringVariable}, or {StorageSettings.AccountVariable} for Entra ID"),
        };
        BlobContainerClient container = blobs.GetBlobContainerClient(name);
        if (!settings.OnlyReads)
        {
            await requests.SendAsync(() => EnsureTableAsync(table, cancellationToken), cancellationToken);
            await requests.SendAsync(() => EnsureContainerAsync(container, cancellationToken), cancellationToken);
        }

        var urls = new BlobUrlSigner(entra ? blobs : null, requests);
        return new Stores(new TableLogStore(table, requests), new BlobBlockStore(container, urls, requests));
    }

    private static (TableClient, BlobServiceClient, bool Entra) WithConnectionString(string text, string name)
    {
        try
        {
            return (new TableClient(text, name, TableOptions()), new BlobServiceClient(text, BlobOptions()), false);
        }
        catch (Exception failure) when (failure is ArgumentException or FormatException or InvalidOperationException)
        {
            // The parser's own message may quote the secret.
            throw new InvalidInputException(
                "the azure connection string is malformed",
                "it needs a key or a shared access signature, and must reach both blobs and tables");
        }
    }

    private static (TableClient, BlobServiceClient, bool Entra) WithEntra(string account, string name)
    {
        if (account.Length is < 3 or > 24 || !account.All(c => char.IsAsciiLetterLower(c) || char.IsAsciiDigit(c)))
        {
            throw new InvalidInputException(
                "an azure account name is 3 to 24 lower-case letters and digits",
                $"check {StorageSettings.AccountVariable}");
        }

        var credential = new DefaultAzureCredential();
        return (
            new TableClient(new Uri($"https://{account}.table.core.windows.net"), name, credential, TableOptions()),
            new BlobServiceClient(new Uri($"https://{account}.blob.core.windows.net"), credential, BlobOptions()),
            true);
    }

    // Looking first lets a credential that may not create anything use what an operator has made.
    private static async Task<bool> EnsureTableAsync(TableClient table, CancellationToken cancellationToken)
    {
        try
        {
            await table.QueryAsync<TableEntity>("PartitionKey eq '-'", 1, null, cancellationToken)
                .AsPages().FirstAsync(cancellationToken);
        }
        catch (RequestFailedException missing) when (missing.Status == 404)
        {
            await CreateTableAsync(table, cancellationToken);
        }

        return true;
    }

    // The library's CreateIfNotExists serialises by reflection, which a Native AOT program cannot do.
    private static async Task CreateTableAsync(TableClient table, CancellationToken cancellationToken)
    {
        try
        {
            await table.CreateAsync(cancellationToken);
        }
        catch (RequestFailedException clash) when (clash.ErrorCode == TableErrorCode.TableAlreadyExists)
        {
            // Another instance created it first.
        }
    }

    private static async Task<bool> EnsureContainerAsync(
        BlobContainerClient container, CancellationToken cancellationToken)
    {
        try
        {
            await container.GetBlobsAsync(new() { Prefix = "-" }, cancellationToken)
                .AsPages(pageSizeHint: 1).FirstAsync(cancellationToken);
        }
        catch (RequestFailedException missing) when (missing.Status == 404)
        {
            await container.CreateIfNotExistsAsync(cancellationToken: cancellationToken);
        }

        return true;
    }

    private static TableClientOptions TableOptions() =>
        Configure(new TableClientOptions(TableClientOptions.ServiceVersion.V2020_12_06), TableTimeout);

    // The library's default version is newer than Azurite accepts.
    private static BlobClientOptions BlobOptions() =>
        Configure(new BlobClientOptions(BlobClientOptions.ServiceVersion.V2025_11_05), BlobTimeout);

    private static T Configure<T>(T options, TimeSpan timeout)
        where T : ClientOptions
    {
        options.Transport = Transport;
        options.Retry.MaxRetries = 0;
        options.Retry.NetworkTimeout = timeout;
        return options;
    }
}
