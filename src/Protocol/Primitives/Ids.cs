namespace Cryptonite.Protocol;

/// <summary>The hash of all of an identity's public keys.</summary>
internal readonly record struct Fingerprint(Hash Hash) : IComparable<Fingerprint>
{
    public int CompareTo(Fingerprint other) => Hash.CompareTo(other.Hash);

    public override string ToString() => Hash.ToString();
}

/// <summary>The id of a box's first record.</summary>
internal readonly record struct BoxId(Hash Hash)
{
    public static BoxId? TryParse(ReadOnlySpan<char> text) => Hash.TryParse(text) is { } hash ? new BoxId(hash) : null;

    public override string ToString() => Hash.ToString();
}

/// <summary>A file's id. It contains its box's, so that the id alone finds the file.</summary>
internal readonly record struct FileId(BoxId Box, Bytes16 InBox)
{
    private const int BoxDigits = Hash.Length * 2;

    public static FileId? TryParse(ReadOnlySpan<char> text)
    {
        Span<byte> inBox = stackalloc byte[Bytes16.Length];
        return text.Length > BoxDigits && BoxId.TryParse(text[..BoxDigits]) is { } box
            && Hex.TryDecode(text[BoxDigits..], inBox)
            ? new FileId(box, new Bytes16(inBox))
            : null;
    }

    public override string ToString() => $"{Box}{InBox}";
}

/// <summary>Names the blocks of one transfer.</summary>
internal readonly record struct UploadId(Bytes16 Value)
{
    /// <summary>Derived from the writer, so that nobody can occupy the block names of someone else's upload.</summary>
    public static UploadId Of(Fingerprint writer, Bytes16 nonce) =>
        new(new Bytes16(Hash.Of(Labels.Upload, [.. writer.Hash.Span, .. nonce.Span]).Span));

    public override string ToString() => Value.ToString();
}
