using Cryptonite.Protocol;
using Cryptonite.Replica;
using Cryptonite.Replica.Sqlite;

namespace Cryptonite.Auditing;

/// <summary>One box's logs, replayed from their first entries into a temporary file. It keeps every entry, so that
/// all can be verified before any is shown, with one page in memory at a time.</summary>
internal sealed class Ledger(BoxId box) : IDisposable
{
    public StateStore Store { get; } = new(Database.Temporary, durable: false);

    public BoxId Box => box;

    public LogId Changes => LogId.Changes(box);

    public LogId Access => LogId.Access(box);

    public Checkpoint Head(LogId log) => Store.Read(log, state => state.Head());

    /// <summary>Accepts a log's next entries. The change log must be complete before the access log begins.</summary>
    /// <param name="log">The log that they continue.</param>
    /// <param name="entries">Their records' signatures are checked already.</param>
    /// <param name="anchor">For the directory, only its fingerprint counts.</param>
    public void Add(LogId log, Entry[] entries, TrustAnchor anchor) => Store.Write(log, state =>
    {
        if (entries.Length > 0 && entries[0].Position != state.Head().Position + 1)
        {
            throw new IntegrityException($"the entries of {log} do not follow one another", Replay.Hint);
        }

        Replay.Apply(state, entries, new RuleContext(log, anchor, KeepSealed: true));
        RequireIssued(state.Directory()?.Anchor ?? anchor, log, entries);
        if (log == Access)
        {
            RequireSeen(state.Of(Changes), entries);
        }

        state.Change(rows => Array.ForEach(entries, entry => KeptEntries.Keep(rows, entry)));
    });

    /// <summary>The accepted entries of a log, in order.</summary>
    public IEnumerable<Entry> Entries(LogId log) => Pages(Store, log, Head(log).Position).SelectMany(page => page);

    /// <summary>The first <paramref name="count"/> entries that a store keeps of a log.</summary>
    public static IEnumerable<Entry[]> Pages(StateStore store, LogId log, long count)
    {
        for (long next = 1; next <= count;)
        {
            List<UnverifiedEntry> page = store.Read(log, state => Page(state, next, count));
            next += page.Count;
            yield return Replay.Verify(log, page);
        }
    }

    /// <summary>Checks every receipt, where an everyday replay checks only a batch's last.</summary>
    public static void RequireIssued(TrustAnchor anchor, LogId log, Entry[] entries)
    {
        Entry? unsigned = entries.AsParallel().AsOrdered().FirstOrDefault(entry => !anchor.Issued(log, entry.Receipt));
        if (unsigned is not null)
        {
            Replay.RequireIssued(anchor, log, unsigned.Receipt);
        }
    }

    public void Dispose() => Store.Dispose();

    private static List<UnverifiedEntry> Page(LogState state, long first, long last)
    {
        List<UnverifiedEntry> page = [];
        for (int bytes = 0; first + page.Count <= last && page.Count < Limits.PageEntries && bytes < Limits.PageBytes;)
        {
            page.Add(state.KeptEntry(first + page.Count));
            bytes += page[^1].Bytes.Length;
        }

        return page;
    }

    private void RequireSeen(LogState changes, Entry[] entries)
    {
        foreach (Entry entry in entries.Where(entry => entry.Record.Body is ReadRequest))
        {
            try
            {
                AccessRules.CheckSeen(changes, entry.Record);
                Refusal.Denied.Unless(changes.Member(entry.Author) is not null, "its author was never a member");
            }
            catch (CryptoniteException violation)
            {
                throw new IntegrityException(
                    $"entry {entry.Position} of {Access} is not valid: {violation.Message}", Replay.Hint, violation);
            }
        }
    }
}
