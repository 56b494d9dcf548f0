using Cryptonite.Logs;
using Cryptonite.Protocol;

namespace Cryptonite.People;

/// <summary>Submits administrators' records, and sees demotions through to their second record.</summary>
internal sealed class Administration(Session session)
{
    private const int ChangesInMessage = 10;

    /// <summary>Reads the directory after catching up with it.</summary>
    public async Task<T> ReadAsync<T>(Func<Replica.LogState, T> read, CancellationToken cancellationToken)
    {
        await session.Logs.SyncAsync([], cancellationToken);
        return session.Replica.Read(LogId.Directory, read);
    }

    /// <summary>Catches up with the directory, and refuses unless this identity administers it.</summary>
    public async Task BeginAsync(CancellationToken cancellationToken)
    {
        if (!await ReadAsync(IsAdministrator, cancellationToken))
        {
            throw Refusal.Denied.Because(
                "only an administrator may do that", "\"cryptonite user ls\" shows who is one");
        }
    }

    /// <summary>Submits a record, signing it again whenever another administrator's got in first.</summary>
    public Task<Entry> SubmitAsync(RecordBody body, CancellationToken cancellationToken) => Retry.WhileStaleAsync(
        async () =>
        {
            if (body is not ReplaceServiceKey)
            {
                await TryFinishAsync(null, doubt: 0, null, cancellationToken);
            }

            return await session.Logs.SubmitAsync(LogId.Directory, Current().Head, body, cancellationToken);
        },
        () => session.Logs.SyncAsync([], cancellationToken));

    /// <returns>False if the demotion is this identity's own, which leaves the second record to someone else.</returns>
    public async Task<bool> DemoteAsync(
        string name, Func<IReadOnlyList<string>, Task<bool>>? confirm, CancellationToken cancellationToken)
    {
        // What the person can have seen when they decided. Whatever the sync brings is news that they must confirm.
        Checkpoint? decided = session.Pins.Receipt(LogId.Directory)?.Checkpoint;
        await BeginAsync(cancellationToken);
        UserRow user = session.Replica.Read(LogId.Directory, directory => NameBook.Find(directory, name));
        if (user.IsAdministrator)
        {
            await session.Logs.SubmitAsync(
                LogId.Directory, decided ?? Current().Head, new Demote(user.Fingerprint), cancellationToken);
        }

        // An accomplice could finish the demotion first, so what led up to it is shown even then.
        long doubt = user.IsAdministrator ? decided?.Position ?? 0 : 0;
        return user.Fingerprint != session.Me && await Retry.WhileStaleAsync(
            async () =>
            {
                await TryFinishAsync(user.Fingerprint, doubt, confirm, cancellationToken);
                return true;
            },
            () => session.Logs.SyncAsync([], cancellationToken));
    }

    private bool IsAdministrator(IStateView directory) => directory.User(session.Me) is { IsAdministrator: true };

    private (Checkpoint Head, long PendingSince) Current() =>
        session.Replica.Read(LogId.Directory, directory => (directory.Head(), directory.Directory()!.PendingSince));

    /// <summary>Finishes the pending demotion, if there is one, as of the head whose changes were shown.</summary>
    private async Task TryFinishAsync(
        Fingerprint? demoted, long doubt, Func<IReadOnlyList<string>, Task<bool>>? confirm,
        CancellationToken cancellationToken)
    {
        (Checkpoint head, long pending) = Current();
        long since = pending == 0 ? doubt : pending;
        if (since == 0)
        {
            return;
        }

        List<Entry> entries = await DirectoryHistory.ReadAsync(session, since, head.Position, cancellationToken);
        IEnumerable<Entry> news = entries.Where(entry => entry.Author != session.Me
            && !(entry.Record.Body is Demote demote && (demote.User == demoted || demote.User == entry.Author)));
        List<string> changes = session.Replica.Read(
            LogId.Directory,
            directory => news.Select(entry => DirectoryHistory.Describe(directory, entry)).OfType<string>().ToList());
        if (changes.Count > 0 && (confirm is null || !await confirm(changes)))
        {
            throw Unconfirmed(entries.Select(entry => entry.Record.Body).OfType<Demote>().Last(), changes);
        }

        if (pending != 0)
        {
            await session.Logs.SubmitAsync(LogId.Directory, head, new FinishDemotion(), cancellationToken);
        }
    }

    private CryptoniteException Unconfirmed(Demote pending, List<string> changes)
    {
        string name = session.Replica.Read(LogId.Directory, directory => session.Names.NameOf(directory, pending.User));
        string more =
            changes.Count > ChangesInMessage ? $"; and {changes.Count - ChangesInMessage} more" : string.Empty;
        return Refusal.RemovalPending.Because(
            $"{name} is demoted, but finishing that needs confirmation of what happened meanwhile: "
                + string.Join("; ", changes.Take(ChangesInMessage)) + more,
            $"demote anyone who should not be an administrator, then run \"cryptonite user demote {name} --yes\"");
    }
}
