namespace Cryptonite.Protocol;

/// <summary>The rules of an access log. The service appends to it knowing only its last entry, so a request that is
/// sent twice may stand in it twice, and what a request says about the change log is checked apart.</summary>
internal static class AccessRules
{
    public static void Check(Entry entry, TrustAnchor anchor)
    {
        RecordBody body = entry.Record.Body;
        Refusal.Damaged.Unless(body is ReadRequest or Refused, "that record does not belong in an access log");
        Refusal.Damaged.Unless(
            body is ReadRequest || anchor.IsService(entry.Author), "only the service may note a refusal");
    }

    /// <summary>Checks that a read request's author saw the history that <paramref name="changes"/> holds.</summary>
    public static void CheckSeen(IStateView changes, Record request) => Refusal.UnknownCheckpoint.Unless(
        changes.Includes(request.Seen), "the request's author saw a different history");
}
