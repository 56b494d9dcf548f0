using System.Runtime.CompilerServices;

namespace Cryptonite;

/// <summary>Every public call starts here, and leaves the caller's synchronization context if there is one. No await
/// below then needs that context, and no database or disk work runs on a user interface's thread.</summary>
internal static class CallerContext
{
    private static bool IsAbsent =>
        SynchronizationContext.Current is null && TaskScheduler.Current == TaskScheduler.Default;

    public static Task<T> Leave<T>(Func<Task<T>> call) => IsAbsent ? call() : Task.Run(call);

    public static Task Leave(Func<Task> call) => IsAbsent ? call() : Task.Run(call);

    /// <summary>Each step of a listing is a call of its own.</summary>
    public static async IAsyncEnumerable<T> Leave<T>(
        IAsyncEnumerable<T> items, [EnumeratorCancellation] CancellationToken cancellationToken = default)
    {
        IAsyncEnumerator<T> cursor = items.GetAsyncEnumerator(cancellationToken);
        Func<Task<bool>> step = () => cursor.MoveNextAsync().AsTask();
        try
        {
            while (await Leave(step).ConfigureAwait(false))
            {
                yield return cursor.Current;
            }
        }
        finally
        {
            await Leave(() => cursor.DisposeAsync().AsTask()).ConfigureAwait(false);
        }
    }
}
