namespace Cryptonite.Protocol;

/// <param name="Anchor">For the directory, only its fingerprint counts: the keys are in its own state.</param>
/// <param name="KeepSealed">Whether sealed parts go into the state. Members need them; the service does not.</param>
internal sealed record RuleContext(LogId Log, TrustAnchor Anchor, bool KeepSealed);

/// <summary>
/// The rules: a pure function from a log's state and its next entry to effects, or a named violation.
/// </summary>
/// <remarks>The service runs it to refuse a record. Every client runs it again, and believes nothing else.</remarks>
internal static class LogRules
{
    /// <exception cref="CryptoniteException">The entry breaks the rule that its refusal names.</exception>
    public static Effects Apply(IStateView state, Entry entry, RuleContext context)
    {
        long? first = state.PositionOf(entry.Record.Id);
        CheckPlace(state, entry, context, repeated: first is not null);
        var effects = new Effects(state);
        switch (context.Log.Kind)
        {
            case LogKind.Directory:
                DirectoryRules.Apply(effects, entry);
                break;
            case LogKind.Changes:
                BoxRules.Apply(effects, entry, context);
                break;
            case LogKind.BoxList:
                BoxListRules.Apply(effects, entry, context);
                break;
            default:
                AccessRules.Check(entry, context.Anchor);
                break;
        }

        ChainState.HeadRow.Put(effects, [], entry.Receipt);
        ChainState.Receipts.Put(effects, RowKey.Of(entry.Position), entry.Receipt);
        ChainState.RecordPositions.Put(effects, entry.Record.Id.Span, new NumberRow(first ?? entry.Position));
        return effects;
    }

    /// <summary>Checks that an entry belongs to this log and directly follows <paramref name="head"/>.</summary>
    public static void CheckLink(Checkpoint head, Entry entry, Hash repository, LogId log)
    {
        Refusal.Malformed.Unless(entry.Record.Repository == repository, "the record is for another repository");
        Refusal.Malformed.Unless(entry.Record.Log == log, "the record is for another log");
        Refusal.Damaged.Unless(
            entry.Position == head.Position + 1 && entry.Stamp.Previous == head.Hash,
            "the entry does not follow the one before it");
    }

    public static CryptoniteException UpgradeNeeded(RaiseRules raise) => Refusal.UpgradeNeeded.Because(
        $"this log uses rules version {raise.Version}, and this program knows only {Limits.Version}",
        "upgrade Cryptonite");

    private static void CheckPlace(IStateView state, Entry entry, RuleContext context, bool repeated)
    {
        CheckLink(state.Head(), entry, context.Anchor.Repository, context.Log);
        if (context.Log.Kind is LogKind.Access)
        {
            return;
        }

        Refusal.Repeated.Unless(!repeated, "the record is in the log already");
        Refusal.UnknownCheckpoint.Unless(
            state.Includes(entry.Record.Seen), "the record's author saw a different history");
    }
}
