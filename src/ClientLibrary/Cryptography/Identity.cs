using Cryptonite.Protocol;

namespace Cryptonite.Cryptography;

/// <summary>A user's private keys, all derived from one seed.</summary>
internal sealed class Identity : IDisposable
{
    /// <summary>Takes over the seed, and disposes it.</summary>
    public Identity(Secret seed)
    {
        Seed = seed;
        using Secret wrapSeed = seed.Derive(Labels.WrapSeed);
        WrapKey = new XWingPrivateKey(wrapSeed.Span);
        Signing = new SigningKey(seed, Hash.Of(Labels.WrapKey, WrapKey.PublicKey));
    }

    public Secret Seed { get; }

    public XWingPrivateKey WrapKey { get; }

    public SigningKey Signing { get; }

    public Fingerprint Fingerprint => Signing.Fingerprint;

    /// <summary>Lets the service tell this user's box names apart without being able to guess at them.</summary>
    public Bytes16 TagBoxName(string name)
    {
        using Secret key = Seed.Derive(Labels.BoxNameTagKey);
        return Bytes16.Mac(key.Span, RowKey.Of(name));
    }

    public void Dispose()
    {
        Signing.Dispose();
        Seed.Dispose();
    }
}
