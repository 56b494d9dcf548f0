using Cryptonite.Protocol;
using Cryptonite.Service.Storage;

namespace Cryptonite.Service.Upkeep.Copying;

internal enum CopyStage
{
    None = 0,
    Incomplete = 1,
    Complete = 2,
}

/// <summary>How far a copy into this storage has come. It is the length of a log of its own, whose entries hold the
/// repository's fingerprint, so every instance sees it whatever its data folder.</summary>
internal static class CopyMark
{
    private const string Log = "copy";

    public static async Task<CopyStage> ReadAsync(ILogStore logs, CancellationToken cancellationToken) =>
        (CopyStage)((await logs.ReadLastAsync(Log, cancellationToken))?.Position ?? 0);

    /// <returns>False if another repository has reached that stage here.</returns>
    public static Task<bool> TrySetAsync(
        ILogStore logs, CopyStage stage, Hash repository, CancellationToken cancellationToken) =>
        logs.TryAppendAsync(Log, [new StoredEntry((long)stage, repository.Span.ToArray(), default)], cancellationToken);
}
