using System.Buffers;

namespace Cryptonite.Transfers.Streams;

/// <summary>The shared array pool, except that no plaintext goes back into it.</summary>
internal sealed class WipingPool : MemoryPool<byte>
{
    public static WipingPool Instance { get; } = new();

    public override int MaxBufferSize => Array.MaxLength;

    public override IMemoryOwner<byte> Rent(int minBufferSize = -1) =>
        new Lease(ArrayPool<byte>.Shared.Rent(Math.Max(minBufferSize, 1)));

    protected override void Dispose(bool disposing)
    {
    }

    private sealed class Lease(byte[] bytes) : IMemoryOwner<byte>
    {
        public Memory<byte> Memory => bytes;

        public void Dispose() => ArrayPool<byte>.Shared.Return(bytes, clearArray: true);
    }
}
