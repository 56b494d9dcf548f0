using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Logs;

/// <summary>Someone's rights as this home last saw them.</summary>
/// <param name="Who">Their key.</param>
/// <param name="Rank">In a box, their role. In the directory, what <see cref="RankOf"/> gives.</param>
/// <param name="WasLowered">In the directory, whether they were ever demoted, disabled or replaced.</param>
internal sealed record Standing(Fingerprint Who, int Rank, bool WasLowered) : IEncodable<Standing>
{
    public const int Administrator = 2;

    public static int RankOf(UserRow user) =>
        user.IsAdministrator ? Administrator : user.Status == UserStatus.Active ? 1 : 0;

    public static Standing Read(Decoder input) => new(input.Array(3).Fingerprint(), input.Int32(), input.Bool());

    public void Write(Encoder output) => output.Array(3).Fingerprint(Who).Int(Rank).Bool(WasLowered);
}

/// <summary>What a log said about people and keys. It is pinned, so that a restored backup undoes none of it.</summary>
/// <param name="People">Everyone seen, former members too.</param>
/// <param name="Keys">For a box, the commitment of every epoch. For the directory, the service's retired keys.</param>
internal sealed record Roster(IReadOnlyList<Standing> People, IReadOnlyList<Hash> Keys) : IEncodable<Roster>
{
    public static Roster Empty { get; } = new([], []);

    public static Roster Read(Decoder input) =>
        new(input.Array(2).List<Standing>(int.MaxValue), input.List(int.MaxValue, static key => key.Hash()));

    /// <summary>Brings the pinned roster up to a state. After a reset it only takes further removals,
    /// until its debts are paid.</summary>
    public static void Update(LogId log, Effects pins, LogState state)
    {
        long position = log.Kind switch
        {
            LogKind.Directory => LastLoweringOrAdministration(state),
            LogKind.Changes => state.Box()?.ChangedAt ?? 0,
            _ => 0,
        };
        if (position == 0 || position == Pins.RosterAt.Get(pins)?.Value)
        {
            return;
        }

        Roster seen = log == LogId.Directory ? OfDirectory(state) : OfBox(state);
        Roster? kept = Pins.Roster.Get(pins);
        if (Pins.ResetMark.Get(pins) is null)
        {
            Pins.Roster.Put(pins, [], seen.Over(kept ?? Empty));
            Pins.RosterAt.Put(pins, [], new NumberRow(position));
        }
        else if (kept is not null)
        {
            // A box's new keys are left out: the debt is paid by a key that the roster has never seen.
            Pins.Roster.Put(pins, [], kept.LoweredBy(log == LogId.Directory ? seen : seen with { Keys = [] }));
        }
    }

    public void Write(Encoder output) => output.Array(2).List(People).List(Keys, static (list, key) => list.Hash(key));

    // Zero until something has been taken away, so that enrolling thousands of users costs no roster at all.
    private static long LastLoweringOrAdministration(LogState directory)
    {
        DirectoryHeader header = directory.Directory()!;
        long lowered = directory.Rows(DirectoryState.Lowered).Max(row => row?.Value) ?? 0;
        return lowered == 0 && header.Anchor.ServiceKeys.Count == 1 ? 0 : Math.Max(lowered, header.AdministeredAt);
    }

    private static Roster OfDirectory(LogState directory)
    {
        HashSet<Hash> lowered = [.. directory.Scan(DirectoryState.Lowered).Select(row => new Hash(row.Key))];
        return new Roster(
            directory.Rows(DirectoryState.Users).ConvertAll(user =>
                new Standing(user.Fingerprint, Standing.RankOf(user), lowered.Contains(user.Fingerprint.Hash))),
            [.. directory.Directory()!.Anchor.ServiceKeys.SkipLast(1).Select(key => key.Fingerprint.Hash)]);
    }

    private static Roster OfBox(LogState box) => new(
        box.Rows(BoxState.Members).ConvertAll(member => new Standing(member.Fingerprint, (int)member.Role, false)),
        box.Rows(BoxState.Epochs).ConvertAll(epoch => epoch.Epoch.Commitment));

    /// <summary>Joins the rosters of two histories of which neither is known to include the other.</summary>
    public Roster Strictest(Roster other) => new(
        [.. People.Concat(other.People).GroupBy(one => one.Who).Select(both =>
            new Standing(both.Key, both.Min(one => one.Rank), both.Any(one => one.WasLowered)))],
        [.. Keys.Union(other.Keys)]);

    /// <summary>Takes another history's removals, and trusts nobody whom only that history knows.</summary>
    public Roster LoweredBy(Roster other)
    {
        HashSet<Fingerprint> known = [.. People.Select(one => one.Who)];
        return Strictest(other with
        {
            People = [.. other.People.Where(one => one.Rank == 0 || known.Contains(one.Who))],
        });
    }

    // What only a lost history held is kept: the service could bring that history back.
    public Roster Over(Roster older)
    {
        HashSet<Fingerprint> lowered = [.. older.People.Where(one => one.WasLowered).Select(one => one.Who)];
        IEnumerable<Standing> now =
            People.Select(one => lowered.Contains(one.Who) ? one with { WasLowered = true } : one);
        return new Roster([.. now.UnionBy(older.People, one => one.Who)], [.. older.Keys.Union(Keys)]);
    }
}
