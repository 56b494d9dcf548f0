namespace Cryptonite.Protocol;

/// <summary>The directory's tables.</summary>
internal static class DirectoryState
{
    public static readonly Table<DirectoryHeader> HeaderRow = new('d');
    public static readonly Table<UserRow> Users = new('u');
    public static readonly Table<BytesRow> WrapKeys = new('w');
    public static readonly Table<HashRow> Names = new('n');
    public static readonly Table<InvitationRow> Invitations = new('i');
    public static readonly Table<AuthorityList> AuthorityList = new('a');

    /// <summary>Where each user last lost a right. No rule reads it; clients pin it against a restored
    /// backup.</summary>
    public static readonly Table<NumberRow> Lowered = new('l');

    public static DirectoryHeader? Directory(this IStateView view) => HeaderRow.Get(view);

    public static UserRow? User(this IStateView view, Fingerprint user) => Users.Get(view, user.Hash.Span);

    /// <summary>The identity that holds the name now.</summary>
    public static UserRow? User(this IStateView view, string name) =>
        Names.Get(view, RowKey.Of(name)) is { } row ? view.User(new Fingerprint(row.Value)) : null;

    public static InvitationRow? Invitation(this IStateView view, string name) =>
        Invitations.Get(view, RowKey.Of(name));

    public static IReadOnlyList<AuthorityRow> Authorities(this IStateView view) => AuthorityList.Get(view)?.Rows ?? [];
}

/// <summary>All in one row: a newcomer cannot read the directory, so their record cannot say which one it
/// means.</summary>
internal sealed record AuthorityList(IReadOnlyList<AuthorityRow> Rows) : IEncodable<AuthorityList>
{
    public static AuthorityList Read(Decoder input) => new(input.List<AuthorityRow>(Limits.Authorities));

    public void Write(Encoder output) => output.List(Rows);
}

internal sealed record AuthorityRow(TrustAuthority Terms, Fingerprint TrustedBy) : IEncodable<AuthorityRow>
{
    public static AuthorityRow Read(Decoder input) => new(TrustAuthority.Read(input.Array(2)), input.Fingerprint());

    public void Write(Encoder output) => output.Array(2).Value(Terms).Fingerprint(TrustedBy);
}

/// <param name="AdministeredAt">The position of the newest administrator's record.</param>
/// <param name="PendingSince">While a demotion is unfinished, the checkpoint position of its first record; else
/// zero.</param>
internal sealed record DirectoryHeader(TrustAnchor Anchor, int Administrators, long AdministeredAt, long PendingSince)
    : IEncodable<DirectoryHeader>
{
    public static DirectoryHeader Read(Decoder input) => new(
        new TrustAnchor(input.Array(5).Hash(), input.List<Signer>(Limits.ServiceKeys)),
        input.Int32(),
        input.Int(),
        input.Int());

    public void Write(Encoder output) => output.Array(5).Hash(Anchor.Repository).List(Anchor.ServiceKeys)
        .Int(Administrators).Int(AdministeredAt).Int(PendingSince);
}

internal enum UserStatus
{
    Active = 0,
    Disabled = 1,

    /// <summary>Another identity has taken over the name.</summary>
    Replaced = 2,
}

/// <param name="ChangedAt">The position of the last record that changed this row.</param>
/// <param name="ChangedBy">The administrator behind that record.</param>
internal sealed record UserRow(
    string Name, Fingerprint Fingerprint, UserStatus Status, bool IsAdministrator, long ChangedAt,
    Fingerprint ChangedBy)
    : IEncodable<UserRow>
{
    public static UserRow Read(Decoder input) => new(
        UserName.Read(input.Array(6)), input.Fingerprint(), (UserStatus)input.Int32(), input.Bool(), input.Int(),
        input.Fingerprint());

    public void Write(Encoder output) => output.Array(6).Text(Name).Fingerprint(Fingerprint).Int((int)Status)
        .Bool(IsAdministrator).Int(ChangedAt).Fingerprint(ChangedBy);
}

/// <param name="Expires">Unix milliseconds by the service's clock. Only the service enforces it.</param>
internal sealed record InvitationRow(Invitee Invitee, Fingerprint Inviter, long Position, long Expires, bool Replace)
    : IEncodable<InvitationRow>
{
    public static InvitationRow Read(Decoder input) =>
        new(Invitee.Read(input.Array(5)), input.Fingerprint(), input.Int(), input.Int(), input.Bool());

    public void Write(Encoder output) =>
        output.Array(5).Value(Invitee).Fingerprint(Inviter).Int(Position).Int(Expires).Bool(Replace);
}
