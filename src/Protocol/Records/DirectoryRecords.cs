namespace Cryptonite.Protocol;

/// <summary>The first record, by the first administrator. Its id is the repository's fingerprint.</summary>
internal sealed record Found(NamedKey Founder, Signer ServiceKey) : RecordBody(RecordKind.Found)
{
    public static Found Read(Decoder input) => new(NamedKey.Read(input.Array(2)), Signer.Read(input));

    public override void Write(Encoder output) => output.Array(2).Value(Founder).Value(ServiceKey);
}

/// <summary>The name that a record's signer claims, and their X-Wing public key.</summary>
internal sealed record NamedKey(string Name, ReadOnlyMemory<byte> WrapKey) : IEncodable<NamedKey>
{
    public const int WrapKeyLength = 1216;

    public static NamedKey Read(Decoder input) => new(UserName.Read(input.Array(2)), input.Exactly(WrapKeyLength));

    public void Write(Encoder output) => output.Array(2).Text(Name).Bytes(WrapKey.Span);
}

/// <summary>Binds one-time keys to names. A name's new invitation voids its earlier one.</summary>
/// <param name="Replace">Whether the names are enrolled already, and their keys lost.</param>
internal sealed record Invite(IReadOnlyList<Invitee> Invitees, long LifetimeSeconds, bool Replace)
    : RecordBody(RecordKind.Invite)
{
    public static Invite Read(Decoder input) => new(
        input.Array(3).List<Invitee>(Limits.InvitationsPerRecord),
        input.Int(1, (long)Limits.InvitationLifetime.TotalSeconds),
        input.Bool());

    public override void Write(Encoder output) => output.Array(3).List(Invitees).Int(LifetimeSeconds).Bool(Replace);
}

internal sealed record Invitee(string Name, Fingerprint OneTimeKey) : IEncodable<Invitee>
{
    public static Invitee Read(Decoder input) => new(UserName.Read(input.Array(2)), input.Fingerprint());

    public void Write(Encoder output) => output.Array(2).Text(Name).Fingerprint(OneTimeKey);
}

internal sealed record CancelInvitations(IReadOnlyList<string> Names) : RecordBody(RecordKind.CancelInvitations)
{
    public static CancelInvitations Read(Decoder input) =>
        new(input.Array(1).List(Limits.InvitationsPerRecord, UserName.Read));

    public override void Write(Encoder output) => output.Array(1).List(Names, static (names, name) => names.Text(name));
}

/// <summary>A new user's own record. The invitation's one-time key vouches for it.</summary>
internal sealed record Enrol(NamedKey User, Signer OneTimeKey, ReadOnlyMemory<byte> Voucher)
    : RecordBody(RecordKind.Enrol)
{
    public static Enrol Read(Decoder input) =>
        new(NamedKey.Read(input.Array(3)), Signer.Read(input), input.Signature());

    /// <summary>What a voucher signs: that this identity may hold this name in this repository.</summary>
    public static Hash VoucherDigest(Hash repository, Fingerprint user, string name) =>
        Hash.Of(Labels.SignedVoucher, new Encoder().Array(3).Hash(repository).Fingerprint(user).Text(name).ToArray());

    public override void Write(Encoder output) => output.Array(3).Value(User).Value(OneTimeKey).Bytes(Voucher.Span);
}

internal sealed record SetDisabled(Fingerprint User, bool Disabled) : RecordBody(RecordKind.SetDisabled)
{
    public static SetDisabled Read(Decoder input) => new(input.Array(2).Fingerprint(), input.Bool());

    public override void Write(Encoder output) => output.Array(2).Fingerprint(User).Bool(Disabled);
}

internal sealed record Promote(Fingerprint User) : RecordBody(RecordKind.Promote)
{
    public static Promote Read(Decoder input) => new(input.Array(1).Fingerprint());

    public override void Write(Encoder output) => output.Array(1).Fingerprint(User);
}

/// <summary>
/// The first of a demotion's two records. It ends the authority, whatever landed since its checkpoint.
/// </summary>
internal sealed record Demote(Fingerprint User) : RecordBody(RecordKind.Demote)
{
    public static Demote Read(Decoder input) => new(input.Array(1).Fingerprint());

    public override void Write(Encoder output) => output.Array(1).Fingerprint(User);
}

/// <summary>The second. Its checkpoint includes the first, so nothing can be slipped in before that later.</summary>
internal sealed record FinishDemotion() : RecordBody(RecordKind.FinishDemotion)
{
    public static FinishDemotion Read(Decoder input)
    {
        input.Array(0);
        return new FinishDemotion();
    }

    public override void Write(Encoder output) => output.Array(0);
}

internal sealed record ReplaceServiceKey(Signer ServiceKey) : RecordBody(RecordKind.ReplaceServiceKey)
{
    public static ReplaceServiceKey Read(Decoder input) => new(Signer.Read(input.Array(1)));

    public override void Write(Encoder output) => output.Array(1).Value(ServiceKey);
}
