namespace Cryptonite.Protocol;

/// <summary>A log position with its hash. The default value is the empty log, an ancestor of every history.</summary>
internal readonly record struct Checkpoint(long Position, Hash Hash) : IEncodable<Checkpoint>
{
    /// <summary>Far above any real log, and low enough that arithmetic on positions cannot overflow.</summary>
    public const long MaxPosition = 1L << 53;

    public static Checkpoint Read(Decoder input) => new(input.Array(2).Int(max: MaxPosition), input.Hash());

    public void Write(Encoder output) => output.Array(2).Int(Position).Hash(Hash);
}

/// <summary>The service's signature on a checkpoint, and through the chain on every entry up to it.</summary>
internal sealed record Receipt(Checkpoint Checkpoint, ReadOnlyMemory<byte> Signature) : IEncodable<Receipt>
{
    public long Position => Checkpoint.Position;

    public static Receipt Read(Decoder input) => new(Checkpoint.Read(input.Array(2)), input.Signature());

    public static Hash Digest(Hash repository, LogId log, Checkpoint checkpoint) =>
        Hash.Of(Labels.SignedReceipt, new Encoder().Array(3).Hash(repository).Value(log).Value(checkpoint).ToArray());

    public void Write(Encoder output) => output.Array(2).Value(Checkpoint).Bytes(Signature.Span);
}

/// <summary>What a client knows about a repository before it believes any log but the directory.</summary>
/// <param name="ServiceKeys">Every key that the directory has named, oldest first.</param>
internal sealed record TrustAnchor(Hash Repository, IReadOnlyList<Signer> ServiceKeys)
{
    public bool IsService(Fingerprint signer) => ServiceKeys.Any(key => key.Fingerprint == signer);

    public bool Issued(LogId log, Receipt receipt)
    {
        Hash digest = Receipt.Digest(Repository, log, receipt.Checkpoint);
        return ServiceKeys.Reverse().Any(key => key.Signed(digest, receipt.Signature.Span));
    }
}
