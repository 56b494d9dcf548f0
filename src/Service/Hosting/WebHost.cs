using System.Buffers;
using Cryptonite.Protocol;
using Cryptonite.Service.Http;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Connections;
using Microsoft.AspNetCore.Hosting;
using Microsoft.AspNetCore.Server.Kestrel.Core;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;
using Microsoft.Extensions.Logging.Console;

namespace Cryptonite.Service.Hosting;

/// <summary>Kestrel, set up for blocks.</summary>
internal static class WebHost
{
    private const int SocketBufferBytes = 64 * 1024;
    private const int IdleSocketBuffers = 1024;

    // Every upload that waits for room holds this much, and 50 clients have several hundred waiting.
    private const int ReadAheadBytes = 128 * 1024;
    private const int WriteBehindBytes = 512 * 1024;
    private const int Connections = 4096;

    private static readonly TimeSpan ShutdownGrace = TimeSpan.FromSeconds(20);
    private static readonly MinDataRate SlowestPeer = new(bytesPerSecond: 2048, gracePeriod: TimeSpan.FromSeconds(20));

    public static WebApplication Build(Listener listener, ServerOptions options)
    {
        // The other builders read settings files and variables, which could add a listener that nobody checked.
        WebApplicationBuilder builder =
            WebApplication.CreateEmptyBuilder(new() { ContentRootPath = AppContext.BaseDirectory });
        builder.WebHost.UseKestrelCore().ConfigureKestrel(kestrel => Configure(kestrel, listener)).UseSockets(sockets =>
            (sockets.MaxReadBufferSize, sockets.MaxWriteBufferSize) = (ReadAheadBytes, WriteBehindBytes));
        builder.Services.AddSingleton<IMemoryPoolFactory<byte>>(new SocketBuffers())
            .AddSingleton<IHostLifetime>(new CallersLifetime())
            .Configure<HostOptions>(host => host.ShutdownTimeout = ShutdownGrace);
        Configure(builder.Logging, options);
        return builder.Build();
    }

    private static void Configure(KestrelServerOptions kestrel, Listener listener)
    {
        kestrel.AddServerHeader = false;
        kestrel.Limits.MaxRequestBodySize = Limits.MessageBytes;
        kestrel.Limits.MaxConcurrentConnections = Connections;
        kestrel.Limits.MinRequestBodyDataRate = SlowestPeer;
        kestrel.Limits.MinResponseDataRate = SlowestPeer;
        listener.Configure(kestrel);
    }

    private static void Configure(ILoggingBuilder logging, ServerOptions options)
    {
        // The framework's own request lines quote URLs, and a failure to start is reported by its exception.
        logging.SetMinimumLevel(options.LogLevel)
            .AddFilter("Microsoft", options.LogLevel > LogLevel.Warning ? options.LogLevel : LogLevel.Warning)
            .AddFilter("Microsoft.AspNetCore.Hosting", LogLevel.None)
            .AddFilter("Microsoft.Extensions.Hosting", LogLevel.None);
        if (options.LogSink is { } sink)
        {
            logging.AddProvider(sink);
            return;
        }

        logging.AddJsonConsole(json => (json.UseUtcTimestamp, json.TimestampFormat) = (true, "O")).AddConsole(console =>
        {
            console.LogToStandardErrorThreshold = LogLevel.Trace;

            // A reader that has stopped must not stop the service.
            console.QueueFullMode = ConsoleLoggerQueueFullMode.DropWrite;
        });
    }

    // Kestrel's own buffers are 4 KiB, which costs a thousand system calls for each block.
    private sealed class SocketBuffers : IMemoryPoolFactory<byte>
    {
        // Kestrel asks for a pool per core. One for all keeps the idle memory the same on any machine.
        private readonly Lazy<BufferPool> pool = new(() => new BufferPool(SocketBufferBytes, IdleSocketBuffers));

        public MemoryPool<byte> Create(MemoryPoolOptions? options = null) => pool.Value;
    }

    // Signals belong to the program that starts the server.
    private sealed class CallersLifetime : IHostLifetime
    {
        public Task WaitForStartAsync(CancellationToken cancellationToken) => Task.CompletedTask;

        public Task StopAsync(CancellationToken cancellationToken) => Task.CompletedTask;
    }
}
