namespace Cryptonite.Benchmarks.Transfers;

/// <summary>The four data sets, each generated when it is first asked for.</summary>
internal sealed class TransferSets(Lab lab) : IDisposable
{
    public const string Large = "large", Small = "small", Tiny = "tiny", One = "one";

    private readonly ScratchFolder folder = lab.NewFolder();
    private readonly Dictionary<string, DataSet> generated = [];

    public static string[] Names { get; } = [Large, Small, Tiny, One];

    public DataSet this[string name] => generated.GetValueOrDefault(name) ?? (generated[name] = Generate(name));

    /// <summary>What the repository already holds when a set is stored.</summary>
    public DataSet? StoredBefore(string name) => name == One ? this[Tiny] : null;

    public void Dispose() => folder.Dispose();

    private DataSet Generate(string name)
    {
        var random = new SeededRandom(((long)lab.Seed << 8) + Array.IndexOf(Names, name));
        return name switch
        {
            Large => DataSet.OneFile(folder[name], (long)(lab.Scale * (1 << 30)), random),
            Small => DataSet.Tree(folder[name], lab.Scaled(2_000), 1, () => (int)random.LogNormal(256 << 10), random),
            Tiny => DataSet.Tree(folder[name], lab.Scaled(10_000), 50, () => random.Between(200, 8_000), random),
            _ => DataSet.OneFile(folder[name], 1 << 10, random),
        };
    }
}
