using System.Threading.Channels;

namespace Cryptonite.History;

/// <summary>Joins one writer to one reader. A write ends once it has been read, so the stream holds no
/// plaintext.</summary>
internal sealed class Handoff : Stream
{
    private readonly Channel<Offer> offers = Channel.CreateBounded<Offer>(1);
    private Offer? current;
    private int taken;

    public override bool CanRead => true;

    public override bool CanSeek => false;

    public override bool CanWrite => true;

    public override long Length => throw new NotSupportedException();

    public override long Position
    {
        get => throw new NotSupportedException();
        set => throw new NotSupportedException();
    }

    /// <summary>Ends the stream for its reader.</summary>
    public void End() => offers.Writer.TryComplete();

    public override async ValueTask WriteAsync(
        ReadOnlyMemory<byte> buffer, CancellationToken cancellationToken = default)
    {
        if (!buffer.IsEmpty)
        {
            var offer = new Offer(buffer, new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously));
            await offers.Writer.WriteAsync(offer, cancellationToken);
            await offer.Read.Task.WaitAsync(cancellationToken);
        }
    }

    public override async ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken cancellationToken = default)
    {
        if (current is null
            && !(await offers.Reader.WaitToReadAsync(cancellationToken) && offers.Reader.TryRead(out current)))
        {
            return 0;
        }

        int count = Math.Min(buffer.Length, current.Bytes.Length - taken);
        current.Bytes.Slice(taken, count).CopyTo(buffer);
        if ((taken += count) == current.Bytes.Length)
        {
            current.Read.SetResult();
            (current, taken) = (null, 0);
        }

        return count;
    }

    public override void Flush()
    {
    }

    public override int Read(byte[] buffer, int offset, int count) => throw new NotSupportedException();

    public override void Write(byte[] buffer, int offset, int count) => throw new NotSupportedException();

    public override long Seek(long offset, SeekOrigin origin) => throw new NotSupportedException();

    public override void SetLength(long value) => throw new NotSupportedException();

    private sealed record Offer(ReadOnlyMemory<byte> Bytes, TaskCompletionSource Read);
}
