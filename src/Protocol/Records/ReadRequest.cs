namespace Cryptonite.Protocol;

internal enum ReadPurpose
{
    /// <summary>To decrypt the files.</summary>
    Get = 1,

    /// <summary>To check stored bytes, or a local copy, against the signed roots.</summary>
    Verify = 2,
}

/// <summary>A member's signed request for the ciphertext of some versions. It goes into the box's access log.</summary>
internal sealed record ReadRequest(ReadPurpose Purpose, IReadOnlyList<VersionId> Versions)
    : RecordBody(RecordKind.ReadRequest)
{
    public static ReadRequest Read(Decoder input) => new(
        (ReadPurpose)input.Array(2).Int32((int)ReadPurpose.Get, (int)ReadPurpose.Verify),
        input.List<VersionId>(Limits.ReadRequestFiles));

    public override void Write(Encoder output) => output.Array(2).Int((int)Purpose).List(Versions);
}

internal readonly record struct VersionId(Bytes16 File, long Number) : IEncodable<VersionId>
{
    public static VersionId Read(Decoder input) => new(input.Array(2).Bytes16(), input.Int(min: 1));

    public void Write(Encoder output) => output.Array(2).Bytes16(File).Int(Number);
}
