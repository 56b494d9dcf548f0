namespace Cryptonite.Protocol;

/// <summary>A change log's tables about files and their blocks.</summary>
internal static class FileState
{
    /// <summary>Each file's newest version, by file.</summary>
    public static readonly Table<VersionRow> Files = new('f');

    /// <summary>Replaced versions, by file and number.</summary>
    public static readonly Table<VersionRow> History = new('v');

    /// <summary>The live file that holds each path tag.</summary>
    public static readonly Table<IdRow> PathTags = new('t');

    /// <summary>The generation of each moved block, by upload and number.</summary>
    public static readonly Table<NumberRow> Generations = new('g');

    /// <summary>The position that closed each closed upload.</summary>
    public static readonly Table<NumberRow> ClosedUploads = new('c');

    /// <summary>
    /// Files, not purged, of which a sealed part was missing; zero for the box's name. Only where they are kept.
    /// </summary>
    public static readonly Table<IdRow> MissingParts = new('x');

    /// <summary>
    /// Files changed by each commit, end to end, until the SDK has indexed them. Only where parts are kept.
    /// </summary>
    public static readonly Table<BytesRow> Unindexed = new('j');

    public static VersionRow? File(this IStateView view, Bytes16 file) => Files.Get(view, file.Span);

    public static VersionRow? Version(this IStateView view, Bytes16 file, long number) =>
        view.File(file) is { } newest && newest.Number == number ? newest : History.Get(view, RowKey.Of(file, number));

    public static long Generation(this IStateView view, UploadId upload, long block) =>
        Generations.Get(view, RowKey.Of(upload.Value, block))?.Value ?? 0;

    public static bool IsClosed(this IStateView view, UploadId upload) =>
        ClosedUploads.Get(view, upload.Value.Span) is not null;
}

/// <summary>One version of a file. A delete or a purge repeats the content of the version before it.</summary>
/// <param name="Time">When the service took the commit, in Unix milliseconds.</param>
internal sealed record VersionRow(
    Bytes16 File, long Number, ChangeKind Change, Fingerprint Owner, Fingerprint Writer, long Position, long Time,
    Bytes16 PathTag, Content Content, StoredMetadata Metadata) : IEncodable<VersionRow>
{
    public bool IsLive => Change is not (ChangeKind.Delete or ChangeKind.Purge);

    public bool IsPurged => Change is ChangeKind.Purge;

    public VersionId Id => new(File, Number);

    public static VersionRow Read(Decoder input) => new(
        input.Array(10).Bytes16(), input.Int(), (ChangeKind)input.Int32(), input.Fingerprint(), input.Fingerprint(),
        input.Int(), input.Int(), input.Bytes16(), Content.Read(input), StoredMetadata.Read(input));

    public void Write(Encoder output) => output.Array(10).Bytes16(File).Int(Number).Int((int)Change).Fingerprint(Owner)
        .Fingerprint(Writer).Int(Position).Int(Time).Bytes16(PathTag).Value(Content).Value(Metadata);
}

/// <summary>Where a version's sealed metadata lies in the log, and its bytes.</summary>
/// <param name="Sealed">Empty if it is purged or missing, or in a replica that keeps no sealed parts.</param>
internal sealed record StoredMetadata(int Epoch, long Position, int Offset, int Length, ReadOnlyMemory<byte> Sealed)
    : IEncodable<StoredMetadata>
{
    public static StoredMetadata Read(Decoder input) =>
        new(input.Array(5).Int32(), input.Int(), input.Int32(), input.Int32(), input.Bytes(Limits.SealedPartBytes));

    public void Write(Encoder output) =>
        output.Array(5).Int(Epoch).Int(Position).Int(Offset).Int(Length).Bytes(Sealed.Span);
}
