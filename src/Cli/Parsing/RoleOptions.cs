namespace Cryptonite.Cli.Parsing;

/// <summary><c>--reader</c> and its kin. Each takes names separated by commas, and may repeat.</summary>
internal sealed class RoleOptions
{
    private readonly (Role Role, Option<string[]> Option)[] options;

    private RoleOptions(CliCommand command, params Role[] roles) => options = Array.ConvertAll(
        roles, role => (role, command.Repeated($"--{Formats.Word(role)}", "NAMES", Describe(role))));

    public static RoleOptions All(CliCommand command) =>
        new(command, Role.Reader, Role.Writer, Role.Owner, Role.Auditor);

    public static RoleOptions ReadersAndWriters(CliCommand command) => new(command, Role.Reader, Role.Writer);

    public List<Member> Members(Invocation run) =>
    [
        .. options.SelectMany(
            each => run.Get(each.Option).SelectMany(Split),
            (each, name) => new Member(name, each.Role)),
    ];

    /// <summary>The names in <c>ann, bob</c>.</summary>
    public static string[] Split(string names) =>
        names.Split(',', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries) is [_, ..] found
            ? found
            : throw new InvalidInputException("a list of names is empty", "separate names with commas: ann,bob");

    private static string Describe(Role role) => role switch
    {
        Role.Reader => "Users who may read, separated by commas.",
        Role.Writer => "Users who may read and write.",
        Role.Owner => "Users who may also manage members and purge.",
        _ => "Users who may check logs and storage, but read nothing.",
    };
}
