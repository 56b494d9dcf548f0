using Azure.Storage.Blobs;
using Azure.Storage.Blobs.Models;
using Azure.Storage.Sas;

namespace Cryptonite.Service.Storage.Azure;

/// <summary>Signs read-only addresses of single blobs, with the account's key or one that Entra ID delegates.</summary>
/// <param name="delegator">The account, if it is reached with Entra ID.</param>
internal sealed class BlobUrlSigner(BlobServiceClient? delegator, AzureRequests requests)
{
    // Azure's clock may differ from ours by this much. For the same reason an address has no start time.
    private static readonly TimeSpan ClockSkew = TimeSpan.FromMinutes(15);
    private static readonly TimeSpan KeyReuse = TimeSpan.FromHours(1);

    private UserDelegationKey? delegated;

    /// <returns>Null if the credential is itself a signature, which cannot be narrowed to one blob.</returns>
    public async ValueTask<Uri?> SignAsync(BlobClient blob, TimeSpan lifetime, CancellationToken cancellationToken)
    {
        // The library signs a time wrongly unless it is in UTC.
        var grant = new BlobSasBuilder(BlobSasPermissions.Read, DateTimeOffset.UtcNow + lifetime + ClockSkew)
        {
            Protocol = blob.Uri.Scheme == Uri.UriSchemeHttps ? SasProtocol.Https : SasProtocol.HttpsAndHttp,
        };
        if (delegator is null)
        {
            return blob.CanGenerateSasUri ? blob.GenerateSasUri(grant) : null;
        }

        if (delegated is not { } key || key.SignedExpiresOn < grant.ExpiresOn)
        {
            var period = new BlobGetUserDelegationKeyOptions(grant.ExpiresOn + KeyReuse);
            delegated = key = await requests.SendAsync(
                () => delegator.GetUserDelegationKeyAsync(period, cancellationToken), cancellationToken);
        }

        return blob.GenerateUserDelegationSasUri(grant, key);
    }
}
