using System.Net;
using System.Net.Sockets;

namespace Cryptonite.Benchmarks.Harness;

/// <summary>Puts a <see cref="Link"/> in front of a server on loopback.</summary>
internal sealed class DelayingProxy : IAsyncDisposable
{
    private const int OpeningBytes = 4096;

    private readonly TcpListener listener = new(IPAddress.Loopback, 0);
    private readonly CancellationTokenSource stopping = new();
    private readonly Uri server;
    private readonly Link link;
    private readonly Func<ReadOnlySpan<byte>, bool>? isDistant;
    private readonly Task accepting;

    /// <param name="isDistant">Picks, by their first bytes, the connections to delay. Null picks all.</param>
    public DelayingProxy(Uri server, Link link, Func<ReadOnlySpan<byte>, bool>? isDistant = null)
    {
        (this.server, this.link, this.isDistant) = (server, link, isDistant);
        listener.Start();
        Address = Loopback.AddressOf(listener);
        accepting = AcceptAsync();
    }

    public Uri Address { get; }

    public async ValueTask DisposeAsync()
    {
        await stopping.CancelAsync();
        await accepting.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        listener.Dispose();
        stopping.Dispose();
    }

    private async Task AcceptAsync()
    {
        while (true)
        {
            _ = RelayAsync(await listener.AcceptSocketAsync(stopping.Token), stopping.Token);
        }
    }

    // A failure on either side closes both, which is how the other side learns of it.
    private async Task RelayAsync(Socket accepted, CancellationToken cancellationToken)
    {
        using Socket near = accepted;
        using var far = new Socket(SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
        near.NoDelay = true;
        Task handshake = Task.Delay(link.RoundTrip, cancellationToken);
        await far.ConnectAsync(IPAddress.Loopback, server.Port, cancellationToken);
        Link path = link with { RoundTrip = TimeSpan.Zero };
        if (await IsDistantAsync(near, cancellationToken))
        {
            path = link;
            await handshake;
        }

        Task[] directions =
        [
            DelayLine.CarryAsync(near, far, path, cancellationToken),
            DelayLine.CarryAsync(far, near, path, cancellationToken),
        ];
        await await Task.WhenAny(directions);
        await Task.WhenAll(directions);
    }

    private async Task<bool> IsDistantAsync(Socket client, CancellationToken cancellationToken)
    {
        if (isDistant is null)
        {
            return true;
        }

        byte[] opening = new byte[OpeningBytes];
        int length = await client.ReceiveAsync(opening, SocketFlags.Peek, cancellationToken);
        return isDistant(opening.AsSpan(0, length));
    }
}
