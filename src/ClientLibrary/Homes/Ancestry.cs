using Cryptonite.Logs;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Homes;

/// <summary>Checks that two checkpoints of a log lie on one history, by following the hashes from one to the
/// other.</summary>
internal static class Ancestry
{
    /// <returns>False if that cannot be told, because the service no longer shows this identity the log.</returns>
    /// <exception cref="IntegrityException">They do not.</exception>
    public static async Task<bool> RequireAsync(
        Session session, LogId log, Receipt one, Receipt other, CancellationToken cancellationToken)
    {
        (Receipt lower, Receipt higher) = one.Position < other.Position ? (one, other) : (other, one);
        IntegrityException Conflict(Receipt seen, Receipt? served) =>
            new Evidence(session.Binding.Repository, log, seen, served).Report(session);
        if (session.Replica.Read(log, state => state.Includes(lower.Checkpoint) && state.Includes(higher.Checkpoint)))
        {
            return true;
        }

        // Starting at the lower one's own entry yields the service's receipt for each place where they could differ.
        for (Checkpoint reached = new(lower.Position - 1, default); reached.Position < higher.Position;)
        {
            LogPage page =
                (await session.Logs.FetchAsync([new LogCursor(log, reached.Position)], cancellationToken))[0];
            if (page.Entries.Count == 0)
            {
                return page.Denied && log != LogId.Directory && lower.Position != higher.Position
                    ? false
                    : throw Conflict(higher, page.Denied ? lower : page.Head);
            }

            foreach (UnverifiedEntry entry in page.Entries.TakeWhile(_ => reached.Position < higher.Position))
            {
                Receipt served = Follow(log, reached, entry, linked: reached.Position >= lower.Position);
                reached = served.Checkpoint;
                if (Array.Find([lower, higher], pin =>
                    pin.Position == served.Position && pin.Checkpoint != reached) is { } seen)
                {
                    throw Conflict(seen, served);
                }
            }
        }

        return true;
    }

    private static Receipt Follow(LogId log, Checkpoint reached, UnverifiedEntry entry, bool linked)
    {
        Stamp stamp = entry.Split().Stamp;
        return stamp.Position == reached.Position + 1 && (!linked || stamp.Previous == reached.Hash)
            ? entry.ClaimedReceipt()
            : throw new IntegrityException($"the entries of {log} do not follow one another", Replay.Hint);
    }
}
