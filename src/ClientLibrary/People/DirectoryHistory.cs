using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.People;

/// <summary>Past entries of the directory. The replica keeps only their receipts, so they are fetched again.</summary>
internal static class DirectoryHistory
{
    private const int NamesShown = 20;

    /// <summary>Every entry after one position up to another, which the replica has reached.</summary>
    public static async Task<List<Entry>> ReadAsync(
        Session session, long after, long last, CancellationToken cancellationToken)
    {
        List<Entry> entries = [];
        while (after < last)
        {
            LogPage page =
                (await session.Logs.FetchAsync([new LogCursor(LogId.Directory, after)], cancellationToken))[0];
            Entry[] fetched =
                Replay.Verify(LogId.Directory, [.. page.Entries.Take((int)Math.Min(last - after, int.MaxValue))]);
            bool areOurs = session.Replica.Read(LogId.Directory, directory => fetched.Index().All(
                entry => entry.Item.Position == after + entry.Index + 1 && directory.Includes(entry.Item.Checkpoint)));
            if (fetched.Length == 0 || !areOurs)
            {
                throw new IntegrityException("the service withholds or alters entries of the directory", Replay.Hint);
            }

            entries.AddRange(fetched);
            after += fetched.Length;
        }

        return entries;
    }

    /// <summary>What an administrator's record did, in words. Null for one that changes nobody's standing by
    /// itself.</summary>
    public static string? Describe(IStateView directory, Entry entry)
    {
        string Name(Fingerprint user) => directory.User(user)!.Name;
        string? what = entry.Record.Body switch
        {
            Invite { Replace: true } invite =>
                $"invited a new key for {Some([.. invite.Invitees.Select(one => one.Name)])}",
            Invite invite => $"invited {Some([.. invite.Invitees.Select(one => one.Name)])}",
            CancelInvitations cancel => $"cancelled the invitation of {Some(cancel.Names)}",
            SetDisabled change => $"{(change.Disabled ? "disabled" : "enabled")} {Name(change.User)}",
            Promote promote => $"promoted {Name(promote.User)}",
            Demote demote => $"demoted {Name(demote.User)}",
            ReplaceServiceKey => "replaced the service's key",
            TrustAuthority trust => $"trusted the authority {trust.Fingerprint} for {trust.Namespace}",
            DistrustAuthority distrust => $"removed the authority {distrust.Fingerprint}",
            _ => null,
        };
        return what is null ? null : $"{Name(entry.Author)} {what}";
    }

    private static string Some(IReadOnlyList<string> names) => string.Join(", ", names.Take(NamesShown))
        + (names.Count > NamesShown ? $" and {names.Count - NamesShown} more" : string.Empty);
}
