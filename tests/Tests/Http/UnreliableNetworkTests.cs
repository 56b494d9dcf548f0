using System.IO.Pipelines;
using System.Net;
using System.Net.Sockets;
using Cryptonite.Http;
using Cryptonite.Protocol;
using Microsoft.AspNetCore.Http;

namespace Cryptonite.Tests.Http;

public sealed class UnreliableNetworkTests : HttpTest
{
    [Fact]
    public async Task A_port_where_nothing_listens_is_named()
    {
        using Socket closed = ClosedPort();
        HttpRepository client = Client(new Uri($"http://{closed.LocalEndPoint}"));

        var failure = await Assert.ThrowsAsync<UnreachableException>(() => client.GetTimeAsync(default));

        Assert.Equal($"cannot reach the service at http://{closed.LocalEndPoint}: connection refused", failure.Message);
    }

    [Fact]
    public async Task A_reply_that_is_cut_off_and_a_failing_proxy_are_both_tried_again()
    {
        int requests = 0;
        byte[] block = Bytes(200_000);
        HttpRepository client = Client(await OtherServerAsync(context =>
        {
            int turn = ++requests;
            context.Response.ContentLength = block.Length;
            return turn == 1 ? ReplyAsync(context, 200, Routes.BytesType, block[..1000])
                : ReplyAsync(context, turn == 2 ? 502 : 200, turn == 2 ? "text/html" : Routes.BytesType, block);
        }));
        var received = new byte[block.Length];

        await client.ReadBlockAsync(Caller, Pass, 0, received, default);

        Assert.Equal(block, received);
        Assert.Equal(3, requests);
    }

    [Fact]
    public async Task A_stalled_connection_times_out_and_says_so()
    {
        Uri address = await OtherServerAsync(context => Task.Delay(Timeout.Infinite, context.RequestAborted));
        HttpRepository client = Client(address, new() { Stall = TimeSpan.FromMilliseconds(200) });

        var failure = await Assert.ThrowsAsync<UnreachableException>(() => client.GetTimeAsync(default));

        Assert.Contains("stalled", failure.Message);
    }

    [Fact]
    public async Task A_slow_reply_may_take_longer_than_the_stall_limit()
    {
        byte[] block = Bytes(40);
        Uri address = await OtherServerAsync(async context =>
        {
            context.Response.ContentType = Routes.BytesType;
            foreach (byte next in block)
            {
                await context.Response.Body.WriteAsync(new[] { next });
                await Task.Delay(100);
            }
        });
        var received = new byte[block.Length];

        await Client(address, new() { Stall = TimeSpan.FromSeconds(3) })
            .ReadBlockAsync(Caller, Pass, 0, received, default);

        Assert.Equal(block, received);
    }

    [Fact]
    public async Task Cancelling_is_not_reported_as_an_unreachable_service()
    {
        using var cancel = new CancellationTokenSource();
        HttpRepository client = Client(await OtherServerAsync(async context =>
        {
            await cancel.CancelAsync();
            await Task.Delay(Timeout.Infinite, context.RequestAborted);
        }));

        await Assert.ThrowsAnyAsync<OperationCanceledException>(() => client.GetTimeAsync(cancel.Token));
    }

    [Theory]
    [InlineData(413, "too large", "client_max_body_size 20m")]
    [InlineData(502, "HTTP 502", "try again")]
    [InlineData(200, "not a Cryptonite reply", "sign-in page")]
    public async Task A_page_from_a_proxy_is_explained(int status, string message, string hint)
    {
        Uri address = await OtherServerAsync(context => ReplyAsync(context, status, "text/html", "<html>"u8.ToArray()));

        var failure = await Assert.ThrowsAnyAsync<CryptoniteException>(
            () => Client(address, Hasty).PutBlockAsync(Caller, Claim, Bytes(Limits.BlockBytes), default));

        Assert.IsNotType<IntegrityException>(failure);
        Assert.Contains(message, failure.Message);
        Assert.Contains(hint, failure.Hint);
    }

    [Theory]
    [InlineData(0)]
    [InlineData(50)]
    [InlineData(Routes.SmallBytes + 1)]
    public async Task A_malformed_or_oversized_reply_is_an_integrity_failure_and_is_not_retried(int length)
    {
        int requests = 0;
        HttpRepository client = Client(await OtherServerAsync(context =>
        {
            requests++;
            return ReplyAsync(context, 200, Routes.CborType, Bytes(length));
        }));

        await Assert.ThrowsAsync<IntegrityException>(() => client.RenewPassAsync(Caller, Pass, default));

        Assert.Equal(1, requests);
    }

    [Fact]
    public async Task A_long_reply_of_unknown_length_is_read_whole()
    {
        var sent = new Appended(Stamp, [new(Bytes(300_000), Bytes(5))]);
        Uri address = await OtherServerAsync(context => ReplyAsync(context, 200, Routes.CborType, sent.Encode()));

        Appended received = await Client(address).AppendAsync(Caller, new(new(Bytes(9), Bytes(64)), 0), default);

        Assert.Equal(sent.Encode(), received.Encode());
    }

    [Theory]
    [InlineData(99)]
    [InlineData(101)]
    public async Task A_block_of_the_wrong_length_is_damage(int length)
    {
        Uri address = await OtherServerAsync(context => ReplyAsync(context, 200, Routes.BytesType, Bytes(length)));

        await Assert.ThrowsAsync<IntegrityException>(
            () => Client(address).ReadBlockAsync(Caller, Pass, 0, new byte[100], default));
    }

    [Fact]
    public async Task The_words_of_a_refusal_are_cut_to_one_inert_line()
    {
        byte[] refusal =
            new Encoder().Array(3).Int(8).Text("\u001b[2J\n\u202e" + new string('x', 5000)).Null().ToArray();
        Uri address = await OtherServerAsync(context => ReplyAsync(context, 403, Routes.CborType, refusal));

        var failure = await Assert.ThrowsAsync<AccessDeniedException>(() => Client(address).GetTimeAsync(default));

        Assert.Equal("\ufffd[2J\ufffd\ufffd" + new string('x', 494), failure.Message);
    }

    [Theory]
    [InlineData(false)]
    [InlineData(true)]
    public async Task A_redirect_fails_and_no_credential_follows_it(bool clientFollows)
    {
        List<string> credentials = [];
        Uri target = await OtherServerAsync(context =>
        {
            credentials.Add(context.Request.Headers.Authorization.ToString());
            return ReplyAsync(context, 200, Routes.CborType, Pass.Encode());
        });
        Uri address = await OtherServerAsync(context =>
        {
            context.Response.Redirect(target.AbsoluteUri, permanent: false, preserveMethod: true);
            return Task.CompletedTask;
        });
        HttpRepository client = Own(new HttpRepository(address, clientFollows ? Plain : null));

        var failure = await Assert.ThrowsAsync<IntegrityException>(() => client.RenewPassAsync(Caller, Pass, default));

        Assert.Contains("redirected", failure.Message);
        Assert.Equal(clientFollows ? [""] : [], credentials);
    }

    [Fact]
    public async Task A_block_is_left_alone_once_the_call_returns_even_if_the_reply_came_early()
    {
        var handler = new EarlyRefuser();
        using var http = new HttpClient(handler);
        HttpRepository client = Own(new HttpRepository(new Uri("http://127.0.0.1"), http));

        await Assert.ThrowsAsync<CryptoniteException>(
            () => client.PutBlockAsync(Caller, Claim, Bytes(900_000), default));

        await Assert.ThrowsAnyAsync<OperationCanceledException>(
            () => handler.Sending!.WaitAsync(TimeSpan.FromSeconds(30)));
    }

    [Theory]
    [InlineData("ftp://127.0.0.1")]
    [InlineData("http://me:secret@127.0.0.1")]
    [InlineData("http://127.0.0.1/?secret")]
    public void An_address_that_is_not_a_plain_web_address_is_refused_without_being_repeated(string address) =>
        Assert.DoesNotContain(
            "secret", Assert.Throws<InvalidInputException>(() => new HttpRepository(new Uri(address))).Message);

    /// <summary>Answers while the body is still going into a pipe that nobody reads, as HTTP/2 allows.</summary>
    private sealed class EarlyRefuser : HttpMessageHandler
    {
        public Task? Sending { get; private set; }

        protected override Task<HttpResponseMessage> SendAsync(HttpRequestMessage request, CancellationToken token)
        {
            Sending = request.Content!.CopyToAsync(new Pipe().Writer.AsStream(), CancellationToken.None);
            return Task.FromResult(new HttpResponseMessage(HttpStatusCode.RequestEntityTooLarge));
        }
    }
}
