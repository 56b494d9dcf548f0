namespace Cryptonite.Service.Storage.Local;

/// <summary>Runs work that waits for a disk on a thread of its own, so the thread pool stays free for requests.
/// Starting a thread costs far less than a flush.</summary>
internal static class BlockingWork
{
    public static Task<T> Start<T>(Func<T> work) => Task.Factory.StartNew(
        work,
        CancellationToken.None,
        TaskCreationOptions.LongRunning | TaskCreationOptions.RunContinuationsAsynchronously,
        TaskScheduler.Default);
}
