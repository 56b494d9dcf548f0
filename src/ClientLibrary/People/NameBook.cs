using System.Collections.Concurrent;
using Cryptonite.Logs;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.People;

/// <summary>Between names and fingerprints. A name keeps the key that it had at first use until a person accepts
/// another.</summary>
internal sealed class NameBook(Session session)
{
    // A fingerprint never changes its name, so these cannot go stale.
    private readonly ConcurrentDictionary<Fingerprint, string> names = new();

    /// <summary>The user's name in the directory, or their fingerprint if it has none. Any log's snapshot will
    /// do.</summary>
    public string NameOf(LogState snapshot, Fingerprint user) => names.TryGetValue(user, out string? name)
        ? name
        : snapshot.Of(LogId.Directory).User(user) is { } row ? names[user] = row.Name : user.ToString();

    /// <summary>The users who hold these names. All are checked before any is pinned. The directory must be in
    /// sync.</summary>
    public List<UserRow> Resolve(IReadOnlyList<string> wanted)
    {
        List<UserRow> users =
            session.Replica.Read(LogId.Directory, directory => wanted.Select(name => Find(directory, name)).ToList());
        bool anyNew = session.Pins.Store.Read(LogId.Directory, pins => users.Exists(user => !IsPinned(pins, user)));
        if (anyNew)
        {
            session.Pins.Store.Change(LogId.Directory, pins =>
            {
                foreach (UserRow user in users.Where(user => !IsPinned(pins, user)))
                {
                    Pins.Names.Put(pins, RowKey.Of(user.Name), new HashRow(user.Fingerprint.Hash));
                }
            });
        }

        return users;
    }

    /// <summary>Pins the user's key. If it replaces another, their addresses may lead to the new key's boxes.</summary>
    /// <param name="user">The holder of a name.</param>
    /// <param name="expected">The fingerprint that they read out, if they did.</param>
    public void Trust(UserRow user, Hash? expected)
    {
        if (expected is not null && expected != user.Fingerprint.Hash)
        {
            throw new IntegrityException(
                $"the directory gives {user.Name} the fingerprint {user.Fingerprint}, which is not the one you gave",
                $"check it against their \"cryptonite whoami\"; if it differs, share nothing with {user.Name}");
        }

        session.Pins.Store.Write(LogId.Directory, stored => stored.Change(pins =>
        {
            if (Pins.Names.Get(pins, RowKey.Of(user.Name))?.Value != user.Fingerprint.Hash)
            {
                Pins.Names.Put(pins, RowKey.Of(user.Name), new HashRow(user.Fingerprint.Hash));
                foreach ((byte[] address, HashRow box) in stored.Scan(Pins.Addresses, RowKey.Of($"{user.Name}/")))
                {
                    Pins.Addresses.Delete(pins, address);
                    Pins.Addresses.Put(
                        pins, RowKey.Of(Pins.FormerAddress(System.Text.Encoding.UTF8.GetString(address))), box);
                }
            }
        }));
    }

    public static UserRow Find(IStateView directory, string name) =>
        directory.User(name) ?? throw (directory.Invitation(name) is null
            ? new NotFoundException(
                $"there is no user {name}", $"an administrator can run \"cryptonite invite {name}\"")
            : new NotFoundException($"{name} is invited but has not joined yet", "try again once they have"));

    private static bool IsPinned(IStateView pins, UserRow user) => Pins.Names.Get(pins, RowKey.Of(user.Name)) switch
    {
        null => false,
        { } pinned when pinned.Value == user.Fingerprint.Hash => true,
        _ => throw new IntegrityException(
            $"the key of {user.Name} has changed to {user.Fingerprint}",
            $"have them read out their fingerprint, then run \"cryptonite trust {user.Name} --fingerprint F\""),
    };
}
