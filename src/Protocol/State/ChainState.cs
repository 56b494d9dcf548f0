namespace Cryptonite.Protocol;

/// <summary>The rows that every log has. The rules own lower-case table letters, and the SDK upper-case ones.</summary>
internal static class ChainState
{
    public static readonly Table<Receipt> HeadRow = new('h');
    public static readonly Table<Receipt> Receipts = new('e');
    public static readonly Table<NumberRow> RecordPositions = new('r');

    public static Receipt? HeadReceipt(this IStateView view) => HeadRow.Get(view);

    public static Checkpoint Head(this IStateView view) => view.HeadReceipt()?.Checkpoint ?? default;

    public static Receipt? ReceiptAt(this IStateView view, long position) => Receipts.Get(view, RowKey.Of(position));

    /// <summary>Whether the checkpoint is this history's head or one of its ancestors.</summary>
    public static bool Includes(this IStateView view, Checkpoint checkpoint) =>
        checkpoint == default || view.ReceiptAt(checkpoint.Position)?.Checkpoint == checkpoint;

    public static long? PositionOf(this IStateView view, Hash record) => RecordPositions.Get(view, record.Span)?.Value;
}
