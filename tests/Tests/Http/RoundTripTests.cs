using Cryptonite.Http;
using Cryptonite.Protocol;

namespace Cryptonite.Tests.Http;

public sealed class RoundTripTests : HttpTest
{
    public static TheoryData<int> LastingRefusals =>
        [.. Enum.GetValues<Refusal>().Except([Refusal.Busy]).Select(refusal => (int)refusal)];

    [Theory]
    [InlineData(1)]
    [InlineData(65_536)]
    [InlineData(1_048_577)]
    [InlineData(Limits.BlockBytes)]
    public async Task A_block_goes_up_and_comes_back_exactly(int length)
    {
        byte[] stored = [];
        HttpRepository client = Client(await ServeAsync(request =>
        {
            if (request is not (SignedClaim claim, ReadOnlyMemory<byte> block))
            {
                return stored;
            }

            stored = block.ToArray();
            return claim.ChildTickets;
        }));

        Assert.Equal(Claim.ChildTickets, await client.PutBlockAsync(Caller, Claim, Bytes(length), default));
        var tail = new byte[length - (length / 3)];
        await client.ReadBlockAsync(Caller, Pass, length / 3, tail, default);

        Assert.True(stored.AsSpan().SequenceEqual(Bytes(length)));
        Assert.True(tail.AsSpan().SequenceEqual(stored.AsSpan(length / 3)));
    }

    [Fact]
    public async Task Every_message_arrives_as_it_was_sent()
    {
        var now = DateTimeOffset.FromUnixTimeMilliseconds(1_800_000_000_123);
        HttpRepository client = Client(await ServeAsync(request => request switch
        {
            LogCursor[] cursors => cursors.Select(cursor => new LogPage(cursor.After == 2, null, [])).ToArray(),
            Submission submission => new Appended(Stamp, [new(submission.Record.Bytes, submission.Wraps[^9..])]),
            WrapRequest wrap => (ReadOnlyMemory<byte>)Bytes(wrap.Place.Index),
            SignedRecord record => new ReadGrant(Stamp, [Pass with { Number = record.Bytes.Length }]),
            IndexRequest index => new IndexReply(Bytes(index.Index.StoredLength), [index.Pass]),
            BlockPass pass => pass with { Url = "fresh" },
            _ => now,
        }));
        var signed = new SignedRecord(Bytes(Limits.RecordBytes), Bytes(64));
        var largest = new Submission(signed, 0) { Wraps = Bytes(Limits.BoxMembers * WrapTree.WrapLength) };

        Assert.Equal(now, await client.GetTimeAsync(default));
        var pages = await client.ReadLogsAsync(Caller, [new(LogId.Directory, 1), new(LogId.Directory, 2)], default);
        Assert.Equal([false, true], pages.Select(page => page.Denied));
        Appended appended = await client.AppendAsync(Caller, largest, default);
        Assert.Equal(new Appended(Stamp, [new(signed.Bytes, largest.Wraps[^9..])]).Encode(), appended.Encode());
        Assert.Equal(Bytes(5), await client.ReadWrapAsync(Caller, new(default, new(new(default, 9), 5)), default));
        Assert.Equal(Limits.RecordBytes, (await client.RequestReadAsync(Caller, signed, default)).Passes[0].Number);
        var part = new Part(1, 2, 7, 0, 100, default, default);
        Assert.Equal([Pass], (await client.ReadIndexAsync(Caller, new(Pass, part), default)).Passes);
        Assert.Equal(Pass with { Url = "fresh" }, await client.RenewPassAsync(Caller, Pass, default));
    }

    [Theory]
    [MemberData(nameof(LastingRefusals))]
    public async Task A_refusal_comes_back_as_the_same_exception_after_one_request(int number)
    {
        int requests = 0;
        CryptoniteException sent = ((Refusal)number).Because("the cause", "the next step");
        Uri address = await ServeAsync(_ =>
        {
            requests++;
            throw sent;
        });
        HttpRepository client = Client(address, sent is UnreachableException ? Hasty : null);

        var received = await Assert.ThrowsAnyAsync<CryptoniteException>(
            () => client.RenewPassAsync(Caller, Pass, default));

        Assert.Equal(
            (sent.GetType(), sent.Refusal, sent.Message, sent.Hint, 1),
            (received.GetType(), received.Refusal, received.Message, received.Hint, requests));
    }

    [Theory]
    [InlineData("/team/files")]
    [InlineData("/team/files/")]
    [InlineData("/")]
    public async Task A_path_prefix_works_whether_or_not_a_proxy_strips_it(string path)
    {
        Uri address = await ServeAsync(request => request, AnyPort with { PathPrefix = "team/files/" });

        Assert.Equal("/team/files", address.AbsolutePath);
        Assert.Equal(Pass, await Client(new Uri(address, path)).RenewPassAsync(Caller, Pass, default));
    }

    [Fact]
    public async Task A_wrong_path_is_not_mistaken_for_a_missing_file()
    {
        HttpRepository client = Client(new Uri(await ServeAsync(request => request), "/elsewhere"));

        var failure = await Assert.ThrowsAsync<UnreachableException>(() => client.GetTimeAsync(default));

        Assert.Contains("check the address", failure.Hint);
    }

    [Fact]
    public async Task An_upload_outlasts_a_service_that_is_unavailable_and_then_busy()
    {
        var troubles = new Queue<Refusal>([Refusal.Unavailable, Refusal.Busy]);
        HttpRepository client = Client(await ServeAsync(
            _ => troubles.TryDequeue(out Refusal trouble) ? throw trouble.Because("not now") : Claim.ChildTickets));

        Assert.Equal(Claim.ChildTickets, await client.PutBlockAsync(Caller, Claim, Bytes(300_000), default));
        Assert.Empty(troubles);
    }
}
