using Cryptonite.Protocol;

namespace Cryptonite.Boxes;

/// <summary>Finds the boxes from which an owner can remove some users.</summary>
internal static class Eviction
{
    public static async Task<IReadOnlyList<KeyValuePair<StrongBox, IReadOnlyList<string>>>> FindAsync(
        Session session, IEnumerable<string> typed, CancellationToken cancellationToken)
    {
        List<string> names = [.. typed.Select(Removal.Parse).Distinct()];
        List<StrongBox> boxes = await session.Boxes.ListAsync(null, cancellationToken);
        session.Replica.Check(LogId.Directory, directory => names.ForEach(name => RequireOther(session, directory, name)));
        return [.. boxes
            .Select(box => KeyValuePair.Create(box, box.Problem is null ? Among(box, names) : names))
            .Where(found => found.Value.Count > 0)];
    }

    private static void RequireOther(Session session, IStateView directory, string name)
    {
        UserRow user = Hash.TryParse(name) is { } key
            ? directory.User(new Fingerprint(key)) ?? throw new NotFoundException($"no user has the fingerprint {key}")
            : People.NameBook.Find(directory, name);
        if (user.Fingerprint == session.Me)
        {
            throw new InvalidInputException("you cannot remove yourself", "ask another owner of each box to do it");
        }
    }

    // Former members count while a removal is unfinished, so that a second run finishes it.
    private static IReadOnlyList<string> Among(StrongBox box, List<string> names) => box.Role < Role.Owner
        ? []
        : box.Handle.Read(state =>
        {
            ILookup<string, MemberRow> known = Removal.ByName(state);
            bool unfinished = state.Box()!.PendingSince != 0;
            return names.FindAll(name => known[name].Any(row => unfinished || row.Role != Role.None));
        });
}
