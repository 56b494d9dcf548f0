using System.Threading.RateLimiting;
using Cryptonite.Protocol;
using Cryptonite.Service.Files;
using Cryptonite.Service.Logs;
using Cryptonite.Service.Users;

namespace Cryptonite.Service.Audit;

/// <summary>Writes the access logs: every read before it is allowed, and what was refused.</summary>
internal sealed class AuditManager(
    LogReplicas replicas, Appender appender, Gatekeeper gatekeeper, BlockOutlet outlet) : IDisposable
{
    private const int RefusalsPerMinute = 60;

    // Per user, so that someone who floods a log with refusals hides nobody else's.
    private readonly Lazy<PartitionedRateLimiter<Fingerprint>> refusals = new(() =>
        PartitionedRateLimiter.Create<Fingerprint, Fingerprint>(
            user => RateLimitPartition.GetFixedWindowLimiter(
                user, _ => new() { PermitLimit = RefusalsPerMinute, Window = TimeSpan.FromMinutes(1) })));

    public async Task<ReadGrant> GrantReadAsync(Record record, CancellationToken cancellationToken)
    {
        Refusal.Malformed.Unless(
            record is { Body: ReadRequest, Log.Kind: LogKind.Access }, "that is not a read request");
        (var request, BoxId box, Fingerprint reader) =
            ((ReadRequest)record.Body, record.Log.Box, record.Signer.Fingerprint);
        Role least = request.Purpose == ReadPurpose.Get ? Role.Reader : Role.Auditor;
        await gatekeeper.RequireRoleAsync(box, reader, least, newest: true, cancellationToken);
        var parts = replicas.Read(LogId.Changes(box), state => BlocksOf(state, record, request));
        Stamp stamp = await appender.AppendUncheckedAsync(record);
        return new ReadGrant(stamp, await outlet.IssueAsync(box, reader, parts, cancellationToken));
    }

    /// <summary>
    /// Runs what an enrolled user asked for, and notes a refusal in the box's access log before passing it on.
    /// </summary>
    public async Task<T> NotingRefusalAsync<T>(Record record, Func<Task<T>> attempt)
    {
        try
        {
            return await attempt();
        }
        catch (CryptoniteException refused) when (refused.Refusal is { } reason && IsWorthNoting(reason))
        {
            BoxId box = record.Log.Box;
            using RateLimitLease lease = refusals.Value.AttemptAcquire(record.Signer.Fingerprint);
            await replicas.RefreshAsync(LogId.Changes(box), default);
            if (lease.IsAcquired && replicas.Read(LogId.Changes(box), state => state.Box() is not null))
            {
                var note = new Refused(record.Signer.Fingerprint, record.Body.Kind, record.Id, reason);
                await appender.AppendUncheckedAsync(appender.Sign(LogId.Access(box), note));
            }

            throw;
        }
    }

    public void Dispose()
    {
        if (refusals.IsValueCreated)
        {
            refusals.Value.Dispose();
        }
    }

    // Trouble with storage is not the user's doing, and a stale record is part of an honest retry.
    private static bool IsWorthNoting(Refusal reason) =>
        reason is not (Refusal.Stale or Refusal.Busy or Refusal.Unavailable or Refusal.StorageFull or Refusal.Damaged);

    internal static List<(UploadId Upload, Part Part)> BlocksOf(IStateView state, Record record, ReadRequest request)
    {
        AccessRules.CheckSeen(state, record);
        Dictionary<(UploadId, long), (UploadId, Part)> blocks = [];
        foreach ((Bytes16 file, long number) in request.Versions)
        {
            VersionRow? newest = state.File(file);
            VersionRow? version = newest?.Number == number ? newest : state.Version(file, number);
            Refusal.NotFound.Unless(version is not null && !newest!.IsPurged, "no such file");
            foreach (Part part in version.Content.Parts)
            {
                blocks.TryAdd((version.Content.Upload, part.Block), (version.Content.Upload, part));
            }

            Refusal.TooLarge.Unless(blocks.Count <= Limits.ReadRequestBlocks, "a read request names too many blocks");
        }

        return [.. blocks.Values];
    }
}
