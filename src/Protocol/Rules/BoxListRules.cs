namespace Cryptonite.Protocol;

/// <summary>
/// The rules and tables of a user's box list. It only says where to look: each box's own log decides.
/// </summary>
internal static class BoxListRules
{
    public static readonly Table<Listing> Boxes = new('l');
    public static readonly Table<HashRow> NameTags = new('n');

    public static BoxId BoxNamed(this IStateView view, Bytes16 nameTag) =>
        new(NameTags.Get(view, nameTag.Span)?.Value ?? default);

    public static void Apply(Effects state, Entry entry, RuleContext context)
    {
        Refusal.Denied.Unless(context.Anchor.IsService(entry.Author), "only the service writes a box list");
        Listing listing = entry.Record.Body as Listing
            ?? throw Refusal.Malformed.Because("that record does not belong in a box list");
        if (listing.NameTag != default)
        {
            Refusal.Exists.Unless(state.BoxNamed(listing.NameTag) == listing.Replaces, "a box of that name exists");
            NameTags.Put(state, listing.NameTag.Span, new HashRow(listing.Box.Hash));
        }

        // Keyed by creator first, so that finding one person's boxes is a range scan.
        Boxes.Put(state, [.. listing.Creator.Hash.Span, .. listing.Box.Hash.Span], listing);
    }
}
