using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Auditing;

/// <summary>The file of an export. Its frames are a manifest, the exporter's signature on it, and then every entry of
/// the directory, the change log and the access log.</summary>
/// <remarks>Any beginning of a log is a valid log, so only the signed manifest tells a whole export from a cut
/// one.</remarks>
internal static class AuditExport
{
    public const string Label = "audit";

    public static void Write(Stream destination, Ledger ledger, Session session, CancellationToken cancellationToken)
    {
        SigningKey key = session.Identity.Signing;
        Checkpoint directory = session.Replica.Read(LogId.Directory, state => state.Head());
        byte[] manifest = new Manifest(
            session.Binding.Repository, ledger.Box, key.Signer, directory, ledger.Head(ledger.Changes),
            ledger.Head(ledger.Access)).Encode();
        var file = FrameWriter.Start(destination, Label);
        file.Write(manifest);
        file.Write(key.Sign(Hash.Of(Labels.SignedExport, manifest)));
        foreach (Entry[] page in Ledger.Pages(session.Replica, LogId.Directory, directory.Position))
        {
            Ledger.RequireIssued(session.Logs.Anchor(), LogId.Directory, page);
            Array.ForEach(page, entry => file.Write(entry.Encode()));
        }

        foreach (Entry entry in ledger.Entries(ledger.Changes).Concat(ledger.Entries(ledger.Access)))
        {
            cancellationToken.ThrowIfCancellationRequested();
            file.Write(entry.Encode());
        }
    }

    public static AuditTrail Read(Stream export, string repository, CancellationToken cancellationToken) =>
        FrameReader.Judge(export, Label, repository, (file, fingerprint) =>
        {
            Manifest manifest = ReadManifest(file, fingerprint);
            var ledger = new Ledger(manifest.Box);
            try
            {
                ReadLogs(file, manifest, ledger, cancellationToken);
                ledger.Store.Check(ledger.Changes, box => CheckAcrossLogs(box, manifest));
                var names = new AuditNames(ledger, ledger.Store);
                return new AuditTrail(ledger, names, null) { ExportedBy = names.User(manifest.Exporter.Fingerprint) };
            }
            catch
            {
                ledger.Dispose();
                throw;
            }
        });

    private static Manifest ReadManifest(FrameReader file, Hash repository)
    {
        byte[] signed = file.Read();
        Manifest manifest = Decoder.Decode<Manifest>(signed);
        Refusal.BadSignature.Unless(
            manifest.Exporter.Signed(Hash.Of(Labels.SignedExport, signed), file.Read()),
            "its exporter's signature is not valid");
        Refusal.Damaged.Unless(manifest.Repository == repository, $"it is for repository {manifest.Repository}");
        return manifest;
    }

    private static void ReadLogs(
        FrameReader file, Manifest manifest, Ledger ledger, CancellationToken cancellationToken)
    {
        (LogId, Checkpoint)[] logs =
        [
            (LogId.Directory, manifest.Directory), (ledger.Changes, manifest.Changes), (ledger.Access, manifest.Access),
        ];
        foreach ((LogId log, Checkpoint end) in logs)
        {
            TrustAnchor anchor = ledger.Store.Read(LogId.Directory, directory => directory.Directory()?.Anchor)
                ?? new TrustAnchor(manifest.Repository, []);
            foreach (List<UnverifiedEntry> page in file.Pages(end.Position))
            {
                cancellationToken.ThrowIfCancellationRequested();
                ledger.Add(log, Replay.Verify(log, page), anchor);
            }

            Refusal.Damaged.Unless(ledger.Head(log) == end, $"{log} does not end where its exporter signed");
        }

        file.RequireEnd();
    }

    private static void CheckAcrossLogs(LogState box, Manifest manifest)
    {
        Refusal.Damaged.Unless(
            box.RoleOf(manifest.Exporter.Fingerprint) != Role.None, "its exporter is not a member of the box");
        Refusal.Damaged.Unless(
            box.Of(LogId.Directory).Includes(box.Box()!.Directory), "its directory is not the one that the owners saw");
    }

    internal sealed record Manifest(
        Hash Repository, BoxId Box, Signer Exporter, Checkpoint Directory, Checkpoint Changes, Checkpoint Access)
        : IEncodable<Manifest>
    {
        public static Manifest Read(Decoder input) => new(
            input.VersionedArray(7).Hash(), new BoxId(input.Hash()), Signer.Read(input), Checkpoint.Read(input),
            Checkpoint.Read(input), Checkpoint.Read(input));

        public void Write(Encoder output) => output.Array(7).Int(Limits.Version).Hash(Repository).Hash(Box.Hash)
            .Value(Exporter).Value(Directory).Value(Changes).Value(Access);
    }
}
