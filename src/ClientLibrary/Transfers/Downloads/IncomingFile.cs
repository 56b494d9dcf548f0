using Cryptonite.LocalFiles;

namespace Cryptonite.Transfers.Downloads;

/// <summary>A range of a version on its way down, and where its verified bytes go.</summary>
internal abstract class IncomingFile(DFile file, long offset, long? length) : IDisposable
{
    /// <summary>One for each piece on its way, and one until the planner has found them all.</summary>
    private int holds = 1;
    private Exception? failure;

    public DFile File => file;

    public long Offset { get; } = Math.Min(offset, file.Size);

    public long Length { get; } = Math.Min(length ?? long.MaxValue, file.Size - Math.Min(offset, file.Size));

    public Exception? Failure => failure;

    public virtual void Fail(Exception reason) => Interlocked.CompareExchange(
        ref failure, reason is IntegrityException damage ? new IntegrityException($"{file} is damaged: {damage.Message}", damage.Hint, damage) : reason, null);

    public void Hold() => Interlocked.Increment(ref holds);

    /// <returns>Whether nothing more is on its way.</returns>
    public bool Release() => Interlocked.Decrement(ref holds) == 0;

    /// <summary>Takes verified plaintext, at a position counted from the start of the range.</summary>
    public abstract ValueTask WriteAsync(long position, ReadOnlyMemory<byte> plaintext, CancellationToken cancellationToken);

    /// <summary>Called once every byte has been written.</summary>
    public abstract void Complete();

    public abstract void Dispose();
}

/// <summary>Goes to a file on disk, from several threads at once. The name appears only when the file is whole.</summary>
internal sealed class IncomingToDisk(DFile file, long offset, long? length, DestinationTree tree, string relativePath, bool replace)
    : IncomingFile(file, offset, length)
{
    private readonly Lock opening = new();
    private PendingFile? pending;

    /// <summary>Runs just before the file takes its name, and may throw to prevent that.</summary>
    public Action? BeforeNaming { get; init; }

    public override ValueTask WriteAsync(long position, ReadOnlyMemory<byte> plaintext, CancellationToken cancellationToken)
    {
        Open().Write(position, plaintext.Span);
        return ValueTask.CompletedTask;
    }

    public override void Complete()
    {
        BeforeNaming?.Invoke();
        Open().Complete();
    }

    public override void Dispose() => pending?.Dispose();

    // Opened late, so that only the files in flight hold a descriptor.
    private PendingFile Open()
    {
        lock (opening)
        {
            return pending ??= tree.BeginFile(relativePath, Length, File.Modified!.Value, File.Metadata!.Mode, replace);
        }
    }
}

/// <summary>Goes to a stream, so each piece waits for those before it. Nothing is written after a failure.</summary>
internal sealed class IncomingToStream(DFile file, long offset, long? length, Stream destination) : IncomingFile(file, offset, length)
{
    private readonly Lock turn = new();
    private TaskCompletionSource advanced = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private long written;

    public override async ValueTask WriteAsync(long position, ReadOnlyMemory<byte> plaintext, CancellationToken cancellationToken)
    {
        while (NextAdvance(position) is { } wait)
        {
            await wait.WaitAsync(cancellationToken);
        }

        if (Failure is null)
        {
            await destination.WriteAsync(plaintext, cancellationToken);
            Advance(plaintext.Length);
        }
    }

    public override void Fail(Exception reason)
    {
        base.Fail(reason);
        Advance(0);
    }

    public override void Complete()
    {
    }

    public override void Dispose()
    {
    }

    private Task? NextAdvance(long position)
    {
        lock (turn)
        {
            return position == written || Failure is not null ? null : advanced.Task;
        }
    }

    private void Advance(int count)
    {
        lock (turn)
        {
            written += count;
            advanced.SetResult();
            advanced = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
        }
    }
}
