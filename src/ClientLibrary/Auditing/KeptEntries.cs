using Cryptonite.Protocol;

namespace Cryptonite.Auditing;

/// <summary>A log's entries as they were signed, without their sealed parts, kept beside its state so that they can
/// be shown to someone else.</summary>
internal static class KeptEntries
{
    public static readonly Table<BytesRow> Rows = new('Y');

    public static void Keep(Effects state, Entry entry) =>
        Rows.Put(state, RowKey.Of(entry.Position), new BytesRow(entry.Encode()));

    public static UnverifiedEntry KeptEntry(this IStateView state, long position) =>
        new(Rows.Get(state, RowKey.Of(position))!.Value, default);
}
