using Cryptonite.Protocol;

namespace Cryptonite;

/// <summary>Someone who is enrolled in the repository.</summary>
/// <param name="Name">Their name in the directory.</param>
/// <param name="Fingerprint">The hash of their public keys, to compare with what they read out.</param>
/// <param name="IsAdministrator">Whether they manage users. That gives no access to any box.</param>
/// <param name="IsDisabled">Whether the service refuses their requests.</param>
public sealed record User(string Name, string Fingerprint, bool IsAdministrator, bool IsDisabled)
{
    internal static User Of(UserRow row) => new(row.Name, row.Fingerprint.ToString(), row.IsAdministrator, row.Status != UserStatus.Active);
}
