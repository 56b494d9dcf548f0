namespace Cryptonite.Protocol;

/// <summary>A change log's tables about the box and its members.</summary>
internal static class BoxState
{
    public static readonly Table<BoxHeader> HeaderRow = new('b');
    public static readonly Table<MemberRow> Members = new('m');
    public static readonly Table<EpochRow> Epochs = new('k');

    public static BoxHeader? Box(this IStateView view) => HeaderRow.Get(view);

    public static MemberRow? Member(this IStateView view, Fingerprint member) => Members.Get(view, member.Hash.Span);

    public static Role RoleOf(this IStateView view, Fingerprint member) => view.Member(member)?.Role ?? Role.None;

    public static EpochRow? Epoch(this IStateView view, int number) => Epochs.Get(view, RowKey.Of(number));
}

/// <param name="SealedName">Empty where it was missing, or in a replica that keeps no sealed parts.</param>
/// <param name="ChangedAt">The position of the newest membership record.</param>
/// <param name="Directory">The newest directory checkpoint that a membership record has named.</param>
/// <param name="PendingSince">
/// While a removal is unfinished, the checkpoint position of its first record; else zero.
/// </param>
/// <param name="NeedsEpoch">Whether that removal took the key from someone.</param>
internal sealed record BoxHeader(
    Fingerprint Creator, ReadOnlyMemory<byte> SealedName, int Epoch, MemberCounts Counts, long ChangedAt,
    Checkpoint Directory, long PendingSince, bool NeedsEpoch, bool Deleted) : IEncodable<BoxHeader>
{
    public static BoxHeader Read(Decoder input) => new(
        input.Array(11).Fingerprint(), input.Bytes(Limits.SealedPartBytes), input.Int32(),
        new MemberCounts(input.Int32(), input.Int32(), input.Int32()), input.Int(), Checkpoint.Read(input), input.Int(),
        input.Bool(), input.Bool());

    public void Write(Encoder output) => output.Array(11).Fingerprint(Creator).Bytes(SealedName.Span).Int(Epoch)
        .Int(Counts.Members).Int(Counts.KeyHolders).Int(Counts.Owners).Int(ChangedAt).Value(Directory).Int(PendingSince)
        .Bool(NeedsEpoch).Bool(Deleted);
}

/// <summary>Kept as counts so that no rule has to visit every member.</summary>
internal readonly record struct MemberCounts(int Members, int KeyHolders, int Owners)
{
    public MemberCounts After(Role from, Role to)
    {
        int Change(Role least) => (to >= least ? 1 : 0) - (from >= least ? 1 : 0);
        return new(Members + Change(Role.Auditor), KeyHolders + Change(Role.Reader), Owners + Change(Role.Owner));
    }
}

/// <summary>A member, or with <see cref="Role.None"/> a former one.</summary>
/// <param name="GrantedAt">The position of the last record that raised the role.</param>
/// <param name="KeyFrom">The position of the record that last gave them the key, or zero.</param>
/// <param name="KeyUntil">The position of the record that took it away since, or zero.</param>
/// <param name="Wrap">Their wrap in the record at <paramref name="KeyFrom"/>.</param>
internal sealed record MemberRow(
    Fingerprint Fingerprint, Role Role, long GrantedAt, Fingerprint GrantedBy, long KeyFrom, long KeyUntil,
    WrapPlace? Wrap)
    : IEncodable<MemberRow>
{
    public static MemberRow Read(Decoder input) => new(
        input.Array(7).Fingerprint(), input.Role(), input.Int(), input.Fingerprint(), input.Int(), input.Int(),
        input.Optional<WrapPlace>());

    /// <summary>Whether the epoch that started at <paramref name="position"/> was wrapped for them then.</summary>
    public bool HeldKeyAt(long position) =>
        KeyFrom > 0 && KeyFrom <= position && (KeyUntil == 0 || KeyUntil > position);

    public void Write(Encoder output) => output.Array(7).Fingerprint(Fingerprint).Int((int)Role).Int(GrantedAt)
        .Fingerprint(GrantedBy).Int(KeyFrom).Int(KeyUntil).Value(Wrap);
}

internal sealed record EpochRow(NewEpoch Epoch, long Position, Fingerprint Author) : IEncodable<EpochRow>
{
    public static EpochRow Read(Decoder input) => new(NewEpoch.Read(input.Array(3)), input.Int(), input.Fingerprint());

    public void Write(Encoder output) => output.Array(3).Value(Epoch).Int(Position).Fingerprint(Author);
}
