using Cryptonite.Protocol;

namespace Cryptonite.Tests.Http;

/// <summary>Answers every request with whatever a test says, so that only the transport is tested.</summary>
internal sealed class ScriptedRepository(Func<object, Task<object>> answer) : Repository
{
    public ScriptedRepository(Func<object, object> answer)
        : this(request => Task.FromResult(answer(request)))
    {
    }

    public override ValueTask DisposeAsync() => ValueTask.CompletedTask;

    internal override Task<DateTimeOffset> GetTimeAsync(CancellationToken cancellationToken) =>
        AskAsync<DateTimeOffset>("time");

    internal override Task<IReadOnlyList<LogPage>> ReadLogsAsync(
        Credential credential, IReadOnlyList<LogCursor> cursors, CancellationToken cancellationToken) =>
        AskAsync<IReadOnlyList<LogPage>>(cursors);

    internal override Task<Appended> AppendAsync(
        Credential credential, Submission submission, CancellationToken cancellationToken) =>
        AskAsync<Appended>(submission);

    internal override Task<ReadOnlyMemory<byte>> ReadWrapAsync(
        Credential credential, WrapRequest request, CancellationToken cancellationToken) =>
        AskAsync<ReadOnlyMemory<byte>>(request);

    internal override Task<IReadOnlyList<Bytes16>> PutBlockAsync(
        Credential credential, SignedClaim claim, ReadOnlyMemory<byte> block, CancellationToken cancellationToken) =>
        AskAsync<IReadOnlyList<Bytes16>>((claim, block));

    internal override Task<ReadGrant> RequestReadAsync(
        Credential credential, SignedRecord request, CancellationToken cancellationToken) =>
        AskAsync<ReadGrant>(request);

    internal override Task<IndexReply> ReadIndexAsync(
        Credential credential, IndexRequest request, CancellationToken cancellationToken) =>
        AskAsync<IndexReply>(request);

    internal override async Task ReadBlockAsync(
        Credential credential,
        BlockPass pass,
        int offset,
        Memory<byte> destination,
        CancellationToken cancellationToken) =>
        (await AskAsync<byte[]>(pass)).AsMemory(offset, destination.Length).CopyTo(destination);

    internal override Task<BlockPass> RenewPassAsync(
        Credential credential, BlockPass pass, CancellationToken cancellationToken) => AskAsync<BlockPass>(pass);

    private async Task<T> AskAsync<T>(object request) => (T)await answer(request);
}
