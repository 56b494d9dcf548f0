namespace Cryptonite.Benchmarks.Transfers.Tools;

/// <summary>age, which only encrypts one file to another.</summary>
internal sealed class Age : ITool
{
    public string Name => "age";

    public bool Suits(Setting setting, string set) => setting.Backing == Backing.Folder && set == TransferSets.Large;

    public async Task<string> VersionAsync(Lab lab) => await Programs.VersionAsync(
        new Invocation(await Programs.PeerAsync(Name, lab.Interrupted), "--version"), lab.Interrupted);

    public async Task<Client> SetUpAsync(Trial trial)
    {
        (string key, string encrypted) = (trial.Folder["key"], trial.Folder["encrypted"]);
        string keygen = await Programs.PeerAsync("age-keygen", trial.Interrupted);
        await new Invocation(keygen, "-o", key).RunAsync(trial.Interrupted);
        var age = new Invocation(await Programs.PeerAsync(Name, trial.Interrupted), "-i", key);
        return new Client(
            set => age.Then("-e", "-o", encrypted, set.Location).TimeAsync(trial.Interrupted),
            (set, folder) => age.Then("-d", "-o", Path.Join(folder, set.Name), encrypted).TimeAsync(trial.Interrupted));
    }
}
