using System.Buffers.Binary;

namespace Cryptonite.Protocol;

/// <summary>How an extent is stored, and how its ciphertext is checked without a key.</summary>
/// <remarks>
/// <code>
/// extent = ciphertext (as long as the plaintext) || table
/// table  = for each 64 KiB segment: BLAKE3(its ciphertext) (32) || its GCM tag (16)
/// root   = BLAKE3(0x00 || plaintext length (4, big-endian) || salt (16) || table)
/// </code>
/// Tags sit in the table so that an extent is read, sealed, opened and written in place, as one run of bytes.
/// </remarks>
internal static class ExtentLayout
{
    public const int TagBytes = 16;
    public const int RowBytes = Hash.Length + TagBytes;

    public static int Segments(int length) => (length + Limits.SegmentBytes - 1) / Limits.SegmentBytes;

    public static int TableLength(int length) => Segments(length) * RowBytes;

    public static int StoredLength(int length) => length + TableLength(length);

    /// <summary>Where segment <paramref name="index"/> lies in a run of <paramref name="length"/> bytes.</summary>
    public static Range Segment(int index, int length) =>
        (index * Limits.SegmentBytes)..Math.Min(length, (index + 1) * Limits.SegmentBytes);

    public static Range HashOf(int segment) => (segment * RowBytes)..((segment * RowBytes) + Hash.Length);

    public static Range TagOf(int segment) => ((segment * RowBytes) + Hash.Length)..((segment + 1) * RowBytes);

    public static Hash Root(int length, Bytes16 salt, ReadOnlySpan<byte> table)
    {
        Span<byte> node = stackalloc byte[21 + table.Length];
        node[0] = 0;
        BinaryPrimitives.WriteInt32BigEndian(node[1..], length);
        salt.Span.CopyTo(node[5..]);
        table.CopyTo(node[21..]);
        return Hash.OfContent(node);
    }

    /// <summary>
    /// Whether a table, and a run of whole segments from <paramref name="first"/> on, are the extent's own.
    /// </summary>
    public static bool Matches(Part extent, ReadOnlySpan<byte> table, int first, ReadOnlySpan<byte> segments)
    {
        if (Root((int)extent.Length, extent.Salt, table) != extent.Root)
        {
            return false;
        }

        for (int i = 0; i < Segments(segments.Length); i++)
        {
            if (Hash.OfContent(segments[Segment(i, segments.Length)]) != new Hash(table[HashOf(first + i)]))
            {
                return false;
            }
        }

        return true;
    }

    /// <summary>Whether these are exactly the extent's stored bytes.</summary>
    public static bool Matches(Part extent, ReadOnlySpan<byte> stored) =>
        stored.Length == extent.StoredLength
        && Matches(extent, stored[(int)extent.Length..], 0, stored[..(int)extent.Length]);
}
