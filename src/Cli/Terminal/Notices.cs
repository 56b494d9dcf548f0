using System.Text;

namespace Cryptonite.Cli.Terminal;

/// <summary>Everything that is not a result, on standard error. Each call is one line, always escaped.</summary>
internal static class Notices
{
    private static readonly Stream Stream = Console.OpenStandardError();

    public static void Say(string text) => Write(Escaping.ForTerminal(text) + Environment.NewLine);

    public static void Error(string text) => Say($"cryptonite: {text}");

    public static void Hint(string text) => Say($"hint: {text}");

    /// <summary>Leaves the cursor on the line, for an answer.</summary>
    public static void Ask(string question) => Write(Escaping.ForTerminal(question) + " ");

    private static void Write(string text)
    {
        try
        {
            Stream.Write(Encoding.UTF8.GetBytes(text));
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            // With standard error full or closed, the exit code is all that can still be told.
        }
    }
}
