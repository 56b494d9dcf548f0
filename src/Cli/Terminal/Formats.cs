using System.Globalization;

namespace Cryptonite.Cli.Terminal;

/// <summary>Sizes, times and words as people read them.</summary>
internal static class Formats
{
    public static string Size(long bytes)
    {
        int unit = bytes < 1024 ? 0 : (int)long.Log2(bytes) / 10;
        return unit == 0 ? $"{bytes} B" : $"{bytes / (double)(1L << (10 * unit)):0.0} {"KMGTPE"[unit - 1]}iB";
    }

    /// <summary>To the minute, in this machine's time zone.</summary>
    public static string Time(DateTimeOffset? time) =>
        time?.ToLocalTime().ToString("yyyy-MM-dd HH:mm", CultureInfo.InvariantCulture) ?? "";

    public static string Count(long count, string noun) => count == 1 ? $"1 {noun}" : $"{count} {noun}s";

    /// <summary>A role or a kind, as options and JSON spell it.</summary>
    public static string Word<T>(T value)
        where T : struct, Enum => value.ToString().ToLowerInvariant();
}
