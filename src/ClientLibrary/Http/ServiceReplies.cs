using System.Net;
using Cryptonite.Protocol;

namespace Cryptonite.Http;

/// <summary>Tells a success from the service's refusal, and both from a page sent by something in between.</summary>
internal static class ServiceReplies
{
    public static async Task RequireSuccessAsync(Reply reply, string mediaType, Uri root)
    {
        if (reply.Status == HttpStatusCode.OK && reply.MediaType == mediaType)
        {
            return;
        }

        throw reply.Status >= HttpStatusCode.BadRequest && reply.MediaType == Routes.CborType
            ? Refused(await reply.ReadAsync(Routes.RefusalReply), reply.RetryAfter)
            : Foreign(reply, Peer.Service(root));
    }

    private static Exception Refused(RefusalReply reply, TimeSpan? retryAfter)
    {
        CryptoniteException cause = reply.Refusal.Because(reply.Message, reply.Hint);
        return reply.Refusal switch
        {
            Refusal.Busy => new PassingFailure(Trouble.Busy, cause, retryAfter),
            Refusal.Unavailable => new PassingFailure(Trouble.Failing, cause, retryAfter),
            _ => cause,
        };
    }

    private static Exception Foreign(Reply reply, Peer peer)
    {
        int status = (int)reply.Status;
        if (reply.Trouble is { } trouble)
        {
            return new PassingFailure(
                trouble, peer.Unreachable($"a proxy in front of it answers with HTTP {status}"), reply.RetryAfter);
        }

        const int Mebibytes = Limits.MessageBytes >> 20;
        return reply.Status == HttpStatusCode.RequestEntityTooLarge
            ? new CryptoniteException(
                $"a proxy in front of {peer.Name} refused a request as too large (HTTP 413)",
                $"have it allow bodies of {Mebibytes} MiB; in nginx, \"client_max_body_size {Mebibytes}m;\"")
            : peer.Unreachable(
                $"the answer (HTTP {status}) is not a Cryptonite reply",
                "check the address and its path, and any proxy or sign-in page in between");
    }
}
