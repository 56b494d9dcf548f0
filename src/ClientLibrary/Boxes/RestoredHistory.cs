namespace Cryptonite;

/// <summary>A log whose earlier history was given up.</summary>
/// <param name="Box">The box's address or id. Null for the directory of users.</param>
/// <param name="IsAccessLog">Whether it is the box's record of reads, and not that of its changes.</param>
/// <param name="Owed">What must be done before this identity writes or shares there again, a few words each.</param>
public sealed record RestoredHistory(string? Box, bool IsAccessLog, IReadOnlyList<string> Owed);
