using System.Text;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Logs;

/// <summary>Two receipts for one log that cannot both be its history.</summary>
/// <param name="Repository">The repository's fingerprint.</param>
/// <param name="Log">The log that both receipts are for.</param>
/// <param name="Seen">What the service had signed before.</param>
/// <param name="Served">What it signs now: another entry at that position, an earlier head, or nothing.</param>
internal sealed record Evidence(Hash Repository, LogId Log, Receipt Seen, Receipt? Served) : IEncodable<Evidence>
{
    public const string Label = "evidence";

    public static Evidence Read(Protocol.Decoder input) =>
        new(input.VersionedArray(5).Hash(), LogId.Read(input), Receipt.Read(input), input.Optional<Receipt>());

    public void Write(Protocol.Encoder output) => output.Array(5).Int(Limits.Version).Hash(Repository).Value(Log).Value(Seen).Value(Served);

    /// <summary>Saves the receipts in the home, and describes what they show.</summary>
    public IntegrityException Report(Session session)
    {
        string folder = Path.Join(session.Home.Folder, "evidence");
        string path = Path.Join(folder, $"{Log.Name}-{Seen.Position}");
        Disk.CreatePrivateFolder(folder);
        Disk.TryCreateFile(path, Encoding.ASCII.GetBytes(Armor.Encode(Label, this.Encode()) + "\n"));
        string what = Served?.Position == Seen.Position
            ? $"has a different history from the one seen before, at entry {Seen.Position}"
            : $"was rolled back from entry {Seen.Position} to {Served?.Position ?? 0}";
        return new IntegrityException(
            $"{Log} {what}", $"the evidence is in {path}; only if a backup was restored on purpose, run \"cryptonite trust reset\"");
    }
}
