using System.CommandLine.Help;
using System.CommandLine.Invocation;
using System.CommandLine.Parsing;

namespace Cryptonite.Cli.Parsing;

/// <summary>Reads the arguments, and answers those that run no command: help, the version and mistakes.</summary>
internal static class CommandLine
{
    // A longer word may be an invitation or a key that was pasted in the wrong place.
    private const int LongestQuotedWord = 32;

    public static ParseResult Parse(Command root, string[] args)
    {
        Array.ForEach(GlobalOptions.All, root.Add);
        root.Add(new HelpOption("--help", "-h") { Description = "Show help, with examples." });
        root.Add(new VersionOption { Description = "Show the version." });
        return root.Parse(args, new() { ResponseFileTokenReplacer = null, EnablePosixBundling = false });
    }

    /// <summary>Whether an option was given. Unlike its value, this can be asked of a line with mistakes.</summary>
    public static bool Has(ParseResult line, Option option) => line.GetResult(option) is { Implicit: false };

    /// <returns>The command to run, or null if the line has been answered.</returns>
    public static CliCommand? Select(ParseResult line, Output output)
    {
        if (line.Action is SynchronousCommandLineAction and not ParseErrorAction || line.Tokens.Count == 0)
        {
            Array.ForEach(Answer(line).TrimEnd().Split(Environment.NewLine), output.Line);
            return null;
        }

        return Mistake(line) is { } mistake
            ? throw new InvalidInputException(mistake, $"see \"{FullName(line.CommandResult)} --help\"")
            : (CliCommand)line.CommandResult.Command;
    }

    private static string Answer(ParseResult line)
    {
        using var text = new StringWriter();
        line.InvocationConfiguration.Output = text;
        var action = line.Tokens.Count == 0 ? new HelpAction() : (SynchronousCommandLineAction)line.Action!;
        action.Invoke(line);
        if (action is HelpAction)
        {
            Command command = line.CommandResult.Command;
            text.WriteLine("Examples:");
            foreach (string example in (command as CliCommand)?.Examples ?? ((CommandGroup)command).Examples)
            {
                text.WriteLine($"  {example}");
            }
        }

        return text.ToString();
    }

    private static string? Mistake(ParseResult line)
    {
        CommandResult chosen = line.CommandResult;
        if (UnknownOption(line) is { } option)
        {
            return $"{chosen.Command.Name} has no option {Quote(option.Split('=')[0])}";
        }

        if (chosen.Command is not CliCommand)
        {
            return line.UnmatchedTokens is [var word, ..]
                ? $"there is no command {Quote(word)}"
                : $"{FullName(chosen)} needs a command after it";
        }

        return line.UnmatchedTokens.Count > 0 ? $"too many arguments for {chosen.Command.Name}"
            : line.Errors is [var error, ..] ? Reword(error)
            : line.Tokens.Any(token => token.Value.Length == 0) ? "an argument is empty"
            : null;
    }

    // The parser takes any word that it does not know as a name, so a mistyped option could become a file or a user.
    private static string? UnknownOption(ParseResult line)
    {
        IEnumerable<string> names = line.CommandResult.Children.OfType<ArgumentResult>()
            .SelectMany(argument => argument.Tokens).Select(token => token.Value).Concat(line.UnmatchedTokens);
        return line.Tokens.TakeWhile(token => token.Type != TokenType.DoubleDash)
            .Where(token => token is { Type: TokenType.Argument, Value: ['-', _, ..] })
            .Select(token => token.Value)
            .FirstOrDefault(names.Contains);
    }

    private static string Reword(ParseError error) => error.SymbolResult switch
    {
        ArgumentResult { Parent: CommandResult, Tokens.Count: 0 } missing => $"{missing.Argument.Name} is missing",
        OptionResult { Tokens.Count: 0, Implicit: false } bare => $"{bare.Option.Name} needs a value",
        _ => char.ToLowerInvariant(error.Message[0]) + error.Message[1..].TrimEnd('.'),
    };

    private static string Quote(string word) => word.Length <= LongestQuotedWord ? $"\"{word}\"" : "of that name";

    private static string FullName(CommandResult command) =>
        command.Parent is CommandResult parent ? $"{FullName(parent)} {command.Command.Name}" : command.Command.Name;
}
