namespace Cryptonite.Protocol;

/// <summary>
/// The rules for members and epochs. Except in a box's first record, the signer is known to be an owner.
/// </summary>
internal static class MembershipRules
{
    public static void Create(Effects state, Entry entry, CreateBox create, RuleContext context)
    {
        ReadOnlyMemory<byte> name = context.KeepSealed ? create.Name.FindIn(entry.Sealed, 0) : default;
        if (context.KeepSealed && name.IsEmpty)
        {
            FileState.MissingParts.Put(state, default(Bytes16).Span, new IdRow(default));
        }

        long position = entry.Position;
        Put(state, new MemberRow(
            entry.Author, Role.Owner, position, entry.Author, position, 0, new WrapPlace(create.Wraps, 0)));
        var header = new BoxHeader(
            entry.Author, name, 0, new MemberCounts(1, 1, 1), position, create.Directory, 0, false, false);
        BoxState.HeaderRow.Put(state, [], StartEpoch(state, entry, create.Epoch, header));
    }

    public static void Apply(Effects state, Entry entry, MembershipRecord change, BoxHeader header)
    {
        // A revocation is exempt, or its target could hold it off for ever by changing members.
        Refusal.Stale.Unless(
            change is Revoke || entry.Record.Seen.Position >= header.ChangedAt, "the box's members changed meanwhile");
        header = change switch
        {
            Grant grant => Grant(state, entry, grant, header),
            Revoke revoke => Revoke(state, entry, revoke, header),
            Settle settle => Settle(state, entry, settle, header),
            DeleteBox => header with { Deleted = true, SealedName = default },
            _ => throw Refusal.Exists.Because("the box exists already"),
        };
        Checkpoint directory =
            change.Directory.Position > header.Directory.Position ? change.Directory : header.Directory;
        BoxState.HeaderRow.Put(state, [], header with { ChangedAt = entry.Position, Directory = directory });
    }

    public static void RequireNoPendingRemoval(BoxHeader header)
    {
        if (header.PendingSince != 0)
        {
            throw Refusal.RemovalPending.Because(
                "a removal from this box is unfinished", "an owner can finish it with \"cryptonite rotate\"");
        }
    }

    private static BoxHeader Grant(Effects state, Entry entry, Grant grant, BoxHeader header)
    {
        RequireNoPendingRemoval(header);
        MemberCounts counts = header.Counts;
        int wraps = 0;
        foreach ((Fingerprint member, Role role) in grant.Members)
        {
            MemberRow row = state.Member(member) ?? new MemberRow(member, Role.None, 0, default, 0, 0, null);
            Refusal.Malformed.Unless(role > row.Role, "a grant must raise each role that it names");
            if (role >= Role.Reader && row.Role < Role.Reader)
            {
                Refusal.Malformed.Unless(grant.Wraps is not null, "a grant lacks its wraps");
                row = row with { KeyFrom = entry.Position, KeyUntil = 0, Wrap = new WrapPlace(grant.Wraps, wraps++) };
                Refusal.Malformed.Unless(wraps <= grant.Wraps.Count, "a grant has too few wraps");
            }

            counts = counts.After(row.Role, role);
            Put(state, row with { Role = role, GrantedAt = entry.Position, GrantedBy = entry.Author });
        }

        Refusal.Malformed.Unless(wraps == (grant.Wraps?.Count ?? 0), "a grant has too many wraps");
        Refusal.TooLarge.Unless(
            counts.Members <= Limits.BoxMembers, $"a box holds at most {Limits.BoxMembers} members");
        return header with { Counts = counts };
    }

    private static BoxHeader Revoke(Effects state, Entry entry, Revoke revoke, BoxHeader header)
    {
        long seen = entry.Record.Seen.Position;
        Refusal.Malformed.Unless(seen > 0, "a revocation names no checkpoint");
        MemberCounts counts = header.Counts;
        foreach ((Fingerprint member, Role ceiling) in revoke.Members)
        {
            MemberRow row = state.Member(member) ?? throw Refusal.NotFound.Because("that user was never a member");
            Role role = ceiling < row.Role ? ceiling : row.Role;
            counts = counts.After(row.Role, role);
            bool losesKey = row.Role >= Role.Reader && role < Role.Reader;
            Put(state, row with { Role = role, KeyUntil = losesKey ? entry.Position : row.KeyUntil });
        }

        Refusal.LastOwner.Unless(counts.Owners > 0, "a box keeps at least one owner");
        return header with
        {
            Counts = counts,
            PendingSince = header.PendingSince == 0 ? seen : Math.Min(seen, header.PendingSince),
            NeedsEpoch = header.NeedsEpoch || counts.KeyHolders < header.Counts.KeyHolders,
        };
    }

    private static BoxHeader Settle(Effects state, Entry entry, Settle settle, BoxHeader header)
    {
        Refusal.Malformed.Unless(
            settle.Epoch is not null || (header.PendingSince != 0 && !header.NeedsEpoch),
            "the record must start an epoch");
        header = header with { PendingSince = 0, NeedsEpoch = false };
        return settle.Epoch is null ? header : StartEpoch(state, entry, settle.Epoch, header);
    }

    private static BoxHeader StartEpoch(Effects state, Entry entry, NewEpoch epoch, BoxHeader header)
    {
        Refusal.Malformed.Unless(
            epoch.Wraps.Count == header.Counts.KeyHolders, "an epoch needs one wrap per key holder");
        BoxState.Epochs.Put(state, RowKey.Of(header.Epoch + 1), new EpochRow(epoch, entry.Position, entry.Author));
        return header with { Epoch = header.Epoch + 1 };
    }

    private static void Put(Effects state, MemberRow row) =>
        BoxState.Members.Put(state, row.Fingerprint.Hash.Span, row);
}
