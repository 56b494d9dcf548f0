using Cryptonite.Protocol;
using Cryptonite.Service.Storage;

namespace Cryptonite.Service.Logs;

/// <summary>Serves logs to those who may replay them.</summary>
internal sealed class LogReader(ILogStore store, LogReplicas replicas)
{
    private const int ParallelLogs = 16;

    /// <summary>The directory must be caught up, as it is after authentication.</summary>
    public async Task<IReadOnlyList<LogPage>> ReadAsync(
        Fingerprint caller, IReadOnlyList<LogCursor> cursors, CancellationToken cancellationToken)
    {
        Refusal.TooLarge.Unless(cursors.Count <= Limits.CursorsPerRequest, "too many logs in one request");
        var heads = new LogPage[cursors.Count];
        var options =
            new ParallelOptions { MaxDegreeOfParallelism = ParallelLogs, CancellationToken = cancellationToken };
        await Parallel.ForAsync(
            0, cursors.Count, options, async (i, token) => heads[i] = await HeadAsync(caller, cursors[i].Log, token));

        // In order, so that the first log that is behind always makes progress.
        int room = Limits.PageBytes;
        for (int i = 0; i < cursors.Count && room > 0; i++)
        {
            long last = heads[i].Head?.Position ?? 0;
            List<UnverifiedEntry> entries = await EntriesAsync(cursors[i], last, room, cancellationToken);
            if (entries.Exists(HasErasedPart))
            {
                // The purge may have landed after the head was read, and zeros without their purge look like damage.
                heads[i] = await HeadAsync(caller, cursors[i].Log, cancellationToken);
            }

            heads[i] = heads[i] with { Entries = heads[i].Denied ? [] : entries };
            room -= entries.Sum(entry => entry.Bytes.Length + entry.Sealed.Length);
        }

        return heads;
    }

    /// <summary>
    /// The entries after the cursor, up to position <paramref name="last"/> or about <paramref name="bytes"/>.
    /// </summary>
    public async Task<List<UnverifiedEntry>> EntriesAsync(
        LogCursor cursor, long last, int bytes, CancellationToken cancellationToken)
    {
        int count = (int)Math.Clamp(last - cursor.After, 0, Limits.PageEntries);
        return count == 0
            ? []
            : [.. (await store.ReadAsync(cursor.Log.Name, cursor.After + 1, count, bytes, cancellationToken))
                .Select(entry => entry.Unverified())];
    }

    private static bool HasErasedPart(UnverifiedEntry entry) =>
        entry.Sealed.Span.IndexOf(stackalloc byte[Bytes16.Length]) >= 0;

    private async Task<LogPage> HeadAsync(Fingerprint caller, LogId log, CancellationToken cancellationToken)
    {
        if (log.Kind is LogKind.Directory)
        {
            return new LogPage(false, replicas.Read(log, state => state.HeadReceipt()), []);
        }

        bool allowed = log == LogId.BoxList(caller);
        if (log.Kind is LogKind.Changes or LogKind.Access)
        {
            LogId changes = LogId.Changes(log.Box);
            await replicas.CatchUpAsync(changes, cancellationToken);
            (Receipt? head, Role role) = replicas.Read(changes, state => (state.HeadReceipt(), state.RoleOf(caller)));
            allowed = head is null || role != Role.None;
            if (allowed && log == changes)
            {
                return new LogPage(false, head, []);
            }
        }

        return new LogPage(
            !allowed, allowed ? (await store.ReadLastAsync(log.Name, cancellationToken))?.Receipt() : null, []);
    }
}
