namespace Cryptonite;

/// <summary>Choices for reading a copy of a repository's storage.</summary>
public sealed class RecoverOptions : TransferOptions
{
    /// <summary>Asked for the passphrase if the export has one.</summary>
    public Func<CancellationToken, ValueTask<string>>? Passphrase { get; init; }

    /// <summary>Also writes replaced and deleted versions, to <c>+history/USER/BOX/ENTRY/PATH</c>.</summary>
    public bool History { get; init; }

    /// <summary>Accepts a copy that lacks history which the export has seen. Otherwise that is a rollback.</summary>
    public bool AcceptOlder { get; init; }

    /// <summary>Replaces local files that differ. Otherwise each is a conflict.</summary>
    public bool Overwrite { get; init; }
}
