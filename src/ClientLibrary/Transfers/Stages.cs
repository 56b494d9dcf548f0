using System.Runtime.ExceptionServices;
using System.Threading.Channels;

namespace Cryptonite.Transfers;

/// <summary>Runs a pipeline's stages side by side. The first failure stops the rest, and is the one reported.</summary>
internal sealed class Stages(CancellationToken cancellationToken) : IDisposable
{
    private readonly CancellationTokenSource stop = CancellationTokenSource.CreateLinkedTokenSource(cancellationToken);
    private readonly List<Task> running = [];
    private ExceptionDispatchInfo? firstFailure;

    public static Channel<T> Channel<T>(int capacity) => System.Threading.Channels.Channel.CreateBounded<T>(capacity);

    /// <summary>
    /// Starts a stage. <paramref name="then"/> runs if it succeeds, to tell the next stage that no more is coming.
    /// </summary>
    public void Start(Func<CancellationToken, Task> stage, Action? then = null) => running.Add(Task.Run(async () =>
    {
        if (await GuardAsync(stage))
        {
            then?.Invoke();
        }
    }));

    /// <summary>Starts <paramref name="width"/> workers that share a channel's items.</summary>
    public void Start<T>(
        int width, ChannelReader<T> input, Func<T, CancellationToken, ValueTask> handle, Action? then = null)
    {
        int working = width;
        async Task WorkAsync(CancellationToken token)
        {
            await foreach (T item in input.ReadAllAsync(token))
            {
                token.ThrowIfCancellationRequested();
                await handle(item, token);
            }
        }

        for (int i = 0; i < width; i++)
        {
            Start(WorkAsync, () => (Interlocked.Decrement(ref working) == 0 ? then : null)?.Invoke());
        }
    }

    /// <summary>Returns or throws only once every stage has stopped.</summary>
    public async Task CompleteAsync()
    {
        await Task.WhenAll(running);
        firstFailure?.Throw();
    }

    public void Dispose() => stop.Dispose();

    private async Task<bool> GuardAsync(Func<CancellationToken, Task> stage)
    {
        try
        {
            await stage(stop.Token);
            return true;
        }
        catch (Exception failure)
        {
            Interlocked.CompareExchange(ref firstFailure, ExceptionDispatchInfo.Capture(failure), null);
            await stop.CancelAsync();
            return false;
        }
    }
}
