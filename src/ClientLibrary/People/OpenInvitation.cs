namespace Cryptonite;

/// <summary>An invitation that has been neither used nor cancelled.</summary>
/// <param name="Name">The name that its holder can take.</param>
/// <param name="InvitedBy">The administrator who made it.</param>
/// <param name="Expires">When the service stops accepting it.</param>
/// <param name="ReplacesKey">Whether it is for an enrolled user who lost their key.</param>
/// <param name="HasLapsed">Whether it has expired, or its author is no longer an administrator.</param>
public sealed record OpenInvitation(
    string Name, string InvitedBy, DateTimeOffset Expires, bool ReplacesKey, bool HasLapsed);
