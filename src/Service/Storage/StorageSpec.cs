using System.Runtime.CompilerServices;
using Cryptonite.Service.Storage.Azure;
using Cryptonite.Service.Storage.Local;

namespace Cryptonite.Service.Storage;

/// <summary>Where a repository is kept: <c>local</c>, or <c>azure:NAME</c> for a table and a container.</summary>
internal sealed record StorageSpec
{
    private const string LocalText = "local";
    private const string AzurePrefix = "azure:";
    private const string LogsFile = "logs.db";

    private readonly string? azureName;

    private StorageSpec(string? azureName) => this.azureName = azureName;

    public static StorageSpec Local { get; } = new(azureName: null);

    public static StorageSpec Parse(string text)
    {
        if (text == LocalText)
        {
            return Local;
        }

        if (!text.StartsWith(AzurePrefix, StringComparison.Ordinal))
        {
            throw new InvalidInputException("unknown kind of storage", "use \"local\" or \"azure:NAME\"");
        }

        // The text is never echoed: a likely mistake is to paste a connection string here.
        string name = text[AzurePrefix.Length..];
        return IsTableAndContainerName(name)
            ? new StorageSpec(name)
            : throw new InvalidInputException(
                "an azure storage name is 3 to 63 lower-case letters and digits, starts with a letter "
                + "and is not \"tables\"",
                $"use a name like \"azure:files\", with credentials in {StorageSettings.ConnectionStringVariable}");
    }

    /// <summary>Whether local storage has been opened in this data folder.</summary>
    public static bool HasLocal(string dataFolder) => File.Exists(Path.Join(dataFolder, LogsFile));

    public Task<Stores> OpenAsync(string dataFolder, StorageSettings settings, CancellationToken cancellationToken) =>
        azureName is null
            ? Task.FromResult(OpenLocal(dataFolder, settings))
            : OpenAzureAsync(azureName, settings, cancellationToken);

    public override string ToString() => azureName is null ? LocalText : AzurePrefix + azureName;

    private static Stores OpenLocal(string dataFolder, StorageSettings settings) => new(
        new SqliteLogStore(Path.Join(dataFolder, LogsFile), settings.OnlyReads),
        new FileBlockStore(Path.Join(dataFolder, "blocks")));

    // Compiling a call into the Azure back end loads its libraries, which a local repository should not pay for.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Task<Stores> OpenAzureAsync(
        string name, StorageSettings settings, CancellationToken cancellationToken) =>
        AzureAccount.OpenAsync(name, settings, cancellationToken);

    private static bool IsTableAndContainerName(string name) =>
        name is { Length: >= 3 and <= 63 } and not "tables"
        && char.IsAsciiLetterLower(name[0])
        && name.All(c => char.IsAsciiLetterLower(c) || char.IsAsciiDigit(c));
}
