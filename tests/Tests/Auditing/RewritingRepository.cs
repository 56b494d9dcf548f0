using Cryptonite.Protocol;

namespace Cryptonite.Tests.Auditing;

/// <summary>An honest repository whose pages of logs are changed on their way out.</summary>
internal sealed class RewritingRepository(Repository honest, Func<LogCursor, LogPage, LogPage> rewrite) : Repository
{
    public override ValueTask DisposeAsync() => honest.DisposeAsync();

    internal override async Task<IReadOnlyList<LogPage>> ReadLogsAsync(
        Credential credential, IReadOnlyList<LogCursor> cursors, CancellationToken token) =>
        [.. cursors.Zip(await honest.ReadLogsAsync(credential, cursors, token), rewrite)];

    internal override Task<DateTimeOffset> GetTimeAsync(CancellationToken token) => honest.GetTimeAsync(token);

    internal override Task<Appended> AppendAsync(Credential credential, Submission sent, CancellationToken token) =>
        honest.AppendAsync(credential, sent, token);

    internal override Task<ReadOnlyMemory<byte>> ReadWrapAsync(
        Credential credential, WrapRequest request, CancellationToken token) =>
        honest.ReadWrapAsync(credential, request, token);

    internal override Task<IReadOnlyList<Bytes16>> PutBlockAsync(
        Credential credential, SignedClaim claim, ReadOnlyMemory<byte> block, CancellationToken token) =>
        honest.PutBlockAsync(credential, claim, block, token);

    internal override Task<ReadGrant> RequestReadAsync(
        Credential credential, SignedRecord request, CancellationToken token) =>
        honest.RequestReadAsync(credential, request, token);

    internal override Task<IndexReply> ReadIndexAsync(
        Credential credential, IndexRequest request, CancellationToken token) =>
        honest.ReadIndexAsync(credential, request, token);

    internal override Task ReadBlockAsync(
        Credential credential, BlockPass pass, int offset, Memory<byte> destination, CancellationToken token) =>
        honest.ReadBlockAsync(credential, pass, offset, destination, token);

    internal override Task<BlockPass> RenewPassAsync(Credential credential, BlockPass pass, CancellationToken token) =>
        honest.RenewPassAsync(credential, pass, token);
}
