using System.Buffers.Text;
using System.Collections.Concurrent;
using Cryptonite.Protocol;

namespace Cryptonite.Service.Http;

/// <summary>Reads Authorization headers. Keeping what it has read saves a signature check on most requests.</summary>
internal sealed class Credentials
{
    private const string Prefix = Routes.Scheme + " ";
    private const int HeaderLength = 512;
    private const int Remembered = 10_000;

    private readonly ConcurrentDictionary<string, Credential> known = new();

    /// <summary>A credential whose signature is valid. Whether it admits anyone is for the service to say.</summary>
    public Credential Read(string header)
    {
        if (known.TryGetValue(header, out Credential? credential))
        {
            return credential;
        }

        Refusal.BadSignature.Unless(
            header.Length <= HeaderLength && header.StartsWith(Prefix, StringComparison.OrdinalIgnoreCase)
                && Base64Url.IsValid(header.AsSpan(Prefix.Length)),
            "the request has no Cryptonite credential");
        credential = Decoder.Decode<Credential>(Base64Url.DecodeFromChars(header.AsSpan(Prefix.Length)));
        Refusal.BadSignature.Unless(credential.IsSigned, "the credential's signature is not valid");
        if (known.Count >= Remembered)
        {
            known.Clear();
        }

        return known[header] = credential;
    }
}
