using System.Net;

namespace Cryptonite.Http;

/// <summary>A request body that is sent straight from its caller's buffers.</summary>
internal sealed class BorrowedContent : HttpContent
{
    // Each write counts as progress, so this and the stall limit set the slowest link that works: 3 KiB a second.
    private const int ChunkBytes = 64 * 1024;

    private readonly ReadOnlyMemory<byte> head;
    private readonly ReadOnlyMemory<byte> block;
    private readonly Watchdog watchdog;
    private readonly Lock gate = new();
    private Task sending = Task.CompletedTask;
    private bool returned;

    public BorrowedContent(ReadOnlyMemory<byte> head, ReadOnlyMemory<byte> block, string mediaType, Watchdog watchdog)
    {
        (this.head, this.block, this.watchdog) = (head, block, watchdog);
        Headers.ContentType = new(mediaType);
    }

    /// <summary>Ends the loan. A handler may still be sending when an early reply or a cancellation arrives.</summary>
    public async Task ReturnAsync()
    {
        lock (gate)
        {
            returned = true;
        }

        if (!sending.IsCompleted)
        {
            await watchdog.CancelAsync();
            await sending.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        }
    }

    protected override bool TryComputeLength(out long length)
    {
        length = head.Length + block.Length;
        return true;
    }

    protected override Task SerializeToStreamAsync(Stream stream, TransportContext? context)
    {
        lock (gate)
        {
            ObjectDisposedException.ThrowIf(returned, this);
            return sending = SendAsync(stream, sending);
        }
    }

    private async Task SendAsync(Stream stream, Task earlier)
    {
        await earlier.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        await WriteAsync(stream, head);
        await WriteAsync(stream, block);
    }

    private async Task WriteAsync(Stream stream, ReadOnlyMemory<byte> bytes)
    {
        for (int sent = 0; sent < bytes.Length; sent += ChunkBytes)
        {
            await stream.WriteAsync(bytes.Slice(sent, Math.Min(ChunkBytes, bytes.Length - sent)), watchdog.Token);
            watchdog.NoteProgress();
        }
    }
}
