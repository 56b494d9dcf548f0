namespace Cryptonite.Benchmarks.Harness;

/// <summary>A long network path. A connection carries at most one window each round trip, in each direction; the path
/// has no other limit on its bandwidth.</summary>
internal sealed record Link(TimeSpan RoundTrip, int WindowBytes)
{
    public static Link Usual { get; } = new(TimeSpan.FromMilliseconds(50), 1 << 20);

    public override string ToString() =>
        $"{RoundTrip.TotalMilliseconds} ms a round trip, a window of {WindowBytes >> 10} KiB per connection";
}
