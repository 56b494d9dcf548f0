using Cryptonite.Protocol;

namespace Cryptonite;

/// <summary>The repository's users. Anyone may list them; changing them takes an administrator.</summary>
public sealed class UserDirectory
{
    private static readonly TimeSpan DefaultLifetime = TimeSpan.FromDays(7);

    private readonly Session session;

    internal UserDirectory(Session session) => this.session = session;

    /// <summary>Makes a single-use invitation for each name. All names are checked before any is invited.</summary>
    /// <param name="names">The people to invite. Those who are enrolled already are left out of the result.</param>
    /// <param name="lifetime">How long the invitations last: a week by default, and at most 366 days.</param>
    /// <param name="replace">Invites enrolled users who have lost their key. The new key gains no access by itself.</param>
    /// <param name="cancellationToken">Stops the wait.</param>
    /// <returns>Each name with its invitation, in order. Whoever holds an invitation can take the name.</returns>
    public async Task<IReadOnlyList<KeyValuePair<string, string>>> InviteAsync(
        IEnumerable<string> names, TimeSpan? lifetime = null, bool replace = false, CancellationToken cancellationToken = default)
    {
        List<string> wanted = [.. names.Select(UserName.Parse).Distinct()];
        if (lifetime < TimeSpan.FromSeconds(1) || lifetime > Limits.InvitationLifetime)
        {
            throw new InvalidInputException("an invitation lasts between a second and 366 days");
        }

        await session.Logs.SyncAsync([], cancellationToken);
        session.Replica.Check(LogId.Directory, directory => wanted.RemoveAll(name =>
            replace ? People.NameBook.Find(directory, name) is null : directory.User(name) is not null));
        List<KeyValuePair<string, string>> invitations = [];
        foreach (string[] batch in wanted.Chunk(Limits.InvitationsPerRecord))
        {
            invitations.AddRange(await InviteBatchAsync(batch, lifetime ?? DefaultLifetime, replace, cancellationToken));
        }

        return invitations;
    }

    /// <summary>Submits an administrator's record, signing it again whenever another one got in first.</summary>
    internal Task<Entry> AdministerAsync(RecordBody body, CancellationToken cancellationToken) => Logs.Retry.WhileStaleAsync(
        () => session.Logs.SubmitAsync(LogId.Directory, session.Replica.Read(LogId.Directory, state => state.Head()), body, cancellationToken),
        () => session.Logs.SyncAsync([], cancellationToken));

    private async Task<IEnumerable<KeyValuePair<string, string>>> InviteBatchAsync(
        string[] names, TimeSpan lifetime, bool replace, CancellationToken cancellationToken)
    {
        Secret[] seeds = [.. names.Select(_ => Secret.Random())];
        Invitee[] invitees = [.. names.AsParallel().AsOrdered().Select((name, i) =>
        {
            using var key = new SigningKey(seeds[i]);
            return new Invitee(name, key.Fingerprint);
        })];
        Entry entry = await AdministerAsync(new Invite(invitees, (long)lifetime.TotalSeconds, replace), cancellationToken);
        return names.Select((name, i) => KeyValuePair.Create(name, Armor.Encode(
            Invitation.Label, new Invitation(session.Location, session.Binding.Repository, entry.Checkpoint, name, seeds[i], null).Encode())));
    }
}
