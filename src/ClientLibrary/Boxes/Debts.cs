using Cryptonite.Logs;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Boxes;

/// <summary>What a restored history must do again to be as strict as the roster that this home had seen.</summary>
/// <param name="Steps">What people and the service's key owe, each in a few words.</param>
/// <param name="NeedsEpoch">Whether the box's key could be known to someone whom the lost history shut out.</param>
internal sealed record Debts(List<string> Steps, bool NeedsEpoch)
{
    public static Debts None { get; } = new([], false);

    public IReadOnlyList<string> All => NeedsEpoch ? [.. Steps, "rotate the key"] : Steps;

    public static Debts Of(LogId log, LogState state, Roster roster) =>
        log == LogId.Directory ? OfDirectory(state, roster) : state.Box() is null ? None : OfBox(state, roster);

    // The service can replay any record of the lost history, however late it appears. So nothing counts as new for
    // its position alone: an epoch is new if its key was never seen, and a grant if it was signed after such an epoch.
    private static Debts OfBox(LogState box, Roster roster)
    {
        Dictionary<Fingerprint, Role> seen = roster.People.ToDictionary(one => one.Who, one => (Role)one.Rank);
        HashSet<Fingerprint> trusted = [.. seen.Where(one => one.Value == Role.Owner).Select(one => one.Key)];
        HashSet<Hash> oldKeys = [.. roster.Keys];
        List<EpochRow> epochs = box.Rows(BoxState.Epochs);
        (List<string> steps, int next, bool renewed, bool isNew) = ([], 0, false, false);
        void PassEpochsBefore(long position)
        {
            for (; next < epochs.Count && epochs[next].Position < position; next++)
            {
                isNew = trusted.Contains(epochs[next].Author) && !oldKeys.Contains(epochs[next].Epoch.Commitment);
                renewed |= isNew;
            }
        }

        foreach (MemberRow member in box.Rows(BoxState.Members).OrderBy(row => row.GrantedAt))
        {
            PassEpochsBefore(member.GrantedAt);
            bool isKnown = seen.TryGetValue(member.Fingerprint, out Role ceiling);
            if (trusted.Contains(member.GrantedBy) && (renewed || !isKnown))
            {
                trusted.Add(member.Fingerprint);
            }
            else if (member.Role > ceiling)
            {
                string name = box.Of(LogId.Directory).User(member.Fingerprint)?.Name ?? member.Fingerprint.ToString();
                steps.Add(ceiling == Role.None ? $"revoke {name}" : $"make {name} {BoxRules.Article(ceiling)}");
            }
        }

        PassEpochsBefore(long.MaxValue);
        return new Debts(steps, !isNew);
    }

    private static Debts OfDirectory(LogState directory, Roster roster)
    {
        if (roster.People.Count == 0)
        {
            return None;
        }

        Dictionary<Fingerprint, Standing> seen = roster.People.ToDictionary(one => one.Who);
        HashSet<Fingerprint> trusted =
            [.. roster.People.Where(one => one.Rank == Standing.Administrator).Select(one => one.Who)];
        List<string> steps = [];
        foreach (UserRow user in directory.Rows(DirectoryState.Users).OrderBy(row => row.ChangedAt))
        {
            Standing was = seen.GetValueOrDefault(user.Fingerprint) ?? new Standing(user.Fingerprint, 0, false);
            bool isSound = !was.WasLowered && trusted.Contains(user.ChangedBy);
            if (isSound && user.IsAdministrator)
            {
                trusted.Add(user.Fingerprint);
            }
            else if (!isSound && Standing.RankOf(user) > was.Rank)
            {
                steps.Add(user.IsAdministrator ? $"demote {user.Name}" : $"disable {user.Name} or replace their key");
            }
        }

        if (roster.Keys.Contains(directory.Directory()!.Anchor.ServiceKeys[^1].Fingerprint.Hash))
        {
            steps.Add("replace the service's key");
        }

        return new Debts(steps, false);
    }
}
