namespace Cryptonite.Protocol;

/// <summary>Why a record or request is refused. The numbers appear in access logs and on the wire.</summary>
internal enum Refusal
{
    Malformed = 1,
    TooLarge = 2,
    BadSignature = 3,
    UpgradeNeeded = 4,
    NotEnrolled = 5,
    Disabled = 6,
    CredentialExpired = 7,
    Denied = 8,
    NotFound = 9,
    Repeated = 10,
    UnknownCheckpoint = 11,

    /// <summary>
    /// Members or keys changed after the record's checkpoint. Its author may catch up and sign again.
    /// </summary>
    Stale = 12,
    RemovalPending = 13,
    Exists = 14,
    VersionChanged = 15,
    LastOwner = 16,
    BadInvitation = 17,
    BadTicket = 18,
    UploadClosed = 19,
    Damaged = 20,
    Busy = 21,
    Unavailable = 22,
    StorageFull = 23,
}

internal static class Refusals
{
    /// <summary>The exception that carries this refusal, typed by how a caller should react.</summary>
    public static CryptoniteException Because(this Refusal refusal, string message, string? hint = null)
    {
        CryptoniteException exception = refusal switch
        {
            Refusal.NotFound => new NotFoundException(message, hint),
            Refusal.BadSignature or Refusal.NotEnrolled or Refusal.Disabled or Refusal.CredentialExpired
                or Refusal.Denied or Refusal.BadInvitation => new AccessDeniedException(message, hint),
            Refusal.Repeated or Refusal.Stale or Refusal.RemovalPending or Refusal.Exists or Refusal.VersionChanged
                or Refusal.LastOwner or Refusal.UploadClosed => new ConflictException(message, hint),
            Refusal.UnknownCheckpoint or Refusal.Damaged => new IntegrityException(message, hint),
            Refusal.Busy or Refusal.Unavailable => new UnreachableException(message, hint ?? "try again shortly"),
            _ => new CryptoniteException(message, hint),
        };
        exception.Refusal = refusal;
        return exception;
    }

    /// <summary>Throws this refusal unless <paramref name="allowed"/> holds.</summary>
    public static void Unless(
        this Refusal refusal, [System.Diagnostics.CodeAnalysis.DoesNotReturnIf(false)] bool allowed, string message)
    {
        if (!allowed)
        {
            throw refusal.Because(message);
        }
    }
}
