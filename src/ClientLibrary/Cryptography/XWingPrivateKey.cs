using System.Security.Cryptography;
using Org.BouncyCastle.Crypto.Digests;
using Org.BouncyCastle.Crypto.Kems;
using Org.BouncyCastle.Crypto.Parameters;
using Org.BouncyCastle.Math.EC.Rfc7748;

namespace Cryptonite.Cryptography;

/// <summary>An X-Wing key pair, expanded once from its seed. Thread-safe.</summary>
internal sealed class XWingPrivateKey
{
    public const int SeedLength = 32;
    private const int LatticeSeedLength = 64;

    private readonly MLKemPrivateKeyParameters latticeKey;
    private readonly byte[] scalar = new byte[XWing.PointLength];

    public XWingPrivateKey(ReadOnlySpan<byte> seed32)
    {
        ArgumentOutOfRangeException.ThrowIfNotEqual(seed32.Length, SeedLength);
        byte[] latticeSeed = new byte[LatticeSeedLength];
        var shake = new ShakeDigest(256);
        shake.BlockUpdate(seed32);
        shake.Output(latticeSeed);
        shake.OutputFinal(scalar);

        latticeKey = MLKemPrivateKeyParameters.FromSeed(MLKemParameters.ml_kem_768, latticeSeed);
        CryptographicOperations.ZeroMemory(latticeSeed);
        latticeKey.GetPublicKeyEncoded().CopyTo(PublicKey, 0);
        XWing.PublicPoint(scalar, PublicKey.AsSpan(^XWing.PointLength));
    }

    public byte[] PublicKey { get; } = new byte[XWing.PublicKeyLength];

    /// <summary>Recovers the shared secret. A ciphertext meant for another key gives an unrelated one.</summary>
    public void Decapsulate(ReadOnlySpan<byte> ciphertext, Span<byte> secret)
    {
        ArgumentOutOfRangeException.ThrowIfNotEqual(ciphertext.Length, XWing.CiphertextLength);
        var lattice = new MLKemDecapsulator(MLKemParameters.ml_kem_768);
        lattice.Init(latticeKey);

        Span<byte> secrets = stackalloc byte[2 * XWing.SecretLength];
        lattice.Decapsulate(ciphertext[..^XWing.PointLength], secrets[..XWing.SecretLength]);
        X25519.ScalarMult(scalar, ciphertext[^XWing.PointLength..], secrets[XWing.SecretLength..]);
        XWing.Combine(secrets, ciphertext, PublicKey, secret);
        CryptographicOperations.ZeroMemory(secrets);
    }
}
