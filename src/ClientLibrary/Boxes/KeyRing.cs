using System.Collections.Concurrent;
using Cryptonite.Cryptography;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Boxes;

/// <summary>A box's epoch keys. They live in memory only: the replica keeps just this member's wrap.</summary>
internal sealed class KeyRing(Session session, BoxId box)
{
    public static readonly Table<BytesRow> OwnWraps = new('W');

    private readonly ConcurrentDictionary<Hash, EpochKey> byCommitment = new();

    /// <summary>The latest failure to open a wrap that an owner really signed.</summary>
    public IntegrityException? Mismatch { get; private set; }

    public void Add(EpochKey key) => byCommitment[key.Commitment] = key;

    /// <summary>The key of the snapshot's current epoch, if it is loaded.</summary>
    public EpochKey? Current(IStateView state) => Loaded(state, state.Box()!.Epoch);

    /// <summary>Unwraps the current epoch's key, fetching the wrap the first time.</summary>
    public async Task LoadCurrentAsync(CancellationToken cancellationToken)
    {
        LogId log = LogId.Changes(box);
        (BoxHeader header, EpochRow epoch, ReadOnlyMemory<byte>? kept) = session.Replica.Read(log, state =>
            (state.Box()!, state.Epoch(state.Box()!.Epoch)!,
                OwnWraps.Get(state, RowKey.Of(state.Box()!.Epoch))?.Value));
        ReadOnlyMemory<byte> wrap = kept ?? await FetchWrapAsync(header.Epoch, epoch, cancellationToken);
        Hash scope = EpochKey.Scope(header.Epoch, box, header.Creator);
        Add(EpochKey.TryUnwrap(session.Identity, wrap.Span, header.Epoch, scope, epoch.Epoch.Commitment)
            ?? throw (Mismatch = new IntegrityException(
                $"the key that an owner wrapped for you is not the one that box {box} uses; that owner is "
                + session.Replica.Read(log, state => session.Names.NameOf(state, epoch.Author)),
                "ask another of its owners to run \"cryptonite rotate\"")));
    }

    /// <summary>An epoch's key, opened from the later ones. Null if an owner broke that chain.</summary>
    public EpochKey? Find(IStateView state, EpochKey current, int number)
    {
        EpochKey? key = number == current.Number ? current : Loaded(state, number) ?? current;
        while (key is not null && key.Number > number)
        {
            int previous = key.Number - 1;
            key = Loaded(state, previous) ?? key.TryOpenPrevious(
                state.Epoch(key.Number)!.Epoch.SealedPrevious.Span,
                EpochKey.Scope(previous, box, state.Box()!.Creator),
                state.Epoch(previous)!.Epoch.Commitment);
            if (key is not null)
            {
                Add(key);
            }
        }

        return key;
    }

    // The number is compared too: a dishonest owner could repeat an old commitment to bring an old key back.
    private EpochKey? Loaded(IStateView state, int number) =>
        byCommitment.TryGetValue(state.Epoch(number)!.Epoch.Commitment, out EpochKey? key)
            && key.Number == number ? key : null;

    private async Task<ReadOnlyMemory<byte>> FetchWrapAsync(
        int number, EpochRow epoch, CancellationToken cancellationToken)
    {
        LogId log = LogId.Changes(box);
        WrapPlace place = session.Replica.Read(log, state => Locate(state, epoch));
        ReadOnlyMemory<byte> slot = await session.Boxes[box].DemandAsync(
            (repository, credential) =>
                repository.ReadWrapAsync(credential, new WrapRequest(box, place), cancellationToken),
            files: [],
            cancellationToken);
        if (!WrapTree.Proves(place, slot.Span))
        {
            throw new IntegrityException($"the service gave a key for box {box} that no owner signed", Replay.Hint);
        }

        var wrap = new BytesRow(slot[..WrapTree.WrapLength]);
        session.Replica.Change(log, state => OwnWraps.Put(state, RowKey.Of(number), wrap));
        return wrap.Value;
    }

    // An epoch's wraps are in the order of their holders' fingerprints, so a member's rank is their place.
    private WrapPlace Locate(LogState state, EpochRow epoch)
    {
        BoxRules.RequireRole(state, session.Me, Role.Reader);
        MemberRow me = state.Member(session.Me)!;
        return me.KeyFrom >= epoch.Position
            ? me.Wrap!
            : new WrapPlace(epoch.Epoch.Wraps, state.Rows(BoxState.Members).Count(
                member => member.HeldKeyAt(epoch.Position) && member.Fingerprint.CompareTo(session.Me) < 0));
    }
}
