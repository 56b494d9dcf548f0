using Cryptonite.Benchmarks.Transfers.Tools;
using static Cryptonite.Benchmarks.Transfers.TransferSets;

namespace Cryptonite.Benchmarks.Transfers;

/// <summary>How many times faster Cryptonite aims to be than the fastest of some rivals.</summary>
internal sealed record Target(string Setting, string Set, double Store, double Fetch, params string[] Rivals)
{
    private const double WithinFifteenPercent = 1 / 1.15;

    private static readonly string[] Peers = [Rclone.Id, Restic.Id];

    public static Target[] All { get; } =
    [
        new("embedded", Large, 2.5, 2, Peers),
        new("embedded", Small, 2, 2, Peers),
        new("embedded", Tiny, 2, 2, Peers),
        new("embedded", One, 2, 2, Peers),
        new("served", Large, 3, 2.5, Restic.Id),
        new("served", Small, 2.5, 2, Restic.Id),
        new("served", Tiny, 2, 2, Restic.Id),
        new("azurite", Large, WithinFifteenPercent, WithinFifteenPercent, AzureSdk.Plain.Name, AzureSdk.Tuned.Name),
        new("azurite", Small, 1.3, 1.5, Peers),
        new("azurite", Tiny, 1.5, 2, Peers),
        new("served-link", Small, 2, 2, Peers),
        new("served-link", Tiny, 2, 2, Peers),
        new("azurite-link", Large, 1.4, 5, AzureSdk.Plain.Name),
    ];

    public static Target? For(string setting, string set) =>
        All.FirstOrDefault(target => target.Setting == setting && target.Set == set);
}
