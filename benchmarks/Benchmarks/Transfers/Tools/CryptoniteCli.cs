using Cryptonite.Tests.Support;

namespace Cryptonite.Benchmarks.Transfers.Tools;

/// <summary>The published command line, with its defaults.</summary>
internal sealed class CryptoniteCli : ITool
{
    public const string Id = "cryptonite";

    private const string Box = "bench";

    public string Name => Id;

    public async Task<string> VersionAsync(Lab lab) =>
        await Programs.VersionAsync(new Invocation(await lab.CliAsync(), "--version"), lab.Interrupted);

    public async Task<Client> SetUpAsync(Trial trial)
    {
        Invocation cli = trial.Setting.Backing == Backing.Folder
            ? await CliHome.EmbeddedAsync(trial.Lab, trial.Folder["home"])
            : await CliHome.JoinAsync(trial.Lab, trial.Folder["home"], await ServeAsync(trial));
        await cli.Then("box", "create", Box).RunAsync(trial.Interrupted);
        return new Client(
            set => cli.Then("post", set.Location, $"{Box}:{set.Name}").TimeAsync(trial.Interrupted),
            (set, folder) => cli.Then("get", $"{Box}:{set.Name}", Path.Join(folder, set.Name))
                .TimeAsync(trial.Interrupted));
    }

    private static async Task<ServedRepository> ServeAsync(Trial trial)
    {
        AzuriteProcess? azurite = trial.Setting.Backing == Backing.Azurite ? await trial.StartAzuriteAsync() : null;
        return await ServedRepository.StartAsync(
            trial.Lab, trial.Resources, trial.Folder["data"], azurite, trial.Setting.Link);
    }
}
