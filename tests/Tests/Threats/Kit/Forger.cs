using Cryptonite.Protocol;
using Cryptonite.Service;
using Cryptonite.Service.Files;
using Cryptonite.Service.Logs;
using Cryptonite.Service.Storage;
using Cryptonite.Tests.Support;

namespace Cryptonite.Tests.Threats;

/// <summary>Copies of blocks, by upload and number.</summary>
internal sealed class BlockCopies : Dictionary<(UploadId Upload, long Number), byte[]>;

/// <summary>What a dishonest operator has: the service's key, and all of its storage.</summary>
internal sealed class Forger(World world, Stores stores) : IAsyncDisposable
{
    private readonly ServiceKey key =
        ServiceKey.Parse(File.ReadAllText(Path.Join(world.DataFolder, DataFolder.KeyFileName)));

    public SigningKey Key => key.Signing;

    public async Task<History> HistoryAsync(LogId log)
    {
        IEnumerable<Line> lines =
            from stored in await EntriesAsync(log.Name)
            let entry = stored.Unverified().Split()
            select new Line(entry.Record, stored.Sealed, entry.Stamp.Time);
        return new History(world.Alice.Session.Binding.Repository, log, Key, [.. lines]);
    }

    public async Task<BlockCopies> BlocksAsync()
    {
        BlockCopies copies = [];
        foreach ((string name, byte[] bytes) in await ObjectsAsync())
        {
            if (BlockNames.TryParse(name) is { } block)
            {
                copies[(block.Upload, block.Number)] = bytes;
            }
        }

        return copies;
    }

    /// <summary>Everything in the block store, wraps included, by name.</summary>
    public async Task<Dictionary<string, byte[]>> ObjectsAsync()
    {
        Dictionary<string, byte[]> objects = [];
        await foreach (StoredBlock block in stores.Blocks.ListAsync(string.Empty, default))
        {
            await stores.Blocks.ReadAsync(block.Name, 0, objects[block.Name] = new byte[block.Length], default);
        }

        return objects;
    }

    /// <summary>A line for each block and each entry outside the access logs, to compare before and after.</summary>
    public async Task<List<string>> InventoryAsync()
    {
        List<string> lines = [.. (await ObjectsAsync()).Select(block => $"{block.Key} {Hash.OfContent(block.Value)}")];
        foreach (string log in await stores.Logs.ListAsync(default).ToListAsync())
        {
            lines.AddRange(
                from entry in await EntriesAsync(log)
                where LogId.TryParse(log)?.Kind != LogKind.Access
                select $"{log} {entry.Position} {Hash.OfContent([.. entry.Bytes.Span, .. entry.Sealed.Span])}");
        }

        return [.. lines.Order(StringComparer.Ordinal)];
    }

    public async Task<List<Refused>> RefusalsAsync(BoxId box) =>
        [.. (await HistoryAsync(LogId.Access(box))).Lines.Select(line => line.Record.Verify().Body).OfType<Refused>()];

    /// <summary>Shows a user this history from now on, and grants reads without the honest service, which would
    /// object to the forgery.</summary>
    public async Task ShowAsync(Party user, History history, BlockCopies? blocks = null)
    {
        user.Service.OnPage = (cursor, page) => cursor.Log == history.Log ? history.Page(cursor.After) : page;
        Serve(user, blocks ?? await BlocksAsync());
    }

    /// <summary>Grants a user every read, and answers from these blocks.</summary>
    public void Serve(Party user, BlockCopies blocks)
    {
        user.Service.OnBlock = pass => blocks.GetValueOrDefault((pass.Upload, pass.Number), []);
        user.Service.OnReadRequest = signed =>
        {
            Protocol.Record request = signed.Verify();
            return new ReadGrant(
                Entry.Countersign(request, default, default, DateTimeOffset.UtcNow, Key).Stamp,
                [.. blocks.Keys.Select(
                    block => new BlockPass(request.Log.Box, block.Upload, block.Number, false, default))]);
        };
    }

    public ValueTask DisposeAsync()
    {
        key.Dispose();
        return stores.DisposeAsync();
    }

    private Task<IReadOnlyList<StoredEntry>> EntriesAsync(string log) =>
        stores.Logs.ReadAsync(log, 1, Limits.PageEntries, Limits.PageBytes, default);
}
