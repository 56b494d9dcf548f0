namespace Cryptonite.Cli.Terminal;

/// <summary>Standard input, with reads that Ctrl-C can abandon while the other end is silent.</summary>
internal sealed class StandardInput : OneWayStream
{
    private static int opened;

    // A second reader would find it drained, and could store an empty file in place of the real one.
    private readonly Stream console = Interlocked.Increment(ref opened) == 1
        ? Console.OpenStandardInput()
        : throw new InvalidInputException("standard input can serve only one purpose", "use a file for the other");

    public override bool CanRead => true;

    public override int Read(byte[] buffer, int offset, int count) => console.Read(buffer, offset, count);

    public override async ValueTask<int> ReadAsync(
        Memory<byte> buffer, CancellationToken cancellationToken = default) =>
        await Task.Run(() => console.Read(buffer.Span), cancellationToken).WaitAsync(cancellationToken);

    protected override void Dispose(bool disposing)
    {
        console.Dispose();
        base.Dispose(disposing);
    }
}
