using Cryptonite.Protocol;
using Cryptonite.Service.Logs;
using Cryptonite.Service.Storage;

namespace Cryptonite.Service.Files;

/// <summary>Takes a change log's records, after storing and checking whatever each depends on.</summary>
internal sealed class BoxManager(IBlockStore blocks, LogReplicas replicas, Appender appender, BlockIntake intake)
{
    /// <summary>Appends to this many box lists at once, so that a large grant's share flushes.</summary>
    private const int ParallelListings = 256;

    public async Task<Stamp> AppendAsync(Record record, Submission submission, CancellationToken cancellationToken)
    {
        CheckSealedParts(record, submission);
        switch (record.Body)
        {
            case CreateBox create:
                return await CreateAsync(record, create, submission, cancellationToken);
            case MembershipRecord change:
                await PrepareAsync(record, change, submission, cancellationToken);
                return await appender.AppendAsync(record);
            case Commit commit:
                var parts = commit.Changes.Select(change => change.Content).OfType<Content>()
                    .SelectMany(content => content.Parts, (content, part) => (content.Upload, part));
                return await appender.AppendAsync(
                    record, submission.Sealed, _ => intake.CheckTickets(record.Log.Box, record.Signer.Fingerprint, parts, submission.Tickets));
            default:
                return await appender.AppendAsync(record);
        }
    }

    private static void CheckSealedParts(Record record, Submission submission)
    {
        Refusal.TooLarge.Unless(
            record.Signed.Bytes.Length + submission.Sealed.Length <= Limits.RecordBytes, "a record and its sealed parts exceed 699 KiB");
        int offset = 0;
        foreach (SealedPart part in record.Body.SealedParts)
        {
            Refusal.Malformed.Unless(!part.FindIn(submission.Sealed, offset).IsEmpty, "a sealed part does not match its hash");
            offset += part.Length;
        }

        Refusal.Malformed.Unless(offset == submission.Sealed.Length, "there are sealed parts that the record does not name");
    }

    // The box comes first and the claim to its name second. Losing a race for the name leaves a box that nobody lists.
    private async Task<Stamp> CreateAsync(Record record, CreateBox create, Submission submission, CancellationToken cancellationToken)
    {
        Refusal.Malformed.Unless(create.NameTag != default, "a box has no name tag");
        (BoxId box, Fingerprint creator) = (record.Log.Box, record.Signer.Fingerprint);
        LogId list = LogId.BoxList(creator);
        await replicas.CatchUpAsync(list, cancellationToken);
        BoxId holder = replicas.Read(list, state => state.BoxNamed(create.NameTag));
        if (holder != default && holder != box)
        {
            await replicas.CatchUpAsync(LogId.Changes(holder), cancellationToken);
            Refusal.Exists.Unless(replicas.Read(LogId.Changes(holder), state => state.Box() is not { Deleted: false }), "a box of that name exists");
        }

        await PrepareAsync(record, create, submission, cancellationToken);
        Stamp stamp = await appender.AppendAsync(record, submission.Sealed);
        try
        {
            await appender.AppendAsync(appender.Sign(list, new Listing(box, creator, create.NameTag, holder)));
        }
        catch (ConflictException) when (replicas.Read(list, state => state.BoxNamed(create.NameTag)) == box)
        {
            // A resent record's first attempt claimed the name.
        }

        return stamp;
    }

    /// <summary>Stores the wraps and tells new members, but only for a record that the rules would accept now.</summary>
    private async Task PrepareAsync(Record record, MembershipRecord change, Submission submission, CancellationToken cancellationToken)
    {
        await replicas.CatchUpAsync(record.Log, cancellationToken);
        if (replicas.Read(record.Log, state => state.PositionOf(record.Id)) is not null)
        {
            return;
        }

        (Fingerprint creator, List<Fingerprint> newcomers) = replicas.Read(record.Log, state => Rehearse(state, record, change));
        CheckAgainstDirectory(change);
        if (change.Wraps is { } wraps)
        {
            byte[] slots = WrapTree.TryBuildSlots(wraps, submission.Wraps.Span) ?? throw Refusal.Malformed.Because("the wraps do not match their root");
            bool stored = await blocks.TryPutAsync(BlockNames.Wraps(record.Log.Box, wraps), slots, cancellationToken);
            Refusal.Damaged.Unless(stored, "storage holds other wraps under that root");
        }

        var listing = new Listing(record.Log.Box, creator, default, default);
        var options = new ParallelOptions { MaxDegreeOfParallelism = ParallelListings, CancellationToken = cancellationToken };
        await Parallel.ForEachAsync(
            newcomers, options, async (member, _) => await appender.AppendUncheckedAsync(appender.Sign(LogId.BoxList(member), listing)));
    }

    private (Fingerprint Creator, List<Fingerprint> Newcomers) Rehearse(IStateView state, Record record, MembershipRecord change)
    {
        Checkpoint head = state.Head();
        var trial = new Entry(new Stamp(head.Position + 1, head.Hash, 0, default), record, default);
        Fingerprint creator = LogRules.Apply(state, trial, replicas.Context(record.Log, record.Repository)).Box()!.Creator;
        IEnumerable<Fingerprint> granted = (change as Grant)?.Members.Select(member => member.Member) ?? [];
        return (creator, [.. granted.Where(member => state.Member(member) is null)]);
    }

    private void CheckAgainstDirectory(MembershipRecord change) => replicas.Check(LogId.Directory, directory =>
    {
        Refusal.UnknownCheckpoint.Unless(directory.Includes(change.Directory), "the record's author saw a different directory");
        foreach (RoleChange granted in (change as Grant)?.Members ?? [])
        {
            UserRow user = directory.User(granted.Member) ?? throw Refusal.NotFound.Because("a new member is not enrolled");
            Refusal.Denied.Unless(user.Status == UserStatus.Active, $"{user.Name} is disabled, or has a newer key");
        }
    });
}
