using System.Security.Cryptography;
using Cryptonite.Cryptography;
using Cryptonite.Protocol;

namespace Cryptonite.Homes;

/// <summary>An identity's seed at rest, locked with a passphrase or not.</summary>
internal sealed class StoredIdentity(bool isLocked, ReadOnlyMemory<byte> bytes) : IEncodable<StoredIdentity>
{
    public const string Label = "seed";

    public bool IsLocked => isLocked;

    public static StoredIdentity Of(Secret seed, string? passphrase) =>
        new(passphrase is not null, passphrase is null ? seed.Span.ToArray() : PassphraseLock.Lock(seed.Span, passphrase));

    public static StoredIdentity Read(Decoder input)
    {
        bool isLocked = input.VersionedArray(3).Bool();
        return new StoredIdentity(isLocked, isLocked ? input.Bytes(1024) : input.Exactly(Secret.Length));
    }

    public void Write(Encoder output) => output.Array(3).Int(Limits.Version).Bool(isLocked).Bytes(bytes.Span);

    public async Task<Identity> OpenAsync(CryptoniteOptions options, CancellationToken cancellationToken)
    {
        if (!isLocked)
        {
            return new Identity(new Secret(bytes.Span));
        }

        string passphrase = options.Passphrase is { } ask
            ? await ask(cancellationToken)
            : throw new AccessDeniedException("the identity is locked with a passphrase", "set CryptoniteOptions.Passphrase");
        byte[] seed = PassphraseLock.Unlock(bytes.Span, passphrase);
        var identity = new Identity(new Secret(seed));
        CryptographicOperations.ZeroMemory(seed);
        return identity;
    }
}
