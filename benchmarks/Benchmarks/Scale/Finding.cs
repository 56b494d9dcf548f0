namespace Cryptonite.Benchmarks.Scale;

/// <summary>One measurement, and the most that it should be.</summary>
internal sealed record Finding(string What, double Value, string Unit, double? Limit = null)
{
    public static string[] Headings => ["What", "Measured", "Target", "Met"];

    public string[] Row() =>
    [
        What,
        $"{Value:0.###} {Unit}",
        Limit is null ? "" : $"at most {Limit} {Unit}",
        Limit is null ? "" : Value <= Limit ? "yes" : "NO",
    ];
}
