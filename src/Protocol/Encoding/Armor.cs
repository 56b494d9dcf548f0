using System.Buffers;
using System.Buffers.Text;
using System.Security.Cryptography;
using System.Text;

namespace Cryptonite.Protocol;

/// <summary>
/// Bytes as one token that people can paste: <c>cryptonite-LABEL-base64url(payload | checksum)</c>. The checksum is
/// the first 6 bytes of SHA-256 over the prefix and the payload. A label is a lower-case word.
/// </summary>
internal static class Armor
{
    public const int MaxPayloadLength = 16 * 1024 * 1024;

    /// <summary>Leaves room for the largest token to double in size through wrapping and quoting.</summary>
    public const int MaxTextLength = 3 * MaxPayloadLength;

    private const int ChecksumLength = 6;
    private const string Brand = "cryptonite-";

    /// <summary>Quotation marks, a BOM, and the invisible hints that mail programs put into long words.</summary>
    private static readonly SearchValues<char> Decoration =
        SearchValues.Create("<>\"'`\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb\ufeff\u200b\u00ad");

    public static string Encode(string label, ReadOnlySpan<byte> payload)
    {
        if (payload.Length > MaxPayloadLength)
        {
            throw TooLarge(label);
        }

        byte[] body = [.. payload, .. Checksum(label, payload)];
        string token = Prefix(label) + Base64Url.EncodeToString(body);
        CryptographicOperations.ZeroMemory(body);
        return token;
    }

    /// <summary>Tokens hold secrets, so no error repeats the text.</summary>
    public static byte[] Decode(string label, string text)
    {
        if (text.Length > MaxTextLength)
        {
            throw TooLarge(label);
        }

        string token = Undecorate(text);
        byte[] payload = Read(label, token) ?? throw Explain(label, token);
        return payload.Length <= MaxPayloadLength ? payload : throw TooLarge(label);
    }

    private static string Undecorate(string text)
    {
        var token = new StringBuilder(text.Length);
        foreach (char character in text)
        {
            if (!char.IsWhiteSpace(character) && !Decoration.Contains(character))
            {
                token.Append(character);
            }
        }

        return token.ToString();
    }

    private static byte[]? Read(string label, string token)
    {
        string prefix = Prefix(label);
        if (!token.StartsWith(prefix, StringComparison.OrdinalIgnoreCase))
        {
            return null;
        }

        byte[] body = new byte[Base64Url.GetMaxDecodedLength(token.Length)];
        OperationStatus status = Base64Url.DecodeFromChars(token.AsSpan(prefix.Length), body, out _, out int length);
        if (status != OperationStatus.Done || length < ChecksumLength)
        {
            return null;
        }

        byte[] payload = body[..(length - ChecksumLength)];
        bool intact = body.AsSpan(payload.Length, ChecksumLength).SequenceEqual(Checksum(label, payload));
        CryptographicOperations.ZeroMemory(body);
        return intact ? payload : null;
    }

    private static InvalidInputException Explain(string label, string token)
    {
        string hint = $"copy all of it, from \"{Prefix(label)}\" to its end, and nothing else";
        if (!token.StartsWith(Brand, StringComparison.OrdinalIgnoreCase))
        {
            return new($"the text is no {label}: it does not start with \"{Prefix(label)}\"", hint);
        }

        return token.Split('-', 3) is [_, string other, _] && Read(other, token) is not null
            ? new($"the text is another kind of token, not the {label} that is needed here", hint)
            : new($"the {label} is mistyped or cut short: its checksum does not match", hint);
    }

    private static byte[] Checksum(string label, ReadOnlySpan<byte> payload)
    {
        using var hash = IncrementalHash.CreateHash(HashAlgorithmName.SHA256);
        hash.AppendData(Encoding.UTF8.GetBytes(Prefix(label)));
        hash.AppendData(payload);
        return hash.GetHashAndReset()[..ChecksumLength];
    }

    private static string Prefix(string label) => $"{Brand}{label}-";

    private static InvalidInputException TooLarge(string label) =>
        new($"the {label} is larger than the limit of {MaxPayloadLength >> 20} MiB");
}
