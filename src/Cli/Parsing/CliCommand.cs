using System.CommandLine.Parsing;
using System.Globalization;

namespace Cryptonite.Cli.Parsing;

/// <summary>A command. Its constructor declares arguments and options; it fails by throwing.</summary>
/// <param name="name">What is typed.</param>
/// <param name="description">One sentence for help.</param>
/// <param name="examples">Whole command lines for help, each starting with <c>cryptonite</c>.</param>
internal abstract class CliCommand(string name, string description, params string[] examples)
    : Command(name, description)
{
    public IReadOnlyList<string> Examples => examples;

    /// <summary>True for a server, for which a signal is the normal way to stop and may take a while.</summary>
    public virtual bool RunsUntilStopped => false;

    public abstract Task RunAsync(Invocation run);

    public Argument<string> Operand(string name, string description) =>
        Declare(new Argument<string>(name) { Description = description });

    public Argument<string?> OptionalOperand(string name, string description) =>
        Declare(new Argument<string?>(name) { Description = description, Arity = ArgumentArity.ZeroOrOne });

    public Argument<string[]> Operands(string name, string description, bool required = true) =>
        Declare(new Argument<string[]>(name)
        {
            Description = description,
            Arity = required ? ArgumentArity.OneOrMore : ArgumentArity.ZeroOrMore,
        });

    public Option<bool> Flag(string name, string description, params string[] aliases) =>
        Declare(new Option<bool>(name, aliases) { Description = description, Arity = ArgumentArity.Zero });

    public Option<string?> Text(string name, string valueName, string description) =>
        Declare(new Option<string?>(name) { Description = description, HelpName = valueName });

    /// <summary>An option that may be given any number of times.</summary>
    public Option<string[]> Repeated(string name, string valueName, string description) =>
        Declare(new Option<string[]>(name) { Description = description, HelpName = valueName });

    public Option<long?> Number(string name, string description, long least = 0) => Declare(
        new Option<long?>(name) { Description = description, HelpName = "N", CustomParser = Parse(name, least) });

    private static Func<ArgumentResult, long?> Parse(string name, long least) => given =>
    {
        if (long.TryParse(given.Tokens[0].Value, CultureInfo.InvariantCulture, out long number) && number >= least)
        {
            return number;
        }

        given.AddError($"{name} takes a whole number from {least} up");
        return null;
    };

    private Argument<T> Declare<T>(Argument<T> argument)
    {
        Arguments.Add(argument);
        return argument;
    }

    private Option<T> Declare<T>(Option<T> option)
    {
        Options.Add(option);
        return option;
    }
}
