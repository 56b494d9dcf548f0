namespace Cryptonite.Protocol;

/// <summary>A record that changes who holds a box, or its key.</summary>
/// <param name="Directory">The directory as its author saw it when turning names into fingerprints.</param>
internal abstract record MembershipRecord(RecordKind Kind, Checkpoint Directory) : RecordBody(Kind)
{
    /// <summary>The wraps that travel with the record, if any.</summary>
    public virtual WrapSet? Wraps => null;
}

/// <summary>A box's first record. Its creator is its only member.</summary>
/// <param name="NameTag">
/// The name's hash under a key of the creator's, by which the service refuses a duplicate.
/// </param>
internal sealed record CreateBox(Checkpoint Directory, Bytes16 NameTag, SealedPart Name, NewEpoch Epoch)
    : MembershipRecord(RecordKind.CreateBox, Directory)
{
    public override IEnumerable<SealedPart> SealedParts => [Name];

    public override WrapSet Wraps => Epoch.Wraps;

    public static CreateBox Read(Decoder input) =>
        new(Checkpoint.Read(input.Array(4)), input.Bytes16(), SealedPart.Read(input), NewEpoch.Read(input));

    public override void Write(Encoder output) =>
        output.Array(4).Value(Directory).Bytes16(NameTag).Value(Name).Value(Epoch);
}

/// <summary>Raises roles. Those who gain the key get a wrap of the current epoch's, in the order listed.</summary>
internal sealed record Grant(Checkpoint Directory, IReadOnlyList<RoleChange> Members, WrapSet? NewWraps)
    : MembershipRecord(RecordKind.Grant, Directory)
{
    public override WrapSet? Wraps => NewWraps;

    public static Grant Read(Decoder input) =>
        new(Checkpoint.Read(input.Array(3)), input.List<RoleChange>(Limits.BoxMembers), input.Optional<WrapSet>());

    public override void Write(Encoder output) => output.Array(3).Value(Directory).List(Members).Value(NewWraps);
}

/// <summary>The first of a removal's two records. It lowers roles, whatever landed since its checkpoint.</summary>
internal sealed record Revoke(Checkpoint Directory, IReadOnlyList<RoleChange> Members)
    : MembershipRecord(RecordKind.Revoke, Directory)
{
    public static Revoke Read(Decoder input) =>
        new(Checkpoint.Read(input.Array(2)), input.List<RoleChange>(Limits.BoxMembers));

    public override void Write(Encoder output) => output.Array(2).Value(Directory).List(Members);
}

/// <summary>The second record of a removal, with a new epoch if someone lost the key. On its own, a rotation.</summary>
internal sealed record Settle(Checkpoint Directory, NewEpoch? Epoch) : MembershipRecord(RecordKind.Settle, Directory)
{
    public override WrapSet? Wraps => Epoch?.Wraps;

    public static Settle Read(Decoder input) => new(Checkpoint.Read(input.Array(2)), input.Optional<NewEpoch>());

    public override void Write(Encoder output) => output.Array(2).Value(Directory).Value(Epoch);
}

/// <summary>Purges everything in the box, for good.</summary>
internal sealed record DeleteBox(Checkpoint Directory) : MembershipRecord(RecordKind.DeleteBox, Directory)
{
    public static DeleteBox Read(Decoder input) => new(Checkpoint.Read(input.Array(1)));

    public override void Write(Encoder output) => output.Array(1).Value(Directory);
}

internal sealed record RoleChange(Fingerprint Member, Role Role) : IEncodable<RoleChange>
{
    public static RoleChange Read(Decoder input) => new(input.Array(2).Fingerprint(), input.Role());

    public void Write(Encoder output) => output.Array(2).Fingerprint(Member).Int((int)Role);
}

/// <summary>One generation of a box's key, wrapped for every key holder in the order of their fingerprints.</summary>
/// <param name="SealedPrevious">The previous epoch's key, sealed under this one. Empty for the first.</param>
internal sealed record NewEpoch(Hash Commitment, ReadOnlyMemory<byte> SealedPrevious, WrapSet Wraps)
    : IEncodable<NewEpoch>
{
    public static NewEpoch Read(Decoder input) => new(input.Array(3).Hash(), input.Bytes(128), WrapSet.Read(input));

    public void Write(Encoder output) => output.Array(3).Hash(Commitment).Bytes(SealedPrevious.Span).Value(Wraps);
}
