namespace Cryptonite.Transfers;

/// <summary>How wide each stage of a transfer runs. Memory is bounded by <paramref name="Buffers"/> alone.</summary>
/// <param name="Workers">Blocks being sealed or opened at once.</param>
/// <param name="Connections">Blocks being sent or fetched at once.</param>
/// <param name="Buffers">Blocks in memory at once, 4 MiB each. With one, no stage overlaps another.</param>
internal sealed record PipelineSettings(int Workers, int Connections, int Buffers)
{
    /// <summary>A smaller file gets no journal: starting it again costs no more than the blocks in flight do.</summary>
    public long ResumeBytes { get; init; } = 4 * Protocol.Limits.ExtentBytes;

    public static PipelineSettings For(bool embedded)
    {
        int workers = Math.Min(Environment.ProcessorCount, 8);

        // An embedded store has no latency to hide, and few buffers stay in the processor's cache.
        int connections = embedded ? Math.Max(workers, 4) : 12;
        return new PipelineSettings(workers, connections, Math.Min(workers + connections, 16));
    }
}
