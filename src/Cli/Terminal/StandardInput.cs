namespace Cryptonite.Cli.Terminal;

/// <summary>Standard input, with reads that Ctrl-C can abandon while the other end is silent.</summary>
internal sealed class StandardInput : OneWayStream
{
    private readonly Stream console = Console.OpenStandardInput();

    public override bool CanRead => true;

    public override int Read(byte[] buffer, int offset, int count) => console.Read(buffer, offset, count);

    public override async ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken cancellationToken = default) =>
        await Task.Run(() => console.Read(buffer.Span), cancellationToken).WaitAsync(cancellationToken);

    protected override void Dispose(bool disposing)
    {
        console.Dispose();
        base.Dispose(disposing);
    }
}
