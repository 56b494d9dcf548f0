using SQLitePCL;

namespace Cryptonite.Replica.Sqlite;

/// <summary>A prepared statement. Parameters are bound in order; disposing resets it.</summary>
internal sealed class Statement(Database database, sqlite3_stmt handle) : IDisposable
{
    private int bound;

    public Statement Bind(long value) => Checked(raw.sqlite3_bind_int64(handle, ++bound, value));

    public Statement Bind(string value) => Checked(raw.sqlite3_bind_text(handle, ++bound, value));

    public Statement Bind(ReadOnlySpan<byte> value) => Checked(raw.sqlite3_bind_blob(handle, ++bound, value));

    /// <summary>Moves to the next row, if there is one.</summary>
    public bool Step()
    {
        int result = raw.sqlite3_step(handle);
        database.Check(result);
        return result == raw.SQLITE_ROW;
    }

    /// <summary>Runs a statement that returns no rows, and resets it.</summary>
    public void Run()
    {
        using (this)
        {
            Step();
        }
    }

    public long Integer(int column) => raw.sqlite3_column_int64(handle, column);

    public string Text(int column) => raw.sqlite3_column_text(handle, column).utf8_to_string();

    /// <summary>Valid until the next step.</summary>
    public ReadOnlySpan<byte> Blob(int column) => raw.sqlite3_column_blob(handle, column);

    public void Dispose()
    {
        bound = 0;
        raw.sqlite3_reset(handle);
    }

    internal void Close() => handle.Dispose();

    private Statement Checked(int result)
    {
        database.Check(result);
        return this;
    }
}
