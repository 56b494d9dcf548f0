namespace Cryptonite.Cli.Parsing;

/// <summary>A word such as <c>box</c>, which does nothing but hold other commands.</summary>
internal sealed class CommandGroup(string name, string description) : Command(name, description)
{
    /// <summary>The first example of each of its first few commands.</summary>
    public IEnumerable<string> Examples => Subcommands.OfType<CliCommand>().Take(3).Select(each => each.Examples[0]);
}
