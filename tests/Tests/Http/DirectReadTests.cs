using System.Net.Sockets;
using Cryptonite.Http;
using Cryptonite.Protocol;
using Microsoft.AspNetCore.Http;

namespace Cryptonite.Tests.Http;

public sealed class DirectReadTests : HttpTest
{
    private static readonly byte[] Block = Bytes(1000);

    private readonly List<string> storageRequests = [];
    private int renewals;

    [Fact]
    public async Task A_range_comes_straight_from_storage_with_no_credential()
    {
        Uri storage = await StorageAsync();
        HttpRepository client = Client(await ServeAsync(_ => throw Refusal.Denied.Because("the service was asked")));

        Assert.Equal(Block[10..30], await ReadAsync(client, $"{storage}206?sig=secret"));
        Assert.Equal(["/206 bytes=10-29 "], storageRequests);
    }

    [Theory]
    [InlineData(403)]
    [InlineData(404)]
    public async Task A_url_that_has_expired_or_moved_is_renewed_once(int status)
    {
        Uri storage = await StorageAsync();
        HttpRepository client = await RenewingToAsync($"{storage}206");

        Assert.Equal(Block[10..30], await ReadAsync(client, $"{storage}{status}"));
        Assert.Equal(Block[10..30], await ReadAsync(client, $"{storage}{status}"));

        Assert.Equal((1, 3), (renewals, storageRequests.Count));
    }

    [Fact]
    public async Task A_renewed_pass_with_no_url_is_read_through_the_service()
    {
        Uri storage = await StorageAsync();
        HttpRepository client = Client(await ServeAsync(pass => renewals++ == 0 ? pass : Block));

        Assert.Equal(Block[10..30], await ReadAsync(client, $"{storage}403"));
    }

    [Theory]
    [InlineData(404)]
    [InlineData(416)]
    public async Task A_block_that_stays_missing_or_is_short_is_damage(int status)
    {
        string url = $"{await StorageAsync()}{status}?sig=secret";
        HttpRepository client = await RenewingToAsync(url);

        var failure = await Assert.ThrowsAsync<IntegrityException>(() => ReadAsync(client, url));

        Assert.DoesNotContain("secret", failure.ToString());
    }

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public async Task Private_storage_is_explained_with_the_setting_to_change(bool answers)
    {
        using Socket closed = ClosedPort();
        string url = (answers ? $"{await StorageAsync()}" : $"http://{closed.LocalEndPoint}/") + "403?sig=secret";
        HttpRepository client = await RenewingToAsync(url);

        var failure = await Assert.ThrowsAsync<UnreachableException>(() => ReadAsync(client, url));

        Assert.Contains("--no-direct-downloads", failure.Hint);
        Assert.DoesNotContain("secret", failure.ToString());
    }

    [Theory]
    [InlineData("https://service.invalid", "http://127.0.0.1/block")]
    [InlineData("http://127.0.0.1", "http://storage.invalid/block")]
    [InlineData("http://127.0.0.1", "file:///block")]
    [InlineData("http://127.0.0.1", "block")]
    public async Task A_url_that_is_not_https_is_never_requested(string service, string url) =>
        await Assert.ThrowsAsync<IntegrityException>(() => new DirectReads(new Uri(service)).TryReadAsync(
            Pass with { Url = url },
            _ => throw new InvalidOperationException("it was requested"),
            () => throw new InvalidOperationException("it was renewed")));

    private static async Task<byte[]> ReadAsync(HttpRepository client, string url)
    {
        var range = new byte[20];
        await client.ReadBlockAsync(Caller, Pass with { Url = url }, 10, range, default);
        return range;
    }

    private async Task<HttpRepository> RenewingToAsync(string url) => Client(await ServeAsync(_ =>
    {
        renewals++;
        return Pass with { Url = url };
    }));

    /// <summary>Answers with the status that the path names.</summary>
    private Task<Uri> StorageAsync() => OtherServerAsync(context =>
    {
        HttpRequest request = context.Request;
        storageRequests.Add($"{request.Path} {request.Headers.Range} {request.Headers.Authorization}");
        var range = request.GetTypedHeaders().Range!.Ranges.Single();
        int status = int.Parse(request.Path.Value.AsSpan(1), provider: null);
        return ReplyAsync(context, status, Routes.BytesType, Block[(int)range.From!..((int)range.To! + 1)]);
    });
}
