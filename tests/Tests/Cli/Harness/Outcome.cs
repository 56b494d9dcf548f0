using System.Text.Json.Nodes;

namespace Cryptonite.Tests.Cli;

/// <summary>How a command ended, and what it wrote to standard output and standard error.</summary>
internal sealed record Outcome(string Line, int Exit, string Output, string Errors)
{
    public string[] Lines => Output.Split('\n', StringSplitOptions.RemoveEmptyEntries);

    /// <summary>The objects that <c>--json</c> printed.</summary>
    public JsonNode[] Json => [.. Lines.Select(line => JsonNode.Parse(line)!)];

    /// <summary>One field of each object, as text.</summary>
    public string[] Column(string field) => [.. Json.Select(row => row[field]?.ToString() ?? "")];

    public Outcome Expect(string? prints = null, int exit = 0, string? says = null)
    {
        Assert.True(Exit == exit, $"Expected exit {exit}.\n{this}");
        Assert.True(prints is null || Output == prints || Output == prints + "\n", $"Expected \"{prints}\".\n{this}");
        Assert.True(Errors.Contains(says ?? "", StringComparison.Ordinal), $"Expected \"{says}\" on stderr.\n{this}");
        return this;
    }

    public override string ToString() => $"$ cryptonite {Line}\n{Output}[stderr]\n{Errors}[exit {Exit}]";
}
