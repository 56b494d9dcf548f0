namespace Cryptonite.Benchmarks.Harness;

internal static class MarkdownTable
{
    public static void Print(string[] headings, IEnumerable<string[]> rows)
    {
        string[][] body = [.. rows];
        if (body.Length == 0)
        {
            return;
        }

        int[] widths =
            [.. headings.Select((heading, i) => body.Select(row => row[i].Length).Append(heading.Length).Max())];
        string[] rule = [.. widths.Select(width => new string('-', width))];
        foreach (string[] row in (string[][])[headings, rule, .. body])
        {
            Console.WriteLine($"| {string.Join(" | ", row.Select((cell, i) => cell.PadRight(widths[i])))} |");
        }

        Console.WriteLine();
    }
}
