using System.Net;
using System.Net.Sockets;

namespace Cryptonite.Benchmarks.Harness;

internal static class Loopback
{
    /// <summary>An address that nothing listens on, for a server that is about to start.</summary>
    public static Uri FreeAddress()
    {
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        return AddressOf(listener);
    }

    public static Uri AddressOf(TcpListener listener) => new($"http://{listener.LocalEndpoint}");
}
