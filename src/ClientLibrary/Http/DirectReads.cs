using System.Collections.Concurrent;
using System.Net;
using Cryptonite.Protocol;

namespace Cryptonite.Http;

/// <summary>Reads blocks straight from storage, by URLs that expire and that a purge can move.</summary>
internal sealed class DirectReads(Uri service)
{
    private const int Renewals = 2;
    private const int RememberedUrls = Limits.ReadRequestBlocks;

    // A caller keeps presenting its old pass for every range of a block. Null means "ask the service".
    private readonly ConcurrentDictionary<string, string?> renewed = new();

    /// <returns>False if the block has to come through the service after all.</returns>
    public async Task<bool> TryReadAsync(
        BlockPass pass, Func<Uri, Task<HttpStatusCode>> read, Func<Task<BlockPass>> renew)
    {
        string? url = renewed.GetValueOrDefault(pass.Url!, pass.Url);
        for (int renewals = 0; url is not null; renewals++)
        {
            Uri target = Checked(url);
            HttpStatusCode status = await read(target);
            if (status is not (HttpStatusCode.Forbidden or HttpStatusCode.NotFound))
            {
                return true;
            }

            if (renewals == Renewals)
            {
                throw status == HttpStatusCode.NotFound
                    ? Refusal.Damaged.Because($"{pass} is missing from storage")
                    : Peer.Storage(target).Unreachable("it refuses this machine (HTTP 403)");
            }

            url = Remember(pass.Url!, (await renew()).Url);
        }

        return false;
    }

    /// <summary>Fills the destination, unless the status that it returns calls for a fresh URL.</summary>
    public static async Task<HttpStatusCode> ReceiveAsync(Reply reply, Uri url, Memory<byte> destination)
    {
        switch (reply.Status)
        {
            case HttpStatusCode.PartialContent:
                await reply.FillAsync(destination);
                return reply.Status;
            case HttpStatusCode.Forbidden or HttpStatusCode.NotFound:
                return reply.Status;
            case HttpStatusCode.RequestedRangeNotSatisfiable:
                throw Refusal.Damaged.Because("a stored block has the wrong length");
            default:
                var cause = Peer.Storage(url).Unreachable($"it answers a range request with HTTP {(int)reply.Status}");
                throw reply.Trouble is { } trouble ? new PassingFailure(trouble, cause, reply.RetryAfter) : cause;
        }
    }

    // The service chooses the URL, and must not be able to aim this machine at plain HTTP on its private network.
    private Uri Checked(string url) =>
        Uri.TryCreate(url, UriKind.Absolute, out Uri? target)
        && (target.Scheme == Uri.UriSchemeHttps
            || (target.Scheme == Uri.UriSchemeHttp && target.IsLoopback && service.IsLoopback))
            ? target
            : throw new IntegrityException(
                "the service offered a download address that is not https",
                "if its storage has no https address, the service must run with --no-direct-downloads");

    private string? Remember(string original, string? fresh)
    {
        if (renewed.Count >= RememberedUrls)
        {
            renewed.Clear();
        }

        return renewed[original] = fresh;
    }
}
