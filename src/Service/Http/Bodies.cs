using Cryptonite.Protocol;
using Microsoft.AspNetCore.Connections;
using Microsoft.AspNetCore.Http;

namespace Cryptonite.Service.Http;

/// <summary>Moves bodies between a connection and memory.</summary>
internal static class Bodies
{
    // Kestrel copies whatever it is given before it sends any of it.
    private const int ChunkBytes = 256 * 1024;

    /// <summary>The length of the request's body, checked before any of it is read.</summary>
    public static int BodyLength(this HttpContext context, int maxBytes) => context.Request.ContentLength switch
    {
        null => throw Refusal.Malformed.Because("the request has no Content-Length"),
        long length when length > maxBytes =>
            throw Refusal.TooLarge.Because($"the request is longer than its limit of {maxBytes} bytes"),
        long length => (int)length,
    };

    public static async Task ReadBodyAsync(this HttpContext context, Memory<byte> destination)
    {
        try
        {
            await context.Request.Body.ReadExactlyAsync(destination, context.RequestAborted);
        }
        catch (IOException)
        {
            // The sender has gone or stalled, so nobody is there to read a refusal.
            throw new ConnectionAbortedException();
        }
    }

    public static Task ReplyAsync<T>(this HttpContext context, Body<T> body, T value) =>
        context.ReplyAsync(Routes.CborType, body.Encode(value));

    public static async Task ReplyAsync(this HttpContext context, string mediaType, ReadOnlyMemory<byte> bytes)
    {
        HttpResponse response = context.Response;
        (response.ContentType, response.ContentLength) = (mediaType, bytes.Length);
        response.Headers.CacheControl = "no-store";
        for (int sent = 0; sent < bytes.Length; sent += ChunkBytes)
        {
            await response.BodyWriter.WriteAsync(
                bytes.Slice(sent, Math.Min(ChunkBytes, bytes.Length - sent)), context.RequestAborted);
        }
    }
}
