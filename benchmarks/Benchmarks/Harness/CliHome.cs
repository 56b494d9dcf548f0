namespace Cryptonite.Benchmarks.Harness;

/// <summary>Makes a home whose identity has no passphrase, and returns the command line that uses it.</summary>
internal static class CliHome
{
    private const string User = "bench";

    public static Task<Invocation> EmbeddedAsync(Lab lab, string home) => CreateAsync(lab, home, "init");

    public static Task<Invocation> JoinAsync(Lab lab, string home, ServedRepository repository) =>
        CreateAsync(lab, home, "join", repository.SetupInvitation);

    private static async Task<Invocation> CreateAsync(Lab lab, string home, params string[] command)
    {
        Invocation cli = new Invocation(await lab.CliAsync()).With("CRYPTONITE_HOME", home);
        await cli.Then([.. command, "--name", User]).RunAsync(lab.Interrupted);
        return cli;
    }
}
