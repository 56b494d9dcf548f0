using Cryptonite.Protocol;

namespace Cryptonite;

/// <summary>Someone who is enrolled in the repository.</summary>
/// <param name="Name">Their name in the directory.</param>
/// <param name="Fingerprint">The hash of their public keys, to compare with what they read out.</param>
/// <param name="IsAdministrator">Whether they manage users. That gives no access to any box.</param>
/// <param name="IsDisabled">Whether the service refuses their requests.</param>
public sealed record User(string Name, string Fingerprint, bool IsAdministrator, bool IsDisabled)
{
    /// <summary>The name that a person means by <paramref name="typed"/>: trimmed, and in lower case.</summary>
    /// <exception cref="InvalidInputException">No user can have that name.</exception>
    public static string ParseName(string typed) => UserName.Parse(typed);

    /// <summary>Whether <see cref="ParseName"/> accepts the text.</summary>
    public static bool IsName(string typed) => UserName.IsValid(UserName.Fold(typed));

    internal static User Of(UserRow row) =>
        new(row.Name, row.Fingerprint.ToString(), row.IsAdministrator, row.Status != UserStatus.Active);
}
