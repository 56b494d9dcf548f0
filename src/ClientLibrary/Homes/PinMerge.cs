using Cryptonite.Logs;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Homes;

/// <summary>Adds exported pins to a home's own, whole or not at all. Neither side's knowledge is lost.</summary>
/// <param name="store">The home's pins.</param>
/// <param name="connect">Called only if two checkpoints of one log have to be compared.</param>
internal sealed class PinMerge(StateStore store, Func<Task<Session>> connect)
{
    /// <summary>Per log, the home's checkpoint as it was compared, and whether the exported one is on its
    /// history.</summary>
    private readonly Dictionary<LogId, (Checkpoint Ours, bool AreRelated)> compared = [];

    public async Task RunAsync(IReadOnlyList<PinnedLog> exported, CancellationToken cancellationToken)
    {
        foreach (PinnedLog pins in exported)
        {
            if (Pins.Newest.Get(pins) is { } theirs && store.Read(pins.Log, own => Pins.Newest.Get(own)) is { } ours)
            {
                compared[pins.Log] = (ours.Checkpoint, ours.Checkpoint == theirs.Checkpoint
                    || await Ancestry.RequireAsync(await connect(), pins.Log, ours, theirs, cancellationToken));
            }
        }

        ILookup<LogId, PinnedLog> byLog = exported.ToLookup(pins => pins.Log);
        store.ChangeMany(byLog.Select(log => log.Key), (log, own) => Merge(own, byLog[log].First()));
    }

    private static byte[] Choose(byte[] key, byte[] ours, byte[] theirs)
    {
        if (Pins.Names.Owns(key))
        {
            string name = System.Text.Encoding.UTF8.GetString(key.AsSpan(1));
            throw new IntegrityException(
                $"this home and the export trust different keys for {name}",
                $"run \"cryptonite trust {name} --fingerprint F\" on both machines, then export again");
        }

        // The later epoch is the one that may be disclosed, and the earlier doubt covers more.
        static long Number(byte[] row) => Decoder.Decode<NumberRow>(row).Value;
        bool takeTheirs = Pins.Doubt.Owns(key)
            ? Number(theirs) < Number(ours)
            : (Pins.SentKeys.Owns(key) || Pins.ResetMark.Owns(key) || Pins.RestoredEpoch.Owns(key))
                && Number(theirs) > Number(ours);
        return takeTheirs ? theirs : ours;
    }

    // After a reset, a roster also speaks of a lost history, which the newer side may never have seen.
    private static Roster? JoinRosters(IStateView newer, IStateView older, bool areRelated) =>
        (Pins.Roster.Get(newer), Pins.Roster.Get(older)) switch
        {
            ({ } reset, { } other) when WasReset(newer) && !WasReset(older) => reset.LoweredBy(other),
            ({ } other, { } reset) when WasReset(older) && !WasReset(newer) => reset.LoweredBy(other),
            ({ } now, { } before) when areRelated && !WasReset(older) => now.Over(before),
            ({ } one, { } other) => one.Strictest(other),
            _ => null,
        };

    private static bool WasReset(IStateView pins) => Pins.ResetMark.Get(pins) is not null;

    private void Merge(Effects own, PinnedLog exported)
    {
        (Receipt? ours, Receipt? theirs) = (Pins.Newest.Get(own), Pins.Newest.Get(exported));
        (Checkpoint checkedAgainst, bool areRelated) = compared.GetValueOrDefault(exported.Log);
        if (theirs is not null && checkedAgainst != (ours?.Checkpoint ?? default))
        {
            throw new ConflictException("another process used this home during the import", "import again");
        }

        bool advance = areRelated && theirs!.Position > ours!.Position;
        Roster? joined = advance ? JoinRosters(exported, own, areRelated) : JoinRosters(own, exported, areRelated);
        foreach ((byte[] key, byte[] value) in exported.Rows)
        {
            own.Set(key, own.Get(key) is { } held && !held.SequenceEqual(value) ? Choose(key, held, value) : value);
        }

        if (advance)
        {
            Pins.Newest.Put(own, [], theirs!);
        }

        if (joined is not null)
        {
            Pins.Roster.Put(own, [], joined);
            Pins.RosterAt.Delete(own, []);
        }

        // Histories that could not be compared are held to each other's removals, like a restored one.
        if (!areRelated && ours is not null && theirs is not null && exported.Log.Kind == LogKind.Changes)
        {
            Pins.ResetMark.Put(own, [], new NumberRow(theirs.Position));
        }
    }
}
