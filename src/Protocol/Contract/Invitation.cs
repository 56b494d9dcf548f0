namespace Cryptonite.Protocol;

/// <summary>Everything that a new user needs in order to enrol. Whoever holds it can take the name.</summary>
/// <param name="Address">The service's URL, or an embedded repository's folder. Null within one process.</param>
/// <param name="Repository">The repository's fingerprint. Zero in the setup invitation, which comes before it.</param>
/// <param name="Name">The name that the one-time key is bound to. Null in the setup invitation.</param>
/// <param name="ServiceKey">Only in the setup invitation: the key that the first record will name.</param>
internal sealed record Invitation(
    string? Address, Hash Repository, Checkpoint Directory, string? Name, Secret OneTimeSeed, Signer? ServiceKey)
    : IEncodable<Invitation>
{
    public const string Label = "invitation";
    public const int AddressLength = 2048;

    public static Invitation Read(Decoder input)
    {
        var invitation = new Invitation(
            input.VersionedArray(7).Null() ? null : input.Text(AddressLength),
            input.Hash(),
            Checkpoint.Read(input),
            input.Null() ? null : UserName.Read(input),
            new Secret(input.Exactly(Secret.Length).Span),
            input.Optional<Signer>());
        Refusal.Malformed.Unless(
            (invitation.Name is null) == (invitation.ServiceKey is not null), "an invitation lacks its name");
        return invitation;
    }

    public void Write(Encoder output) => output.Array(7).Int(Limits.Version).Text(Address).Hash(Repository)
        .Value(Directory).Text(Name).Bytes(OneTimeSeed.Span).Value(ServiceKey);
}
