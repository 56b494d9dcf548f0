using System.Security.Cryptography;

namespace Cryptonite.Protocol;

/// <summary>Thirty-two uniformly random secret bytes. It never prints them.</summary>
internal sealed class Secret : IDisposable
{
    public const int Length = 32;

    private readonly byte[] bytes;
    private bool disposed;

    public Secret(ReadOnlySpan<byte> bytes) => this.bytes = bytes[..Length].ToArray();

    private Secret() => bytes = new byte[Length];

    public ReadOnlySpan<byte> Span
    {
        get
        {
            // Carrying on with the zeros would encrypt under a key that everyone knows.
            ObjectDisposedException.ThrowIf(disposed, this);
            return bytes;
        }
    }

    public static Secret Random()
    {
        var secret = new Secret();
        RandomNumberGenerator.Fill(secret.bytes);
        return secret;
    }

    /// <summary>HKDF-Expand with SHA-256. A secret is uniform already, so there is nothing to extract.</summary>
    public Secret Derive(ReadOnlySpan<byte> label, ReadOnlySpan<byte> context = default)
    {
        var derived = new Secret();
        HKDF.Expand(HashAlgorithmName.SHA256, Span, derived.bytes, [.. label, .. context]);
        return derived;
    }

    public void Dispose()
    {
        disposed = true;
        CryptographicOperations.ZeroMemory(bytes);
    }
}
