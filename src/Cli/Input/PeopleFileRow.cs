using System.Text.RegularExpressions;
using nietras.SeparatedValues;

namespace Cryptonite.Cli.Input;

/// <summary>A row of a list or CSV that is neither empty nor a comment.</summary>
/// <param name="Line">Where it starts, counting from one.</param>
/// <param name="Cells">Without quotes, surrounding spaces, or the empty cells that end the row.</param>
/// <param name="HasStrayQuote">Whether a quotation mark made it swallow the lines below.</param>
internal sealed partial record PeopleFileRow(int Line, string[] Cells, bool HasStrayQuote)
{
    private const int MaxRows = 100_000;
    private const int MaxLineLength = 64 * 1024;

    public string this[int column] => column < Cells.Length ? Cells[column] : string.Empty;

    /// <summary>The rows under each separator that spreadsheets use, for the caller to choose from.</summary>
    public static List<List<PeopleFileRow>> Readings(string text, string source)
    {
        // Comments go first, because their quotation marks need not pair up. Their lines stay, to keep the numbers.
        string table = CommentLine().Replace(text.ReplaceLineEndings("\n"), string.Empty);
        RequireWithinLimits(table, source);
        return [.. ",;\t".Select(separator => Split(table, separator))];
    }

    private static void RequireWithinLimits(ReadOnlySpan<char> table, string source)
    {
        (int line, int rows) = (0, 0);
        foreach (ReadOnlySpan<char> text in table.EnumerateLines())
        {
            line++;
            rows += text.IsWhiteSpace() ? 0 : 1;
            if (text.Length > MaxLineLength || rows > MaxRows)
            {
                throw new InvalidInputException(
                    $"{source}, line {line}: a list has at most {MaxRows} rows of {MaxLineLength} characters",
                    "split it into several files");
            }
        }
    }

    private static List<PeopleFileRow> Split(string table, char separator)
    {
        using SepReader reader = Sep.New(separator)
            .Reader(options => options with { HasHeader = false, DisableColCountCheck = true })
            .FromText(table);
        List<PeopleFileRow> rows = [];
        int line = 1;
        foreach (SepReader.Row row in reader)
        {
            var raw = new string[row.ColCount];
            for (int column = 0; column < raw.Length; column++)
            {
                raw[column] = row[column].Span.Trim().ToString();
            }

            string[] cells = Array.ConvertAll(raw, Clean);
            cells = cells[..(Array.FindLastIndex(cells, cell => cell.Length > 0) + 1)];
            bool stray = raw.Any(cell => cell.Contains('\n', StringComparison.Ordinal) && cell is not ['"', .., '"']);
            if (stray || cells is ["#", _, ..] || (cells.Length > 0 && !CommentLine().IsMatch(cells[0])))
            {
                rows.Add(new PeopleFileRow(line, cells, stray));
            }

            // Sep's own count is one too high for the first row of a file without a header.
            line += 1 + row.Span.Count('\n');
        }

        return rows;
    }

    private static string Clean(string cell) =>
        TrailingComment().Replace(cell is ['"', .., '"'] ? cell[1..^1] : cell, string.Empty).Trim();

    /// <summary>A comment, or Excel's line that names the separator. "#7" is a row's number.</summary>
    [GeneratedRegex(@"^( *#(?![0-9,;\t])|sep=).*", RegexOptions.Multiline)]
    private static partial Regex CommentLine();

    [GeneratedRegex(@"\s#.*")]
    private static partial Regex TrailingComment();
}
