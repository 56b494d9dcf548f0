using System.Buffers;
using System.Diagnostics;
using System.Net.Sockets;
using System.Threading.Channels;

namespace Cryptonite.Benchmarks.Harness;

/// <summary>One direction of a connection over a <see cref="Link"/>. Bytes arrive half a round trip after they were
/// sent, and take up the window until their acknowledgement has travelled the other half.</summary>
internal sealed class DelayLine
{
    private const int PacketBytes = 256 << 10;

    private readonly Channel<(byte[] Buffer, int Length, long Sent)> inFlight =
        Channel.CreateUnbounded<(byte[], int, long)>(new() { SingleReader = true, SingleWriter = true });

    private readonly Channel<(int Length, long Sent)> acknowledgements =
        Channel.CreateUnbounded<(int, long)>(new() { SingleReader = true, SingleWriter = true });

    private readonly Link link;

    private DelayLine(Link link) => this.link = link;

    public static async Task CarryAsync(Socket from, Socket to, Link link, CancellationToken cancellationToken)
    {
        var line = new DelayLine(link);
        Task sending = line.SendAsync(from, cancellationToken);
        await line.DeliverAsync(to, cancellationToken);
        await sending;
    }

    private static async Task WaitAsync(long since, TimeSpan delay, CancellationToken cancellationToken)
    {
        TimeSpan left = delay - Stopwatch.GetElapsedTime(since);
        if (left > TimeSpan.Zero)
        {
            await Task.Delay(left, cancellationToken);
        }
    }

    private async Task SendAsync(Socket from, CancellationToken cancellationToken)
    {
        try
        {
            for (int window = link.WindowBytes, length = -1; length != 0; window -= length)
            {
                if (window == 0)
                {
                    (window, long sent) = await acknowledgements.Reader.ReadAsync(cancellationToken);
                    await WaitAsync(sent, link.RoundTrip, cancellationToken);
                }

                byte[] buffer = ArrayPool<byte>.Shared.Rent(Math.Min(window, PacketBytes));
                length = await from.ReceiveAsync(buffer.AsMemory(0, Math.Min(window, PacketBytes)), cancellationToken);
                inFlight.Writer.TryWrite((buffer, length, Stopwatch.GetTimestamp()));
            }
        }
        finally
        {
            inFlight.Writer.Complete();
        }
    }

    private async Task DeliverAsync(Socket to, CancellationToken cancellationToken)
    {
        await foreach ((byte[] buffer, int length, long sent) in inFlight.Reader.ReadAllAsync(cancellationToken))
        {
            await WaitAsync(sent, link.RoundTrip / 2, cancellationToken);
            await to.SendAsync(buffer.AsMemory(0, length), cancellationToken);
            ArrayPool<byte>.Shared.Return(buffer);
            acknowledgements.Writer.TryWrite((length, sent));
        }

        to.Shutdown(SocketShutdown.Send);
    }
}
