using System.Security.Cryptography;

namespace Cryptonite.Protocol;

/// <summary>An ECDSA P-256 private key, derived from a seed.</summary>
internal sealed class SigningKey : IDisposable
{
    private static readonly byte[] GroupOrder =
        Convert.FromHexString("FFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551");

    private readonly ECDsa key;

    public SigningKey(Secret seed, Hash wrapKeyHash = default)
    {
        byte[] scalar = DeriveScalar(seed);
        key = ECDsa.Create(new ECParameters { Curve = ECCurve.NamedCurves.nistP256, D = scalar });
        CryptographicOperations.ZeroMemory(scalar);
        ECPoint q = key.ExportParameters(includePrivateParameters: false).Q;
        Signer = new Signer([.. q.X!, .. q.Y!], wrapKeyHash);
    }

    public Signer Signer { get; }

    public Fingerprint Fingerprint => Signer.Fingerprint;

    public byte[] Sign(Hash digest) => key.SignHash(digest.Span);

    public void Dispose() => key.Dispose();

    // Rejection sampling, as in FIPS 186-5 A.2.2. A second round happens for one seed in 2^32.
    private static byte[] DeriveScalar(Secret seed)
    {
        for (byte attempt = 0; ; attempt++)
        {
            using Secret candidate = seed.Derive(Labels.SigningSeed, [attempt]);
            if (candidate.Span.SequenceCompareTo(GroupOrder) < 0 && candidate.Span.ContainsAnyExcept((byte)0))
            {
                return candidate.Span.ToArray();
            }
        }
    }
}
