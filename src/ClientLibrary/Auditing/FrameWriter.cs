using System.Buffers.Binary;

namespace Cryptonite.Auditing;

/// <summary>Writes the line <c>cryptonite-LABEL</c>, then frames: a big-endian 32-bit length and that many
/// bytes.</summary>
internal sealed class FrameWriter
{
    private readonly Stream stream;

    private FrameWriter(Stream stream) => this.stream = stream;

    public static byte[] FirstLine(string label) => System.Text.Encoding.ASCII.GetBytes($"cryptonite-{label}\n");

    public static FrameWriter Start(Stream stream, string label)
    {
        stream.Write(FirstLine(label));
        return new FrameWriter(stream);
    }

    public void Write(ReadOnlySpan<byte> frame)
    {
        Span<byte> length = stackalloc byte[sizeof(uint)];
        BinaryPrimitives.WriteUInt32BigEndian(length, (uint)frame.Length);
        stream.Write(length);
        stream.Write(frame);
    }
}
