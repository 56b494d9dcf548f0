namespace Cryptonite.Protocol;

/// <summary>
/// What the service adds to a record: its place, the time in Unix milliseconds, and the receipt's signature.
/// </summary>
internal sealed record Stamp(long Position, Hash Previous, long Time, ReadOnlyMemory<byte> Signature)
    : IEncodable<Stamp>
{
    private const long LastMillisecond = 253_402_300_799_999;

    public static Stamp Read(Decoder input) => new(
        input.Array(4).Int(1, Checkpoint.MaxPosition), input.Hash(), input.Int(max: LastMillisecond),
        input.Signature());

    public void Write(Encoder output) => output.Array(4).Int(Position).Hash(Previous).Int(Time).Bytes(Signature.Span);
}

/// <summary>An entry's bytes and sealed parts as storage or the service gave them.</summary>
internal sealed record UnverifiedEntry(ReadOnlyMemory<byte> Bytes, ReadOnlyMemory<byte> Sealed)
    : IEncodable<UnverifiedEntry>
{
    public static UnverifiedEntry Read(Decoder input) =>
        new(input.Array(2).Bytes(Limits.EntryBytes), input.Bytes(Limits.EntryBytes));

    public void Write(Encoder output) => output.Array(2).Bytes(Bytes.Span).Bytes(Sealed.Span);

    /// <summary>
    /// Checks the record's signature. The chain, the rules and the receipt are for the replay to check.
    /// </summary>
    public Entry Verify()
    {
        (Stamp stamp, SignedRecord signed) = Split();
        return new Entry(stamp, signed.Verify(), Sealed);
    }

    /// <summary>The receipt that the entry carries, with nothing verified.</summary>
    public Receipt ClaimedReceipt()
    {
        (Stamp stamp, SignedRecord signed) = Split();
        return new Receipt(Entry.Link(stamp.Position, stamp.Previous, stamp.Time, signed.Id()), stamp.Signature);
    }

    public (Stamp Stamp, SignedRecord Record) Split() =>
        Decoder.Decode(Bytes, static input => (Stamp.Read(input.Array(2)), SignedRecord.Read(input)));
}

/// <summary>A record, its signature checked, at its place in a log.</summary>
internal sealed class Entry(Stamp stamp, Record record, ReadOnlyMemory<byte> sealedParts)
{
    public Stamp Stamp => stamp;

    public Record Record => record;

    /// <summary>
    /// The record's sealed parts, end to end. Not yet compared with their hashes; purged ones are zeros.
    /// </summary>
    public ReadOnlyMemory<byte> Sealed => sealedParts;

    public long Position => stamp.Position;

    public Fingerprint Author => record.Signer.Fingerprint;

    public Checkpoint Checkpoint { get; } = Link(stamp.Position, stamp.Previous, stamp.Time, record.Id);

    public Receipt Receipt => new(Checkpoint, stamp.Signature);

    /// <summary>Places a record after <paramref name="head"/> and signs its receipt.</summary>
    public static Entry Countersign(
        Record record, ReadOnlyMemory<byte> sealedParts, Checkpoint head, DateTimeOffset now, SigningKey service)
    {
        long time = now.ToUnixTimeMilliseconds();
        Checkpoint link = Link(head.Position + 1, head.Hash, time, record.Id);
        byte[] signature = service.Sign(Receipt.Digest(record.Repository, record.Log, link));
        return new Entry(new Stamp(link.Position, head.Hash, time, signature), record, sealedParts);
    }

    public byte[] Encode() =>
        new Encoder(record.Signed.Bytes.Length + 256).Array(2).Value(stamp).Value(record.Signed).ToArray();

    // Only signed bytes are hashed, never signatures: anyone can turn one valid ECDSA signature into another.
    public static Checkpoint Link(long position, Hash previous, long time, Hash record) => new(
        position,
        Hash.Of(Labels.Entry, new Encoder().Array(4).Int(position).Hash(previous).Int(time).Hash(record).ToArray()));
}
