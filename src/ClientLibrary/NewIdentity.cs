namespace Cryptonite;

/// <summary>Choices for an identity that is about to be made.</summary>
public sealed class NewIdentity
{
    /// <summary>
    /// The first administrator's name; by default the account's. Everyone else's is in their invitation.
    /// </summary>
    public string? Name { get; init; }

    /// <summary>Locks the identity on disk. Without one, only the home's permissions protect it.</summary>
    public string? Passphrase { get; init; }
}
