using Cryptonite.Auditing;
using Cryptonite.Embedding;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Logs;

/// <summary>Two receipts for one log that cannot both be its history.</summary>
/// <remarks>Its file holds this value and then the <see cref="KeyHistory"/>, so it needs nothing but the
/// repository's fingerprint to be judged.</remarks>
/// <param name="Repository">The repository's fingerprint.</param>
/// <param name="Log">The log that both receipts are for.</param>
/// <param name="Seen">What the service had signed before.</param>
/// <param name="Served">What it signs now: another entry at that position, an earlier head, or nothing.</param>
internal sealed record Evidence(Hash Repository, LogId Log, Receipt Seen, Receipt? Served) : IEncodable<Evidence>
{
    public const string Label = "evidence";

    private const string Reset = "only if a backup was restored on purpose, run \"cryptonite trust reset\"";

    public bool IsFork => Served?.Position == Seen.Position && Served.Checkpoint != Seen.Checkpoint;

    public static Evidence Read(Decoder input) =>
        new(input.VersionedArray(5).Hash(), LogId.Read(input), Receipt.Read(input), input.Optional<Receipt>());

    public void Write(Encoder output) =>
        output.Array(5).Int(Limits.Version).Hash(Repository).Value(Log).Value(Seen).Value(Served);

    /// <summary>Describes a history that does not extend the one that this home has seen, and saves the receipts.
    /// No transaction may be open on the replica or the pins.</summary>
    public IntegrityException Report(Session session) => Report(
        session,
        IsFork
            ? $"{Log} has a different history from the one seen before, at entry {Seen.Position}"
            : $"{Log} was rolled back from entry {Seen.Position} to {Served?.Position ?? 0}",
        session.IsRecovering ? "if the copy is older than the exported identity, add --accept-older" : Reset);

    public void Raise(Session session) => throw Report(session);

    /// <summary>Saves the receipts if the service signed them, and says where.</summary>
    public IntegrityException Report(Session session, string message, string advice)
    {
        session.Logger.Diverged(Log, Seen.Position);
        if (KeyHistory.Load(session) is not { } keys)
        {
            return new IntegrityException(message, advice);
        }

        if (Served is not null && keys.SignerOf(Log, Served) is null)
        {
            return new IntegrityException(
                $"{message}, in a reply that is not signed with the service's key",
                $"an unsigned reply is no evidence, so none was saved; {advice}");
        }

        // A replay checks only each batch's last receipt, so an earlier one may be worthless. The pin never is.
        Receipt? seen = new[] { Seen, session.Pins.Receipt(Log) }
            .FirstOrDefault(receipt => receipt is not null && keys.SignerOf(Log, receipt) is not null);
        Evidence? signed = seen is null ? null : this with { Seen = seen };
        return signed is null ? new IntegrityException(message, advice)
            : session.Home.FolderIfAny is null
                ? new IntegrityException(message, advice) { Data = { [Label] = signed.ToFile(keys) } }
                : new IntegrityException(message, $"the evidence is in {signed.Save(session, keys)}; {advice}");
    }

    private byte[] ToFile(KeyHistory keys)
    {
        using var content = new MemoryStream();
        var file = FrameWriter.Start(content, Label);
        file.Write(this.Encode());
        keys.Write(file);
        return content.ToArray();
    }

    private string Save(Session session, KeyHistory keys)
    {
        // The name differs with the receipts, so a later and stronger finding never loses to an earlier one.
        string folder = Path.Join(session.Home.Folder, "evidence");
        string path = Path.Join(folder, $"{Log.Name}-{Seen.Position}-{Hash.OfContent(this.Encode()).ToString()[..8]}");
        Disk.CreatePrivateFolder(folder);
        Disk.TryCreateFile(path, ToFile(keys));
        return path;
    }
}
