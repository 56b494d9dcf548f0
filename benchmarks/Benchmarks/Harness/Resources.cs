namespace Cryptonite.Benchmarks.Harness;

/// <summary>The servers and proxies that a measurement has started. Disposal stops them, newest first.</summary>
internal sealed class Resources : IAsyncDisposable
{
    private readonly Stack<IAsyncDisposable> owned = [];

    public T Own<T>(T resource)
        where T : IAsyncDisposable
    {
        owned.Push(resource);
        return resource;
    }

    public async ValueTask DisposeAsync()
    {
        while (owned.TryPop(out IAsyncDisposable? resource))
        {
            await resource.DisposeAsync();
        }
    }
}
