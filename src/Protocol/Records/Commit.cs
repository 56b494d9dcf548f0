namespace Cryptonite.Protocol;

/// <summary>File changes under one signature. They apply together or not at all.</summary>
/// <param name="Epoch">The epoch under which their metadata is sealed and their paths are tagged.</param>
internal sealed record Commit(int Epoch, IReadOnlyList<FileChange> Changes) : RecordBody(RecordKind.Commit)
{
    public override IEnumerable<SealedPart> SealedParts =>
        Changes.Where(change => change.Claim is not null).Select(change => change.Claim!.Metadata);

    public static Commit Read(Decoder input) =>
        new(input.Array(2).Int32(min: 1), input.List<FileChange>(Limits.CommitChanges));

    public override void Write(Encoder output) => output.Array(2).Int(Epoch).List(Changes);
}

internal enum ChangeKind
{
    Post = 1,
    Put = 2,
    Move = 3,
    Restore = 4,
    Delete = 5,
    Purge = 6,
}

/// <summary>
/// Makes version <c>Replaces + 1</c> of a file. A post is also the file's header: its signer is the owner.
/// </summary>
/// <param name="Claim">Absent for a delete or a purge.</param>
/// <param name="Content">Present for a post or a put.</param>
/// <param name="Source">The version whose content a restore brings back, and otherwise zero.</param>
internal sealed record FileChange(
    ChangeKind Kind, Bytes16 File, long Replaces, PathClaim? Claim = null, Content? Content = null, long Source = 0)
    : IEncodable<FileChange>
{
    public static FileChange Read(Decoder input)
    {
        var kind = (ChangeKind)input.Array(6).Int32((int)ChangeKind.Post, (int)ChangeKind.Purge);
        var change = new FileChange(
            kind, input.Bytes16(), input.Int(), input.Optional<PathClaim>(), input.Optional<Content>(), input.Int());
        Refusal.Malformed.Unless(
            (change.Replaces == 0) == (kind is ChangeKind.Post)
            && (change.Claim is null) == (kind is ChangeKind.Delete or ChangeKind.Purge)
            && (change.Content is not null) == (kind is ChangeKind.Post or ChangeKind.Put)
            && (change.Source != 0) == (kind is ChangeKind.Restore),
            "a file change does not have the fields of its kind");
        return change;
    }

    public void Write(Encoder output) =>
        output.Array(6).Int((int)Kind).Bytes16(File).Int(Replaces).Value(Claim).Value(Content).Int(Source);
}

/// <summary>A version's sealed metadata, and the keyed tag of the path in it, which catches racing posts.</summary>
internal sealed record PathClaim(Bytes16 Tag, SealedPart Metadata) : IEncodable<PathClaim>
{
    public static PathClaim Read(Decoder input) => new(input.Array(2).Bytes16(), SealedPart.Read(input));

    public void Write(Encoder output) => output.Array(2).Bytes16(Tag).Value(Metadata);
}
