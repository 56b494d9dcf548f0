namespace Cryptonite.Cli.Parsing;

/// <summary><c>--yes</c>, for the commands that may finish a removal just before which others changed
/// members.</summary>
internal sealed class AcceptOption(CliCommand command)
{
    private readonly Option<bool> yes =
        command.Flag("--yes", "Keep the members whom others added just before a removal.");

    /// <summary>Shows those members, and keeps them only on <c>--yes</c> or a yes at the terminal.</summary>
    public Func<IReadOnlyList<BoxMember>, Task<bool>> For(Invocation run, StrongBox box) => async members =>
    {
        Notices.Say($"Just before the removal, others gave these roles in {box}:");
        foreach (BoxMember member in members)
        {
            Notices.Say(
                $"  {Formats.Word(member.Role),-7}  {member.Name}  {member.Fingerprint}  by {member.GrantedBy}");
        }

        return run.Get(yes)
            || await Prompts.ConfirmAsync("Keep them, and let them read what is written next?", run.Token);
    };
}
