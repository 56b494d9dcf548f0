using Cryptonite.Protocol;
using Microsoft.AspNetCore.Http;

namespace Cryptonite.Service.Http;

/// <summary>Turns a failure into a status and a typed refusal.</summary>
internal static class RefusalReplies
{
    /// <summary>An unexpected failure can quote anything, so only the service's log gets its words.</summary>
    public static RefusalReply Describe(Exception failure) => failure is CryptoniteException known
        ? new(known.Refusal ?? KindOf(known), known.Message, known.Hint)
        : new(Refusal.Unavailable, "the service failed unexpectedly", "try again; its log gives the cause");

    public static Task RefuseAsync(this HttpContext context, RefusalReply reply)
    {
        context.Response.StatusCode = StatusOf(reply.Refusal);
        if (reply.Refusal == Refusal.Busy)
        {
            context.Response.Headers.RetryAfter = "1";
        }
        else if (context.Response.StatusCode == StatusCodes.Status401Unauthorized)
        {
            context.Response.Headers.WWWAuthenticate = Routes.Scheme;
        }

        return context.ReplyAsync(Routes.RefusalReply, reply);
    }

    public static int StatusOf(Refusal refusal) => refusal switch
    {
        Refusal.Malformed or Refusal.UpgradeNeeded or Refusal.BadTicket => StatusCodes.Status400BadRequest,
        Refusal.BadSignature or Refusal.NotEnrolled or Refusal.CredentialExpired => StatusCodes.Status401Unauthorized,
        Refusal.Disabled or Refusal.Denied or Refusal.BadInvitation => StatusCodes.Status403Forbidden,
        Refusal.NotFound => StatusCodes.Status404NotFound,
        Refusal.Damaged => StatusCodes.Status410Gone,
        Refusal.TooLarge => StatusCodes.Status413PayloadTooLarge,
        Refusal.Busy => StatusCodes.Status429TooManyRequests,
        Refusal.Unavailable => StatusCodes.Status503ServiceUnavailable,
        Refusal.StorageFull => StatusCodes.Status507InsufficientStorage,
        _ => StatusCodes.Status409Conflict,
    };

    private static Refusal KindOf(CryptoniteException failure) => failure switch
    {
        NotFoundException => Refusal.NotFound,
        AccessDeniedException => Refusal.Denied,
        ConflictException => Refusal.Exists,
        IntegrityException => Refusal.Damaged,
        InvalidInputException => Refusal.Malformed,
        _ => Refusal.Unavailable,
    };
}
