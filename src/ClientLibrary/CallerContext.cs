using System.Runtime.CompilerServices;

namespace Cryptonite;

/// <summary>Every public call starts by leaving the caller's synchronization context, if there is one. No await below
/// then needs that context, and no database or disk work runs on a user interface's thread.</summary>
internal readonly struct CallerContext : INotifyCompletion
{
    public bool IsCompleted => SynchronizationContext.Current is null && TaskScheduler.Current == TaskScheduler.Default;

    /// <summary>Awaiting this moves to the thread pool, and costs nothing where there is no context.</summary>
    public static CallerContext Leave() => default;

    /// <summary>Each step of a listing is a call of its own.</summary>
    public static async IAsyncEnumerable<T> Leave<T>(
        IAsyncEnumerable<T> items, [EnumeratorCancellation] CancellationToken cancellationToken = default)
    {
        await Leave();
        await foreach (T item in items.WithCancellation(cancellationToken).ConfigureAwait(false))
        {
            yield return item;
            await Leave();
        }
    }

    public CallerContext GetAwaiter() => this;

    public void OnCompleted(Action continuation) =>
        ThreadPool.QueueUserWorkItem(static resume => resume(), continuation, preferLocal: false);

    public void GetResult()
    {
    }
}
