using System.Diagnostics;
using System.Security.Cryptography;
using Cryptonite.Protocol;

namespace Cryptonite.Benchmarks.Schemes;

/// <summary>Secures a file as the study does, on one core: encrypt, hash, sign.</summary>
internal sealed record Scheme(string Name, Cipher Cipher, Func<ReadOnlySpan<byte>, byte[]> Digest, Signature Key)
    : IDisposable
{
    /// <summary>The study's six schemes at one strength. It hashes with SHA-512 at every strength.</summary>
    public static IEnumerable<Scheme> OfStudy(Strength strength) =>
        from kind in Signature.Kinds
        from mode in Cipher.Modes
        select new Scheme(
            $"{mode}-{kind}, {strength.Name}",
            new Cipher(mode, strength.AesBits),
            SHA512.HashData,
            Signature.Create(kind, strength, HashAlgorithmName.SHA512));

    public static Scheme OfCryptonite() => new(
        "our suite: AES-256-GCM, BLAKE3, P-256",
        new Cipher(Cipher.Gcm, 256),
        bytes => Hash.OfContent(bytes).Span.ToArray(),
        new Signature(ECDsa.Create(ECCurve.NamedCurves.nistP256), HashAlgorithmName.SHA256));

    /// <summary>Writes a file to memory and reads it back. Both buffers need room for the cipher's overhead.</summary>
    public Cost Measure(ReadOnlySpan<byte> file, Span<byte> stored, Span<byte> fetched)
    {
        long start = Stopwatch.GetTimestamp();
        stored = stored[..Cipher.Encrypt(file, stored)];
        byte[] signature = Key.Sign(Digest(stored));
        long written = Stopwatch.GetTimestamp();
        Key.Verify(Digest(stored), signature);
        fetched = fetched[..Cipher.Decrypt(stored, fetched)];
        var cost = new Cost(
            Stopwatch.GetElapsedTime(start, written).TotalSeconds, Stopwatch.GetElapsedTime(written).TotalSeconds);
        return fetched.SequenceEqual(file) ? cost : throw new BenchmarkException($"{Name} returned different bytes");
    }

    public void Dispose()
    {
        Cipher.Dispose();
        Key.Dispose();
    }
}
