using System.Security.Cryptography;

namespace Cryptonite.Benchmarks.Schemes;

/// <summary>An RSA or ECDSA key that signs digests.</summary>
internal sealed class Signature(AsymmetricAlgorithm key, HashAlgorithmName hash) : IDisposable
{
    public const string Rsa = "RSA", Ecc = "ECC";

    public static string[] Kinds { get; } = [Rsa, Ecc];

    public static Signature Create(string kind, Strength strength, HashAlgorithmName hash) =>
        new(kind == Rsa ? RsaKey(strength.RsaBits) : ECDsa.Create(strength.Curve), hash);

    public byte[] Sign(byte[] digest) => key is RSA rsa
        ? rsa.SignHash(digest, hash, RSASignaturePadding.Pss)
        : ((ECDsa)key).SignHash(digest);

    public void Verify(byte[] digest, byte[] signature)
    {
        bool valid = key is RSA rsa
            ? rsa.VerifyHash(digest, signature, hash, RSASignaturePadding.Pss)
            : ((ECDsa)key).VerifyHash(digest, signature);
        if (!valid)
        {
            throw new BenchmarkException("a signature did not verify");
        }
    }

    public void Dispose() => key.Dispose();

    // Finding the primes of a 15,360-bit key takes minutes, so each key is kept. It protects nothing.
    private static RSA RsaKey(int bits)
    {
        string file = Path.Join(Directory.CreateDirectory(Programs.Tools).FullName, $"benchmark-rsa-{bits}.pem");
        var rsa = RSA.Create(bits);
        if (!File.Exists(file))
        {
            Console.Error.WriteLine($"making an RSA key of {bits} bits");
            File.WriteAllText(file, rsa.ExportRSAPrivateKeyPem());
        }

        rsa.ImportFromPem(File.ReadAllText(file));
        return rsa;
    }
}
