namespace Cryptonite.Cli.Commands;

internal sealed class UserLsCommand : CliCommand
{
    private readonly Option<bool> invitations;

    public UserLsCommand()
        : base("ls", "List users with their fingerprints.", "cryptonite user ls", "cryptonite user ls --invitations") =>
        invitations = Flag("--invitations", "List open invitations too.");

    public override async Task RunAsync(Invocation run)
    {
        UserDirectory directory = (await run.ClientAsync()).Users;
        IReadOnlyList<User> users = await directory.ListAsync(run.Token);
        IReadOnlyList<OpenInvitation> open =
            run.Get(invitations) ? await directory.ListInvitationsAsync(run.Token) : [];
        int width = users.Select(user => user.Name).Concat(open.Select(one => one.Name)).Max(name => name.Length);
        foreach (User user in users)
        {
            string standing = user.IsAdministrator ? "  administrator" : user.IsDisabled ? "  disabled" : "";
            run.Output.Result($"{user.Name.PadRight(width)}  {user.Fingerprint}{standing}", json =>
                json.WriteUser(user));
        }

        foreach (OpenInvitation invitation in open)
        {
            run.Output.Result($"{invitation.Name.PadRight(width)}  {Describe(invitation)}", json =>
            {
                json.WriteString("name", invitation.Name);
                json.WriteString("invitedBy", invitation.InvitedBy);
                json.WriteTime("expires", invitation.Expires);
                json.WriteBoolean("replace", invitation.ReplacesKey);
                json.WriteBoolean("lapsed", invitation.HasLapsed);
            });
        }
    }

    private static string Describe(OpenInvitation invitation) =>
        $"invited {(invitation.ReplacesKey ? "for a new key " : "")}by {invitation.InvitedBy}, "
        + (invitation.HasLapsed ? "lapsed" : $"until {Formats.Time(invitation.Expires)}");
}
