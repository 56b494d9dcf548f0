using System.Security.Cryptography;
using Org.BouncyCastle.Crypto.Digests;
using Org.BouncyCastle.Crypto.Kems;
using Org.BouncyCastle.Crypto.Parameters;
using Org.BouncyCastle.Math.EC.Rfc7748;
using Org.BouncyCastle.Security;

namespace Cryptonite.Cryptography;

/// <summary>
/// The X-Wing KEM (draft-connolly-cfrg-xwing-kem). A public key and a ciphertext are each their ML-KEM-768 part
/// followed by an X25519 point.
/// </summary>
internal static class XWing
{
    public const int PointLength = 32;
    public const int PublicKeyLength = 1184 + PointLength;
    public const int CiphertextLength = 1088 + PointLength;
    public const int SecretLength = 32;
    public const int RandomnessLength = 64;

    /// <summary>Makes a shared secret and its ciphertext. The randomness must be fresh and secret.</summary>
    /// <exception cref="CryptographicException">The public key is invalid.</exception>
    public static void Encapsulate(
        ReadOnlySpan<byte> publicKey, ReadOnlySpan<byte> randomness, Span<byte> ciphertext, Span<byte> secret)
    {
        ArgumentOutOfRangeException.ThrowIfNotEqual(randomness.Length, RandomnessLength);
        ArgumentOutOfRangeException.ThrowIfNotEqual(ciphertext.Length, CiphertextLength);
        byte[] message = randomness[..^PointLength].ToArray();
        MLKemEncapsulator lattice = LatticeEncapsulator(publicKey, message);

        Span<byte> secrets = stackalloc byte[2 * SecretLength];
        lattice.Encapsulate(ciphertext[..^PointLength], secrets[..SecretLength]);
        PublicPoint(randomness[^PointLength..], ciphertext[^PointLength..]);
        X25519.ScalarMult(randomness[^PointLength..], publicKey[^PointLength..], secrets[SecretLength..]);
        Combine(secrets, ciphertext, publicKey, secret);
        CryptographicOperations.ZeroMemory(secrets);
        CryptographicOperations.ZeroMemory(message);
    }

    /// <summary>Uses the general ladder, because the fixed-base routine first builds Ed25519's tables.</summary>
    public static void PublicPoint(ReadOnlySpan<byte> scalar, Span<byte> point)
    {
        Span<byte> basePoint = stackalloc byte[PointLength];
        basePoint[0] = 9;
        X25519.ScalarMult(scalar, basePoint, point);
    }

    /// <summary>Hashes the ML-KEM and X25519 secrets, in that order, into the shared one.</summary>
    public static void Combine(
        ReadOnlySpan<byte> secrets, ReadOnlySpan<byte> ciphertext, ReadOnlySpan<byte> publicKey, Span<byte> secret)
    {
        var hash = new Sha3Digest(256);
        hash.BlockUpdate(secrets);
        hash.BlockUpdate(ciphertext[^PointLength..]);
        hash.BlockUpdate(publicKey[^PointLength..]);
        hash.BlockUpdate(@"\.//^\"u8);
        hash.DoFinal(secret);
    }

    private static MLKemEncapsulator LatticeEncapsulator(ReadOnlySpan<byte> publicKey, byte[] message)
    {
        try
        {
            ArgumentOutOfRangeException.ThrowIfNotEqual(publicKey.Length, PublicKeyLength);
            byte[] encoded = publicKey[..^PointLength].ToArray();
            var key = MLKemPublicKeyParameters.FromEncoding(MLKemParameters.ml_kem_768, encoded);
            var encapsulator = new MLKemEncapsulator(MLKemParameters.ml_kem_768);
            encapsulator.Init(new ParametersWithRandom(key, new GivenRandomness(message)));
            return encapsulator;
        }
        catch (ArgumentException invalid)
        {
            throw new CryptographicException("the X-Wing public key is invalid", invalid);
        }
    }

    /// <summary>BouncyCastle accepts ML-KEM's random message only from a generator.</summary>
    private sealed class GivenRandomness(byte[] message) : SecureRandom(null)
    {
        public override void NextBytes(byte[] buf) => NextBytes(buf.AsSpan());

        public override void NextBytes(byte[] buf, int off, int len) => NextBytes(buf.AsSpan(off, len));

        public override void NextBytes(Span<byte> buffer)
        {
            ArgumentOutOfRangeException.ThrowIfNotEqual(buffer.Length, message.Length);
            message.CopyTo(buffer);
        }
    }
}
