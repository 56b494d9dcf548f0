using Cryptonite.Protocol;
using Cryptonite.Tests.Storage;

namespace Cryptonite.Tests.Upkeep;

/// <summary>Gives each test a founded repository with one box.</summary>
public abstract class SiteTest(BackEnd backEnd) : IAsyncLifetime
{
    internal static TimeSpan Week => TimeSpan.FromDays(7);

    internal Site Site { get; private set; } = null!;

    internal RawOwner Alice { get; private set; } = null!;

    /// <summary>The nonce of an upload that the test can add to.</summary>
    internal Bytes16 Upload { get; } = Bytes16.Random();

    public async ValueTask InitializeAsync()
    {
        Site = await Site.CreateAsync(backEnd);
        Alice = await RawOwner.FoundAsync(await Site.OpenAsync());
    }

    public async ValueTask DisposeAsync()
    {
        await Site.DisposeAsync();
        GC.SuppressFinalize(this);
    }

    internal static Task AssertRefusedAsync(Refusal expected, Func<Task> action) =>
        StorageTest.AssertRefusedAsync(expected, action);

    /// <summary>Alice, talking to another instance.</summary>
    internal async Task<RawOwner> ElsewhereAsync(Interceptor? interceptor = null) =>
        Alice with { Service = await Site.OpenAsync(interceptor ?? new()) };

    /// <summary>Stores two extents in blocks of their own, and an index block over them.</summary>
    internal async Task<RawPart> PutTreeAsync(Bytes16 upload, long first) => await Alice.PutIndexAsync(
        first + 2, [.. await Alice.PutAsync(upload, first, 3000), .. await Alice.PutAsync(upload, first + 1, 3000)]);
}
