namespace Cryptonite.Protocol;

/// <summary>
/// Says who is calling. The caller signs it, so it costs no round trip and any instance can check it.
/// </summary>
/// <remarks>
/// A bearer token for one repository until it expires. It cannot change a log: records are signed too.
/// </remarks>
internal sealed class Credential(Hash repository, Signer caller, long expires, ReadOnlyMemory<byte> signature)
    : IEncodable<Credential>
{
    private bool? isSigned;

    /// <summary>The fingerprint of the one repository that it is good for.</summary>
    public Hash Repository => repository;

    /// <summary>Only a claim until <see cref="IsSigned"/> has been checked.</summary>
    public Fingerprint Caller => caller.Fingerprint;

    public Signer Signer => caller;

    /// <summary>Unix milliseconds by the service's clock.</summary>
    public long Expires => expires;

    public bool IsSigned => isSigned ??= caller.Signed(Digest(repository, caller, expires), signature.Span);

    public static Credential Issue(SigningKey key, Hash repository, DateTimeOffset expires)
    {
        long time = expires.ToUnixTimeMilliseconds();
        return new Credential(repository, key.Signer, time, key.Sign(Digest(repository, key.Signer, time)));
    }

    public static Credential Read(Decoder input) =>
        new(input.VersionedArray(5).Hash(), Signer.Read(input), input.Int(), input.Signature());

    public void Write(Encoder output) =>
        output.Array(5).Int(Limits.Version).Hash(repository).Value(caller).Int(expires).Bytes(signature.Span);

    private static Hash Digest(Hash repository, Signer caller, long expires) => Hash.Of(
        Labels.SignedCredential,
        new Encoder().Array(3).Hash(repository).Fingerprint(caller.Fingerprint).Int(expires).ToArray());
}
