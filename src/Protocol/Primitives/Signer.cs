using System.Collections.Concurrent;
using System.Security.Cryptography;

namespace Cryptonite.Protocol;

/// <summary>The public half of whoever signs: enough to check a signature and to compute their fingerprint.</summary>
internal sealed class Signer : IEncodable<Signer>
{
    public const int SignatureLength = 64;

    private const int PointLength = 64;
    private const int CachedKeys = 20_000;

    // Importing a key costs more than a verification, and a log is mostly signed by a few people.
    private static readonly ConcurrentDictionary<Fingerprint, ECDsa> Imported = new();

    private readonly byte[] point;

    /// <param name="point">The P-256 public key: X, then Y.</param>
    /// <param name="wrapKeyHash">Zero for the service and for invitations, to which nothing is wrapped.</param>
    public Signer(byte[] point, Hash wrapKeyHash)
    {
        this.point = point;
        WrapKeyHash = wrapKeyHash;
        Fingerprint = new Fingerprint(Hash.Of(Labels.Fingerprint, [.. point, .. wrapKeyHash.Span]));
    }

    public Hash WrapKeyHash { get; }

    public Fingerprint Fingerprint { get; }

    public static Signer Read(Decoder input) => new(input.Array(2).Exactly(PointLength).ToArray(), input.Hash());

    public void Write(Encoder output) => output.Array(2).Bytes(point).Hash(WrapKeyHash);

    public bool Signed(Hash digest, ReadOnlySpan<byte> signature) => Key()?.VerifyHash(digest.Span, signature) == true;

    private ECDsa? Key()
    {
        if (Imported.TryGetValue(Fingerprint, out ECDsa? known))
        {
            return known;
        }

        if (Imported.Count >= CachedKeys)
        {
            Imported.Clear();
        }

        try
        {
            var q = new ECPoint { X = point[..32], Y = point[32..] };
            return Imported[Fingerprint] =
                ECDsa.Create(new ECParameters { Curve = ECCurve.NamedCurves.nistP256, Q = q });
        }
        catch (Exception error) when (error is CryptographicException or PlatformNotSupportedException)
        {
            // The bytes are not a point on the curve, so they have signed nothing.
            return null;
        }
    }
}
