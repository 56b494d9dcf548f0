namespace Cryptonite.Cli.Commands;

internal sealed class AuthorityLsCommand()
    : CliCommand("ls", "List the X.509 authorities that may admit users.", "cryptonite authority ls")
{
    public static void Print(Output output, Authority authority) => output.Result(
        $"{authority.Fingerprint}  {authority.Namespace}  {authority.Usage}  "
            + $"{(authority.HasLapsed ? "lapsed" : $"by {authority.TrustedBy}")}  "
            + Escaping.ForTerminal(authority.Subject),
        json =>
        {
            json.WriteString("fingerprint", authority.Fingerprint);
            json.WriteString("subject", authority.Subject);
            json.WriteString("usage", authority.Usage);
            json.WriteString("namespace", authority.Namespace);
            json.WriteString("trustedBy", authority.TrustedBy);
            json.WriteBoolean("lapsed", authority.HasLapsed);
        });

    public override async Task RunAsync(Invocation run)
    {
        foreach (Authority authority in await (await run.ClientAsync()).Users.ListAuthoritiesAsync(run.Token))
        {
            Print(run.Output, authority);
        }
    }
}
