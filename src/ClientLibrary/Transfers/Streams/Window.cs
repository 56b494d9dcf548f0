using Cryptonite.Transfers.Downloads;

namespace Cryptonite.Transfers.Streams;

/// <summary>Whole segments of one extent, fetched and verified in the background for a read stream.</summary>
internal sealed class Window(DFile file, long offset, long length, BlockBuffer buffer)
    : IncomingFile(file, offset, length)
{
    private readonly CancellationTokenSource unwanted = new();

    public BlockBuffer Buffer => buffer;

    public long End => Offset + Length;

    /// <summary>Ends once there is either <see cref="Plaintext"/> or a failure, and never throws.</summary>
    public Task Loaded { get; private set; } = Task.CompletedTask;

    public ReadOnlyMemory<byte> Plaintext { get; private set; }

    public void Start(ReadAccess access, LocatedExtent extent) => Loaded = Task.Run(() => LoadAsync(access, extent));

    public Task CancelAsync() => unwanted.CancelAsync();

    public override ValueTask WriteAsync(
        long position, ReadOnlyMemory<byte> plaintext, CancellationToken cancellationToken)
    {
        Plaintext = plaintext;
        return ValueTask.CompletedTask;
    }

    public override void Complete()
    {
    }

    public override void Dispose() => unwanted.Dispose();

    private async Task LoadAsync(ReadAccess access, LocatedExtent extent)
    {
        var piece = new Piece(this, extent);
        var fetch = new Fetch(access, piece) { Buffer = buffer };
        try
        {
            await fetch.RunAsync(unwanted.Token);
            IntegrityException? damage = await fetch.Arrival;
            await WriteAsync(0, damage is null ? piece.Open(fetch.Bytes, fetch.Origin) : throw damage, default);
        }
        catch (Exception failure)
        {
            Fail(failure);
        }
    }
}
