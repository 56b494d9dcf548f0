namespace Cryptonite;

/// <summary>Choices for a sync. By default it deletes nothing, and overwrites no change made at the
/// destination.</summary>
public sealed record SyncOptions
{
    /// <summary>Also deletes what the source does not have, unless it was changed at the destination.</summary>
    public bool Delete { get; init; }

    /// <summary>Refuses the whole sync, before it changes anything, if it would delete more entries than
    /// this.</summary>
    public long? MaxDelete { get; init; }

    /// <summary>Reads every local file, instead of trusting that one whose status is unchanged was not
    /// edited.</summary>
    public bool Checksum { get; init; }

    /// <summary>Lets the source win every conflict. A pull then loses local edits; a push leaves them in the
    /// history.</summary>
    public bool Force { get; init; }

    /// <summary>Patterns, written as in <c>.gitignore</c>, for what is neither sent, fetched nor deleted.</summary>
    public IReadOnlyList<string> Exclude { get; init; } = [];

    /// <summary>Reports the changes without making them.</summary>
    public bool DryRun { get; init; }

    /// <summary>Told of each change once it is made, one at a time. In a dry run, of each that would be.</summary>
    public Action<SyncChange>? Changed { get; init; }

    /// <summary>Told of each block and each file as it is done.</summary>
    public IProgress<TransferProgress>? Progress { get; init; }

    /// <summary>A longer plan is not kept but made again as it is carried out, which bounds memory.</summary>
    internal int KeptSteps { get; init; } = 32_768;
}

/// <summary>What a sync does to one entry of the destination.</summary>
public enum SyncAction
{
    /// <summary>Adds it.</summary>
    Create,

    /// <summary>Replaces its content.</summary>
    Update,

    /// <summary>Sets its time and permissions. No content moves.</summary>
    Touch,

    /// <summary>Removes it.</summary>
    Delete,
}

/// <summary>One change to a sync's destination.</summary>
/// <param name="Action">What happens.</param>
/// <param name="Path">Where, below the synced folder. Empty for that folder itself.</param>
/// <param name="Kind">What it happens to.</param>
/// <param name="Bytes">How much content moves.</param>
public readonly record struct SyncChange(SyncAction Action, string Path, FileKind Kind, long Bytes);

/// <summary>What became of a sync, counted in files, folders and links.</summary>
/// <param name="Created">Those that were added to the destination.</param>
/// <param name="Updated">Those that got new content, times or permissions.</param>
/// <param name="Deleted">Those that were removed.</param>
/// <param name="Unchanged">Those that were alike already.</param>
/// <param name="Bytes">The plaintext bytes that moved.</param>
/// <param name="Failures">Those that were left as they were, by path, each with the reason. The rest was
/// finished.</param>
public sealed record SyncReport(
    long Created,
    long Updated,
    long Deleted,
    long Unchanged,
    long Bytes,
    IReadOnlyList<KeyValuePair<string, Exception>> Failures);
