using Cryptonite.Cli.Commands;

namespace Cryptonite.Cli;

/// <summary>Every command, in the order that help lists them.</summary>
internal static class CommandTree
{
    public static Command Build() => new CommandGroup("cryptonite", "Share end-to-end encrypted files.")
    {
        // Files
        new PostCommand(),
        new GetCommand(),
        new PutCommand(),
        new DeleteCommand(),
        new LsCommand(),

        // Boxes
        new CommandGroup("box", "Manage boxes.")
        {
            new BoxCreateCommand(),
        },

        // People
        new InitCommand(),
        new InviteCommand(),
        new JoinCommand(),
        new WhoAmICommand(),

        // Evidence

        // Services and upkeep
        new ServeCommand(),
        new CommandGroup("admin", "Check, sweep and move a repository's storage.")
        {
            new AdminCheckCommand(),
            new AdminGcCommand(),
            new AdminCopyCommand(),
            new AdminNewKeyCommand(),
        },
    };
}
