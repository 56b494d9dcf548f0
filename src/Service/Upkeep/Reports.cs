namespace Cryptonite.Service.Upkeep;

/// <summary>Something that storage should hold and does not.</summary>
/// <param name="Subject">A log, a box, or a version of a file, by id. Upkeep cannot see names.</param>
/// <param name="Problem">What is wrong with it.</param>
public sealed record Damage(string Subject, string Problem)
{
    /// <inheritdoc/>
    public override string ToString() => $"{Subject}: {Problem}";
}

/// <summary>What a check read, and what it found.</summary>
/// <param name="Logs">How many logs it replayed.</param>
/// <param name="Entries">How many entries those hold.</param>
/// <param name="Blocks">How many blocks it compared with their roots.</param>
/// <param name="Bytes">The size of those blocks.</param>
/// <param name="Damage">Empty if the repository is sound.</param>
public sealed record CheckReport(long Logs, long Entries, long Blocks, long Bytes, IReadOnlyList<Damage> Damage);

/// <summary>What a garbage collection removed.</summary>
/// <param name="UploadsClosed">Uploads that can take no further commit.</param>
/// <param name="BlocksDeleted">Blocks, stale generations and unused wraps that were deleted.</param>
/// <param name="BytesDeleted">Their size.</param>
/// <param name="BlocksRewritten">Shared blocks that were written again without what had to go.</param>
/// <param name="DraftsDeleted">Files that a crash had left half written.</param>
/// <param name="Damage">What was left alone because it is damaged.</param>
public sealed record SweepReport(
    long UploadsClosed, long BlocksDeleted, long BytesDeleted, long BlocksRewritten, int DraftsDeleted,
    IReadOnlyList<Damage> Damage);
