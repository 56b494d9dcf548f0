namespace Cryptonite.LocalFiles;

/// <summary>A 64-bit <c>timespec</c>.</summary>
internal readonly record struct UnixTime(long Seconds, long Nanoseconds)
{
    public static UnixTime From(DateTimeOffset time) =>
        new(time.ToUnixTimeSeconds(), time.UtcTicks % TimeSpan.TicksPerSecond * TimeSpan.NanosecondsPerTick);

    public DateTimeOffset Clamp()
    {
        long seconds = Math.Clamp(
            Seconds, DateTimeOffset.MinValue.ToUnixTimeSeconds(), DateTimeOffset.MaxValue.ToUnixTimeSeconds());
        return DateTimeOffset.FromUnixTimeSeconds(seconds).AddTicks(Nanoseconds / TimeSpan.NanosecondsPerTick);
    }
}
