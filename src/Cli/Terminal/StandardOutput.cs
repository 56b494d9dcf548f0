using System.Runtime.InteropServices;

namespace Cryptonite.Cli.Terminal;

/// <summary>Whoever was reading standard output has stopped, as <c>head</c> does.</summary>
internal sealed class OutputClosedException : Exception;

/// <summary>Standard output that notices a closed pipe. The console's own stream ignores one, so a download would run
/// to its end for nobody.</summary>
internal sealed partial class StandardOutput : OneWayStream
{
    private const int Descriptor = 1;
    private const int BrokenPipe = 32;

    public override bool CanWrite => true;

    public override void Write(byte[] buffer, int offset, int count) => Write(buffer.AsSpan(offset, count));

    public override void Write(ReadOnlySpan<byte> buffer)
    {
        while (!buffer.IsEmpty && !OperatingSystem.IsWindows())
        {
            nint written = Write(Descriptor, buffer, buffer.Length);
            if (written < 0 && Marshal.GetLastPInvokeError() == BrokenPipe)
            {
                throw new OutputClosedException();
            }

            if (written < 0)
            {
                break;
            }

            buffer = buffer[(int)written..];
        }

        if (!buffer.IsEmpty)
        {
            WriteThroughConsole(buffer);
        }
    }

    public override ValueTask WriteAsync(ReadOnlyMemory<byte> buffer, CancellationToken cancellationToken = default)
    {
        cancellationToken.ThrowIfCancellationRequested();
        Write(buffer.Span);
        return default;
    }

    // The console's stream waits for a non-blocking pipe, and puts every other error into words.
    private static void WriteThroughConsole(ReadOnlySpan<byte> buffer)
    {
        try
        {
            using Stream console = Console.OpenStandardOutput();
            console.Write(buffer);
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            throw new IOException($"cannot write to standard output: {failure.Message}", failure);
        }
    }

    [LibraryImport("libc", EntryPoint = "write", SetLastError = true)]
    private static partial nint Write(int descriptor, ReadOnlySpan<byte> bytes, nint count);
}
