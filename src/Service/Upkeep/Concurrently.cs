namespace Cryptonite.Service.Upkeep;

/// <summary>Bounded parallel loops. Each waits for all that it started, then throws the first failure.</summary>
internal static class Concurrently
{
    public static Task ForEachAsync<T>(
        IEnumerable<T> items, int width, Func<T, Task> work, CancellationToken cancellationToken) =>
        ForEachAsync(items.ToAsyncEnumerable(), width, work, cancellationToken);

    public static Task ForEachAsync<T>(
        IAsyncEnumerable<T> items, int width, Func<T, Task> work, CancellationToken cancellationToken) =>
        Parallel.ForEachAsync(
            items,
            new ParallelOptions { MaxDegreeOfParallelism = width, CancellationToken = cancellationToken },
            (item, _) => new ValueTask(work(item)));
}
