using Cryptonite.Auditing;
using Cryptonite.Logs;
using Cryptonite.Protocol;

namespace Cryptonite;

/// <summary>What an evidence file proves to someone who knows only the repository's fingerprint.</summary>
public sealed class EvidenceReport
{
    private EvidenceReport(Evidence evidence, KeyHistory keys)
    {
        Receipt[] receipts = evidence.Served is { } served ? [evidence.Seen, served] : [evidence.Seen];
        NamedServiceKey[] signers = [.. receipts.Select(receipt => keys.SignerOf(evidence.Log, receipt)
            ?? throw new IntegrityException($"the service did not sign its receipt for entry {receipt.Position}"))];
        (ProvesFork, Log, Position) = (evidence.IsFork, evidence.Log.Name, evidence.Seen.Position);
        Findings =
        [
            .. receipts.Select(receipt =>
                $"the service signed entry {receipt.Position} of {evidence.Log} with hash {receipt.Checkpoint.Hash}"),
            .. signers.Distinct().Select(Describe),
            Conclusion(evidence),
        ];
    }

    /// <summary>Whether the service's key signed two different entries at one position. If not, the file shows only
    /// that the log once reached <see cref="Position"/>.</summary>
    public bool ProvesFork { get; }

    /// <summary>The log: <c>directory</c>, or <c>changes-</c> or <c>access-</c> and a box's id.</summary>
    public string Log { get; }

    /// <summary>The position of the entry that the service signed, once or twice.</summary>
    public long Position { get; }

    /// <summary>What was signed, by which key, and what follows from it, a sentence each.</summary>
    public IReadOnlyList<string> Findings { get; }

    /// <summary>Checks an evidence file. It needs no home and no connection.</summary>
    /// <param name="file">The file, read from its position to its end.</param>
    /// <param name="repository">The repository's fingerprint, from a source that the caller trusts.</param>
    /// <exception cref="IntegrityException">The file is altered, or from another repository.</exception>
    public static EvidenceReport Verify(Stream file, string repository) =>
        FrameReader.Judge(file, Evidence.Label, repository, (frames, fingerprint) =>
        {
            Evidence evidence = frames.Read<Evidence>();
            Refusal.Damaged.Unless(evidence.Repository == fingerprint, $"it is for repository {evidence.Repository}");
            KeyHistory keys = KeyHistory.Read(frames, fingerprint);
            frames.RequireEnd();
            return new EvidenceReport(evidence, keys);
        });

    // An administrator can name any key, even one of their own, so a later key is only as good as their word.
    private static string Describe(NamedServiceKey signer) => signer.Position == 1
        ? $"the signing key is {signer.Key}, which the repository's first record names"
        : $"the signing key is {signer.Key}, which is the service's only on the word of administrator "
            + $"{signer.Administrator}, in entry {signer.Position} of the directory";

    private static string Conclusion(Evidence evidence) => evidence.IsFork
        ? $"this proves a fork: two different histories were signed at entry {evidence.Seen.Position}"
        : $"this shows only that the log had reached entry {evidence.Seen.Position}; it does not prove that a shorter "
            + "one was served later, so ask the service for that entry";
}
