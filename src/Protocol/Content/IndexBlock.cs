namespace Cryptonite.Protocol;

/// <summary>An inner node of a file's hash tree: a block that holds its children's parts, end to end.</summary>
/// <remarks>Its root is <c>BLAKE3(level || block)</c>. Every child is of a lower level.</remarks>
internal static class IndexBlock
{
    public static (Part Part, byte[] Bytes) Build(long number, IReadOnlyList<Part> children)
    {
        var bytes = new byte[children.Count * Part.EncodedLength];
        for (int i = 0; i < children.Count; i++)
        {
            children[i].CopyTo(bytes.AsSpan(i * Part.EncodedLength));
        }

        int level = children.Max(child => child.Level) + 1;
        long length = children.Sum(child => child.Length);
        return (new Part(level, children.Count, number, 0, length, default, Root(level, bytes)), bytes);
    }

    /// <summary>The children, if these are the index block's bytes and they add up to it. Otherwise null.</summary>
    public static Part[]? TryOpen(Part index, ReadOnlySpan<byte> bytes)
    {
        if (index.IsExtent || bytes.Length != index.StoredLength || Root(index.Level, bytes) != index.Root)
        {
            return null;
        }

        var children = new Part[index.Children];
        try
        {
            for (int i = 0; i < children.Length; i++)
            {
                children[i] = Part.Parse(bytes[(i * Part.EncodedLength)..]);
            }
        }
        catch (CryptoniteException)
        {
            return null;
        }

        bool addsUp = children.Sum(child => child.Length) == index.Length;
        return addsUp && children.All(child => child.Level < index.Level) ? children : null;
    }

    private static Hash Root(int level, ReadOnlySpan<byte> bytes) => Hash.OfContent([(byte)level, .. bytes]);
}
