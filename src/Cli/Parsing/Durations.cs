using System.Globalization;

namespace Cryptonite.Cli.Parsing;

/// <summary>Lengths of time as people type them: <c>90s</c>, <c>30m</c>, <c>12h</c>, <c>7d</c>, <c>2w</c>.</summary>
internal static class Durations
{
    private const long LongestSeconds = 100L * 366 * 86_400;

    public static TimeSpan Parse(string typed) => TryParse(typed) ?? throw new InvalidInputException(
        $"\"{typed}\" is not a length of time", "write a number and s, m, h, d or w, as in 7d; at most 100 years");

    public static TimeSpan? TryParse(string typed) =>
        typed is [.. var digits, var unit]
        && int.TryParse(digits, NumberStyles.None, CultureInfo.InvariantCulture, out int count)
        && count * SecondsIn(unit) is <= LongestSeconds and long seconds
            ? TimeSpan.FromSeconds(seconds)
            : null;

    private static long? SecondsIn(char unit) => char.ToLowerInvariant(unit) switch
    {
        's' => 1,
        'm' => 60,
        'h' => 3600,
        'd' => 86_400,
        'w' => 7 * 86_400,
        _ => null,
    };
}
