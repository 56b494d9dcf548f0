using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Auditing;

/// <summary>The directory up to its last record that names a key of the service: what leads a stranger from the
/// repository's fingerprint to those keys. Usually that is one entry.</summary>
/// <remarks>It is kept with the pins, because a service that has been caught need not serve it again.</remarks>
internal sealed class KeyHistory
{
    /// <summary>Bounds the replay of a stranger's file, which happens in memory.</summary>
    private const int MaxEntries = 1_000_000;

    private static readonly Table<Receipt> LastKeyEntry = new('Z');

    private readonly Effects directory = new(new NoRows());
    private readonly List<Entry> entries = [];
    private readonly Hash repository;

    private KeyHistory(Hash repository) => this.repository = repository;

    /// <summary>Keeps entries that a replica's directory has just accepted.</summary>
    public static void Note(LogState replica, IReadOnlyList<Entry> accepted) => replica.Change(rows =>
    {
        foreach (Entry entry in accepted)
        {
            KeptEntries.Keep(rows, entry);
            if (KeyIn(entry) is not null && entry.Position > Length(rows))
            {
                LastKeyEntry.Put(rows, [], entry.Receipt);
            }
        }
    });

    /// <summary>Copies it from the replica's directory to the pins, if it has changed.</summary>
    public static void Pin(Effects pins, LogState replica)
    {
        if (LastKeyEntry.Get(replica) is { } last && last.Checkpoint != LastKeyEntry.Get(pins)?.Checkpoint)
        {
            LastKeyEntry.Put(pins, [], last);
            for (long position = 1; position <= last.Position; position++)
            {
                KeptEntries.Rows.Put(pins, RowKey.Of(position), new BytesRow(replica.KeptEntry(position).Bytes));
            }
        }
    }

    /// <summary>Null in a home that has never replayed the directory.</summary>
    public static KeyHistory? Load(Session session)
    {
        List<UnverifiedEntry> longest = new[] { session.Pins.Store, session.Replica }
            .Select(store => store.Read(LogId.Directory, Entries))
            .MaxBy(kept => kept.Count)!;
        return longest.Count == 0 ? null : From(session.Binding.Repository, [longest]);
    }

    public static KeyHistory Read(FrameReader file, Hash repository) =>
        From(repository, file.Pages(Decoder.Decode(file.Read(), static input => input.Int(1, MaxEntries))));

    public void Write(FrameWriter file)
    {
        file.Write(new NumberRow(entries.Count).Encode());
        entries.ForEach(entry => file.Write(entry.Encode()));
    }

    /// <summary>The key that signed a receipt, and on whose word it is the service's. Null if none did.</summary>
    public NamedServiceKey? SignerOf(LogId log, Receipt receipt) => entries
        .Where(entry => KeyIn(entry) is { } key && new TrustAnchor(repository, [key]).Issued(log, receipt))
        .Select(entry => new NamedServiceKey(
            KeyIn(entry)!.Fingerprint, entry.Position, directory.User(entry.Author)!.Name))
        .FirstOrDefault();

    // Users' signatures and the rules decide which keys are the service's. Its own receipts would add nothing.
    private static KeyHistory From(Hash repository, IEnumerable<List<UnverifiedEntry>> pages)
    {
        var history = new KeyHistory(repository);
        var context = new RuleContext(LogId.Directory, new TrustAnchor(repository, []), KeepSealed: false);
        foreach (Entry entry in pages.SelectMany(page => Replay.Verify(LogId.Directory, page)))
        {
            history.directory.Add(LogRules.Apply(history.directory, entry, context));
            history.entries.Add(entry);
        }

        return history;
    }

    private static long Length(IStateView state) => LastKeyEntry.Get(state)?.Position ?? 0;

    private static List<UnverifiedEntry> Entries(IStateView state) =>
        [.. Enumerable.Range(1, (int)Length(state)).Select(position => state.KeptEntry(position))];

    private static Signer? KeyIn(Entry entry) => entry.Record.Body switch
    {
        Found found => found.ServiceKey,
        ReplaceServiceKey replace => replace.ServiceKey,
        _ => null,
    };

    private sealed class NoRows : IStateView
    {
        public byte[]? Get(byte[] key) => null;
    }
}

/// <summary>A key of the service, with the directory entry that names it and that entry's author.</summary>
internal sealed record NamedServiceKey(Fingerprint Key, long Position, string Administrator);
