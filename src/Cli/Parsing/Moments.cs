using System.Globalization;

namespace Cryptonite.Cli.Parsing;

/// <summary>Times as people type them: ISO 8601, in this machine's zone unless one is given, or an age.</summary>
internal static class Moments
{
    // Only year-first forms: 01/02/2026 is another day in another country.
    private static readonly string[] Forms =
    [
        "yyyy-MM-dd", "yyyy-MM-dd'T'HH:mmK", "yyyy-MM-dd'T'HH:mm:ss.FFFFFFFK", "yyyy-MM-dd HH:mmK",
        "yyyy-MM-dd HH:mm:ss.FFFFFFFK",
    ];

    public static DateTimeOffset Parse(string typed) =>
        Durations.TryParse(typed) is { } age ? DateTimeOffset.UtcNow - age
        : DateTimeOffset.TryParseExact(typed, Forms, CultureInfo.InvariantCulture, default, out var moment) ? moment
        : throw new InvalidInputException(
            $"\"{typed}\" is not a time", "write 2026-01-31, 2026-01-31T09:00Z, or an age such as 12h or 7d");
}
