using System.CommandLine;
using System.Security.Cryptography;

namespace Cryptonite.Benchmarks.Schemes;

/// <summary>Key sizes that NIST rates as equally strong.</summary>
internal sealed record Strength(string Name, int AesBits, int RsaBits, ECCurve Curve, HashAlgorithmName Hash)
{
    public static Strength[] All { get; } =
    [
        new("low", 128, 3_072, ECCurve.NamedCurves.nistP256, HashAlgorithmName.SHA256),
        new("medium", 192, 7_680, ECCurve.NamedCurves.nistP384, HashAlgorithmName.SHA384),
        new("high", 256, 15_360, ECCurve.NamedCurves.nistP521, HashAlgorithmName.SHA512),
    ];

    public static Option<string[]> Option { get; } = BenchmarkCommand.Choices(
        "--strength", "Default: all. The larger RSA keys take minutes to make, once.", All.Select(level => level.Name));

    public static Strength[] Chosen(ParseResult parsed) =>
        [.. All.Where(level => BenchmarkCommand.Named(parsed, Option, level.Name) ?? true)];
}
