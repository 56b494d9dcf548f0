using System.Buffers;
using System.Collections.Concurrent;

namespace Cryptonite.Service.Http;

/// <summary>Pinned buffers of one size. The shared pool would round a block up to 8 MiB.</summary>
/// <param name="keep">How many idle buffers are kept. Any more are left to the collector.</param>
internal sealed class BufferPool(int bufferBytes, int keep) : MemoryPool<byte>
{
    private readonly ConcurrentQueue<Buffer> idle = new();
    private int idleCount;

    public override int MaxBufferSize => bufferBytes;

    public override IMemoryOwner<byte> Rent(int minBufferSize = -1)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan(minBufferSize, bufferBytes);
        if (!idle.TryDequeue(out Buffer? buffer))
        {
            return new Buffer(this, GC.AllocateUninitializedArray<byte>(bufferBytes, pinned: true));
        }

        Interlocked.Decrement(ref idleCount);
        return buffer;
    }

    protected override void Dispose(bool disposing) => idle.Clear();

    private void Return(Buffer buffer)
    {
        if (Volatile.Read(ref idleCount) < keep)
        {
            Interlocked.Increment(ref idleCount);
            idle.Enqueue(buffer);
        }
    }

    private sealed class Buffer(BufferPool pool, byte[] bytes) : IMemoryOwner<byte>
    {
        public Memory<byte> Memory { get; } =
            System.Runtime.InteropServices.MemoryMarshal.CreateFromPinnedArray(bytes, 0, bytes.Length);

        public void Dispose() => pool.Return(this);
    }
}
