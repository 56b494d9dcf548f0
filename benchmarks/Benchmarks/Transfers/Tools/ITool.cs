namespace Cryptonite.Benchmarks.Transfers.Tools;

/// <summary>Cryptonite, or something to compare it with.</summary>
internal interface ITool
{
    string Name { get; }

    bool Suits(Setting setting, string set) => true;

    /// <summary>Whether it takes so many times longer than the others that it runs only when asked for.</summary>
    bool IsHopeless(Setting setting, string set) => false;

    Task<string> VersionAsync(Lab lab);

    /// <summary>Makes an empty repository and starts its servers. None of this is timed.</summary>
    Task<Client> SetUpAsync(Trial trial);
}

/// <param name="FetchAsync">Fetches a set into a folder, under the set's own name.</param>
/// <param name="OpenAsync">Only unlocks the repository, for a tool whose every command has that fixed cost.</param>
internal sealed record Client(
    Func<DataSet, Task<Timing>> StoreAsync,
    Func<DataSet, string, Task<Timing>> FetchAsync,
    Func<Task<Timing>>? OpenAsync = null);
