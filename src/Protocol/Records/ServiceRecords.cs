namespace Cryptonite.Protocol;

/// <summary>The service bars further commits from an upload, so that its unused blocks can be swept.</summary>
internal sealed record CloseUpload(UploadId Upload) : RecordBody(RecordKind.CloseUpload)
{
    public static CloseUpload Read(Decoder input) => new(new UploadId(input.Array(1).Bytes16()));

    public override void Write(Encoder output) => output.Array(1).Bytes16(Upload.Value);
}

/// <summary>
/// The service says that a block now lies under another generation's name, with every offset as before.
/// </summary>
/// <param name="From">The generation that it had. A block is first stored as generation zero.</param>
internal sealed record MoveBlock(UploadId Upload, long Number, long From, long To) : RecordBody(RecordKind.MoveBlock)
{
    public static MoveBlock Read(Decoder input) =>
        new(new UploadId(input.Array(4).Bytes16()), input.Int(), input.Int(), input.Int(min: 1));

    public override void Write(Encoder output) => output.Array(4).Bytes16(Upload.Value).Int(Number).Int(From).Int(To);
}

/// <summary>The service's note, in an access log, of a record that it refused.</summary>
internal sealed record Refused(Fingerprint User, RecordKind Attempted, Hash Record, Refusal Reason)
    : RecordBody(RecordKind.Refused)
{
    public static Refused Read(Decoder input) =>
        new(input.Array(4).Fingerprint(), (RecordKind)input.Int32(), input.Hash(), (Refusal)input.Int32());

    public override void Write(Encoder output) =>
        output.Array(4).Fingerprint(User).Int((int)Attempted).Hash(Record).Int((int)Reason);
}

/// <summary>The service's hint, in a user's box list, that a box may concern them.</summary>
/// <param name="NameTag">In the creator's own list, the tag of the box's name; otherwise zero.</param>
/// <param name="Replaces">The deleted box that had this name before, or zero.</param>
internal sealed record Listing(BoxId Box, Fingerprint Creator, Bytes16 NameTag, BoxId Replaces)
    : RecordBody(RecordKind.Listing), IEncodable<Listing>
{
    public static Listing Read(Decoder input) =>
        new(new BoxId(input.Array(4).Hash()), input.Fingerprint(), input.Bytes16(), new BoxId(input.Hash()));

    public override void Write(Encoder output) =>
        output.Array(4).Hash(Box.Hash).Fingerprint(Creator).Bytes16(NameTag).Hash(Replaces.Hash);
}
