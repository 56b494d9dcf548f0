using System.Buffers.Binary;
using System.Globalization;
using System.Text;

namespace Cryptonite.Protocol;

/// <summary>A block on its way to the service.</summary>
/// <remarks>Layout: the claim's length (4, big-endian), the signed claim in CBOR, the block. The block stays outside
/// the CBOR so that it is sent from the buffer in which it was sealed.</remarks>
internal static class BlockFrame
{
    public const int MaxLength = sizeof(int) + SignedClaim.MaxLength + Limits.BlockBytes;

    /// <summary>What goes before the block.</summary>
    public static byte[] Head(SignedClaim claim)
    {
        byte[] head = [0, 0, 0, 0, .. claim.Encode()];
        BinaryPrimitives.WriteInt32BigEndian(head, head.Length - sizeof(int));
        return head;
    }

    public static (SignedClaim Claim, ReadOnlyMemory<byte> Block) Split(ReadOnlyMemory<byte> frame)
    {
        Refusal.Malformed.Unless(
            BinaryPrimitives.TryReadInt32BigEndian(frame.Span, out int length)
                && length is >= 0 and <= SignedClaim.MaxLength && length <= frame.Length - sizeof(int),
            "a block's claim has an impossible length");
        ReadOnlyMemory<byte> block = frame[(sizeof(int) + length)..];
        Refusal.TooLarge.Unless(block.Length <= Limits.BlockBytes, "a block is longer than its limit");
        return (Decoder.Decode<SignedClaim>(frame.Slice(sizeof(int), length)), block);
    }
}

internal sealed record BlockRange(BlockPass Pass, int Offset, int Length) : IEncodable<BlockRange>
{
    public static BlockRange Read(Decoder input)
    {
        BlockPass pass = BlockPass.Read(input.Array(3));
        int offset = input.Int32(max: Limits.BlockBytes);
        return new BlockRange(pass, offset, input.Int32(max: Limits.BlockBytes - offset));
    }

    public void Write(Encoder output) => output.Array(3).Value(Pass).Int(Offset).Int(Length);
}

/// <summary>The body of every reply that is not a success.</summary>
internal sealed record RefusalReply(Refusal Refusal, string Message, string? Hint) : IEncodable<RefusalReply>
{
    private const int TextLength = 500;

    public static RefusalReply Read(Decoder input) => new(
        (Refusal)input.Array(3).Int32(),
        OneLine(input.Text(Routes.SmallBytes)),
        input.Null() ? null : OneLine(input.Text(Routes.SmallBytes)));

    public void Write(Encoder output) =>
        output.Array(3).Int((int)Refusal).Text(OneLine(Message)).Text(Hint is null ? null : OneLine(Hint));

    // The service is not trusted, and its words end up on a terminal.
    private static string OneLine(string text) => string.Concat(text.EnumerateRunes().Take(TextLength).Select(
        static rune => Rune.GetUnicodeCategory(rune) is UnicodeCategory.Control or UnicodeCategory.Format
            or UnicodeCategory.LineSeparator or UnicodeCategory.ParagraphSeparator
            ? Rune.ReplacementChar
            : rune));
}

internal static class ServiceAddress
{
    /// <summary>The address in the form that routes are appended to: with one slash at its end.</summary>
    public static Uri Root(Uri address) =>
        address is { IsAbsoluteUri: true, Scheme: "http" or "https", UserInfo: "", Query: "", Fragment: "" }
        && address.AbsoluteUri.Length < Invitation.AddressLength
            ? new Uri(address.AbsoluteUri.TrimEnd('/') + "/")
            : throw new InvalidInputException(
                "a service's address is an http or https URL with no user, query or fragment",
                "write it like https://files.example.org/cryptonite");
}
