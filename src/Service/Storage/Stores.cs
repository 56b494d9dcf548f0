namespace Cryptonite.Service.Storage;

/// <summary>Everything a repository keeps.</summary>
internal sealed record Stores(ILogStore Logs, IBlockStore Blocks) : IAsyncDisposable
{
    public async ValueTask DisposeAsync()
    {
        await using (Blocks)
        {
            await Logs.DisposeAsync();
        }
    }
}
