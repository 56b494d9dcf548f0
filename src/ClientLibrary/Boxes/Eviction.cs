using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Boxes;

/// <summary>Finds the keys behind the names to be removed, and the boxes that hold them. Name pins play no part:
/// removing the wrong key discloses nothing, and a changed key is a common reason to remove someone.</summary>
internal sealed class Eviction
{
    private readonly List<string> names;
    private readonly ILookup<string, Fingerprint> keys;

    /// <param name="directory">The directory, in sync.</param>
    /// <param name="typed">Names, each covering every key that it has had, and fingerprints.</param>
    public Eviction(LogState directory, IEnumerable<string> typed)
    {
        names = [.. typed.Select(one => Hash.TryParse(one.Trim())?.ToString() ?? UserName.Parse(one)).Distinct()];
        HashSet<string> wanted = [.. names];
        keys = directory.Rows(DirectoryState.Users).Where(user => wanted.Contains(user.Name))
            .Select(user => (user.Name, Key: user.Fingerprint))
            .Concat(names.Where(name => Hash.TryParse(name) is not null)
                .Select(name => (Name: name, Key: new Fingerprint(Hash.TryParse(name)!.Value))))
            .ToLookup(pair => pair.Name, pair => pair.Key);
    }

    public static async Task<IReadOnlyList<KeyValuePair<StrongBox, IReadOnlyList<string>>>> FindAsync(
        Session session, IEnumerable<string> typed, CancellationToken cancellationToken)
    {
        List<StrongBox> boxes = await session.Boxes.ListAsync(null, cancellationToken);
        Eviction eviction = session.Replica.Read(LogId.Directory, directory => new Eviction(directory, typed));
        eviction.names.ForEach(name => eviction.RequireOther(name, session.Me));
        return [.. boxes.Concat(session.Boxes.Withheld(boxes))
            .Select(box => new KeyValuePair<StrongBox, IReadOnlyList<string>>(box, eviction.In(box)))
            .Where(one => one.Value.Count > 0)];
    }

    /// <summary>Those who are members of a box now. Each name must be one, or have been.</summary>
    public List<RoleChange> Targets(LogState box) => names.Find(name => !RowsOf(box, name).Any()) is { } stranger
        ? throw new NotFoundException($"{stranger} is not a member of this box", "\"cryptonite members\" lists them")
        : [.. names.SelectMany(name => RowsOf(box, name))
            .Where(row => row.Role != Role.None)
            .Select(row => new RoleChange(row.Fingerprint, Role.None))
            .Distinct()];

    private IEnumerable<MemberRow> RowsOf(LogState box, string name) =>
        keys[name].Select(box.Member).OfType<MemberRow>();

    private void RequireOther(string name, Fingerprint me)
    {
        if (!keys.Contains(name))
        {
            throw new NotFoundException($"there is no user {name}", "\"cryptonite user ls\" lists them");
        }

        if (keys[name].Contains(me))
        {
            throw new InvalidInputException("you cannot remove yourself", "ask another owner of each box to do it");
        }
    }

    // Former members count while a removal is unfinished, so that a second run finishes it.
    private List<string> In(StrongBox box) => box switch
    {
        { Problem: not null } => names,
        { Role: < Role.Owner } => [],
        _ => box.Handle.Read(state => names.FindAll(name =>
            RowsOf(state, name).Any(row => row.Role != Role.None || state.Box()!.PendingSince != 0))),
    };
}
