using System.Net.Sockets;
using System.Security.Authentication;

namespace Cryptonite.Http;

/// <summary>Whom a request goes to, as errors name them. The name never holds a URL's signature.</summary>
internal sealed record Peer(string Name, string Hint)
{
    public static Peer Service(Uri root) => new(
        $"the service at {root.AbsoluteUri.TrimEnd('/')}",
        "check that the service is running and that this machine can reach it, then try again");

    public static Peer Storage(Uri url) => new(
        $"the storage at {url.Authority}",
        "downloads come straight from storage; if it is private, the service must run with --no-direct-downloads");

    public UnreachableException Unreachable(string cause, string? hint = null) =>
        new($"cannot reach {Name}: {cause}", hint ?? Hint);

    public IntegrityException Redirected() => new(
        $"{Name} redirected a request, which is never trusted",
        "if the service has moved, give its new address to \"cryptonite repo set-url\"");

    /// <summary>Names the cause of a failed exchange. The handler's words can quote the peer, so they go.</summary>
    public Exception Explain(Exception failure) => failure switch
    {
        HttpRequestException { HttpRequestError: HttpRequestError.NameResolutionError } =>
            Passing(Trouble.Absent, "the host name, or that of its proxy, does not resolve"),
        HttpRequestException { InnerException: SocketException { SocketErrorCode: SocketError.ConnectionRefused } } =>
            Passing(Trouble.Absent, "connection refused"),
        HttpRequestException { HttpRequestError: HttpRequestError.ConnectionError } =>
            Passing(Trouble.Failing, "no connection could be made"),
        HttpRequestException { InnerException: AuthenticationException } => Unreachable(
            "its TLS certificate is not trusted for that name, or it does not speak TLS",
            "for a private certificate authority, set SSL_CERT_FILE to its PEM file or add it to the system's store"),
        HttpRequestException { HttpRequestError: HttpRequestError.ProxyTunnelError } =>
            Unreachable("the proxy did not open a tunnel", "check HTTPS_PROXY and NO_PROXY"),
        HttpRequestException { HttpRequestError: HttpRequestError.InvalidResponse } =>
            Unreachable("its reply is not HTTP", "check the address, its port, and whether it needs https"),
        OperationCanceledException => Passing(Trouble.Failing, "the connection timed out"),
        _ => Passing(Trouble.Failing, "the connection broke before the reply was complete"),
    };

    private PassingFailure Passing(Trouble trouble, string cause) => new(trouble, Unreachable(cause));
}
