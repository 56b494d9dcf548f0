using System.Buffers.Binary;
using Cryptonite.Protocol;
using Cryptonite.Replica.Sqlite;

namespace Cryptonite.Replica;

/// <summary>One log's rows, for the length of one transaction.</summary>
internal sealed class LogState(StateStore store, Database database, long number) : IStateView
{
    private const int PrefixLength = sizeof(uint);

    /// <summary>Another log's rows, on the same snapshot.</summary>
    public LogState Of(LogId log) => store.Open(log, create: false);

    public byte[]? Get(byte[] key)
    {
        using Statement select = BindKey(database.Prepare("SELECT value FROM state WHERE key = ?"), key);
        return select.Step() ? select.Blob(0).ToArray() : null;
    }

    /// <summary>The rows whose keys start with <paramref name="prefix"/>, in the order of their keys.</summary>
    /// <param name="after">The key, without its table's letter, at which an earlier page ended.</param>
    public List<(byte[] Key, TRow Row)> Scan<TRow>(
        Table<TRow> table, ReadOnlySpan<byte> prefix = default, byte[]? after = null, int limit = int.MaxValue)
        where TRow : class, IEncodable<TRow> =>
        Select(table.Key(prefix), after is null ? table.Key(prefix) : table.Key([.. after, 0]), limit)
            .ConvertAll(row => (row.Key[1..], Decoder.Decode<TRow>(row.Value)));

    /// <summary>Every row of every table, each key with its table's letter.</summary>
    public List<(byte[] Key, byte[] Value)> RawRows() => Select([], [], int.MaxValue);

    public List<TRow> Rows<TRow>(Table<TRow> table, ReadOnlySpan<byte> prefix = default, int limit = int.MaxValue)
        where TRow : class, IEncodable<TRow> => Scan(table, prefix, limit: limit).ConvertAll(found => found.Row);

    public void Apply(Effects effects)
    {
        // In key order, neighbouring rows go into a page while it is hot.
        byte[][] keys = [.. effects.Rows.Keys];
        byte[]?[] values = [.. effects.Rows.Values];
        Array.Sort(keys, values, KeyComparer.Instance);
        Statement put = database.Prepare("INSERT OR REPLACE INTO state VALUES (?, ?)");
        Statement delete = database.Prepare("DELETE FROM state WHERE key = ?");
        for (int i = 0; i < keys.Length; i++)
        {
            (values[i] is { } value ? BindKey(put, keys[i]).Bind(value) : BindKey(delete, keys[i])).Run();
        }
    }

    public void Change(Action<Effects> change)
    {
        var effects = new Effects(this);
        change(effects);
        Apply(effects);
    }

    /// <summary>Forgets every row, so that the next replay starts from the first entry.</summary>
    public void Clear() => Delete([], [0xFF]);

    public void Clear<TRow>(Table<TRow> table)
        where TRow : class, IEncodable<TRow> => Delete(table.Key([]), [(byte)(table.Key([])[0] + 1)]);

    private List<(byte[] Key, byte[] Value)> Select(byte[] prefix, byte[] from, int limit)
    {
        using Statement select = database.Prepare("SELECT key, value FROM state WHERE key >= ? ORDER BY key");
        BindKey(select, from);
        List<(byte[], byte[])> rows = [];
        while (rows.Count < limit && select.Step() && IsOurs(select.Blob(0), prefix))
        {
            rows.Add((select.Blob(0)[PrefixLength..].ToArray(), select.Blob(1).ToArray()));
        }

        return rows;
    }

    private void Delete(byte[] from, byte[] before) =>
        BindKey(BindKey(database.Prepare("DELETE FROM state WHERE key >= ? AND key < ?"), from), before).Run();

    private bool IsOurs(ReadOnlySpan<byte> stored, byte[] start) =>
        BinaryPrimitives.ReadUInt32BigEndian(stored) == number && stored[PrefixLength..].StartsWith(start);

    private Statement BindKey(Statement statement, byte[] key)
    {
        int length = PrefixLength + key.Length;
        Span<byte> stored = length <= 256 ? stackalloc byte[length] : new byte[length];
        BinaryPrimitives.WriteUInt32BigEndian(stored, (uint)number);
        key.CopyTo(stored[PrefixLength..]);
        return statement.Bind(stored);
    }
}
