using System.Text;

namespace Cryptonite.Cli.Terminal;

/// <summary>Keeps text that other people chose from acting on a terminal or a shell.</summary>
internal static class Escaping
{
    /// <summary>Spells out control characters, line breaks and changes of writing direction.</summary>
    public static string ForTerminal(string text)
    {
        var safe = new StringBuilder(text.Length);
        foreach (char c in text)
        {
            _ = c switch
            {
                '\n' => safe.Append("\\n"),
                '\r' => safe.Append("\\r"),
                '\t' => safe.Append("\\t"),
                _ when IsActive(c) => safe.Append(null, $"\\u{(int)c:x4}"),
                _ => safe.Append(c),
            };
        }

        return safe.ToString();
    }

    /// <summary>One word of a suggested command, quoted if a POSIX shell would change it.</summary>
    public static string ForShell(string word) => word.All(c => char.IsLetterOrDigit(c) || "._-+/:@,".Contains(c))
        ? word
        : $"'{word.Replace("'", "'\\''", StringComparison.Ordinal)}'";

    private static bool IsActive(char c) => char.IsControl(c)
        || c is '\u061c' or '\u200e' or '\u200f' or (>= '\u2028' and <= '\u202e') or (>= '\u2066' and <= '\u2069');
}
