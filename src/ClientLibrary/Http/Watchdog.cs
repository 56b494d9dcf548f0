using System.Diagnostics;

namespace Cryptonite.Http;

/// <summary>Cancels an attempt on which nothing moves. A slow transfer may take as long as it needs.</summary>
internal sealed class Watchdog : IDisposable
{
    private readonly CancellationTokenSource source;
    private readonly TimeSpan limit;

    public Watchdog(TimeSpan limit, CancellationToken cancellationToken)
    {
        this.limit = limit;
        source = CancellationTokenSource.CreateLinkedTokenSource(cancellationToken);
        Token = source.Token;
        NoteProgress();
    }

    public CancellationToken Token { get; }

    /// <summary>A <see cref="Stopwatch"/> timestamp.</summary>
    public long LastProgress { get; private set; }

    public void NoteProgress()
    {
        LastProgress = Stopwatch.GetTimestamp();
        source.CancelAfter(limit);
    }

    public Task CancelAsync() => source.CancelAsync();

    public void Dispose() => source.Dispose();
}
