using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Logs;

/// <summary>What this home has seen and must never forget. Unlike a replica it cannot be rebuilt, so every change is
/// flushed.</summary>
internal sealed class Pins(StateStore store) : IDisposable
{
    /// <summary>Per log: its newest receipt.</summary>
    public static readonly Table<Receipt> Newest = new('C');

    /// <summary>Under the directory: each name's fingerprint at first use.</summary>
    public static readonly Table<HashRow> Names = new('N');

    /// <summary>Under the directory: each address's box at first use.</summary>
    public static readonly Table<HashRow> Addresses = new('A');

    /// <summary>Per box: the epoch whose key was sent to each user in a grant that has not been seen to land.</summary>
    public static readonly Table<NumberRow> SentKeys = new('G');

    /// <summary>Per box: while this home removes an owner, the position after which others' grants need
    /// confirming.</summary>
    public static readonly Table<NumberRow> Doubt = new('D');

    /// <summary>For the directory and per box: the rights and keys that were seen, to hold a restored history
    /// to.</summary>
    public static readonly Table<Roster> Roster = new('R');

    /// <summary>Beside each roster: the position of the last change that it covers.</summary>
    public static readonly Table<NumberRow> RosterAt = new('P');

    /// <summary>Per log, from a trust reset until its debts are paid: the pinned position that was given up.</summary>
    public static readonly Table<NumberRow> ResetMark = new('X');

    /// <summary>Per box: the last epoch before a reset was over. Members of the lost history may know its
    /// key.</summary>
    public static readonly Table<NumberRow> RestoredEpoch = new('E');

    public StateStore Store => store;

    /// <summary>Where an address's pin is kept once a person has accepted a new key for its user.</summary>
    public static string FormerAddress(string address) => $"~{address}";

    public Receipt? Receipt(LogId log) => store.Read(log, pins => Newest.Get(pins));

    public Hash? Get(Table<HashRow> table, string key) =>
        store.Read(LogId.Directory, pins => table.Get(pins, RowKey.Of(key))?.Value);

    public void Dispose() => store.Dispose();
}
