using Cryptonite.Cryptography;
using Cryptonite.Files;
using Cryptonite.Protocol;

namespace Cryptonite.Tests.Threats;

/// <summary>A file sealed without the client, so its path can be anything. Its extents are short, a block each, and
/// lie under an index, which gives a small file the shape of a huge one.</summary>
internal sealed class HandmadeFile
{
    public const int ExtentLength = 2 * Limits.SegmentBytes;

    private readonly Party writer;
    private readonly Bytes16 nonce = Bytes16.Random();
    private readonly List<Bytes16> tickets = [];

    public HandmadeFile(Party writer, string path, byte[] content, Secret? contentKey = null)
    {
        this.writer = writer;
        Metadata = new FileMetadata(
            path, FileKind.File, DateTimeOffset.UtcNow, FileMetadata.DefaultFileMode, contentKey ?? Secret.Random());
        foreach (byte[] extent in content.Chunk(ExtentLength))
        {
            byte[] stored = [.. extent, .. new byte[ExtentLayout.TableLength(extent.Length)]];
            (Bytes16 salt, Hash root) = ExtentCipher.Seal(Metadata.ContentKey, stored, extent.Length);
            Add(new Part(0, 0, Parts.Count, 0, extent.Length, salt, root), stored);
        }

        (Part index, byte[] bytes) = IndexBlock.Build(Parts.Count, Parts);
        Add(index, bytes);
    }

    public Bytes16 Id { get; init; } = Bytes16.Random();

    public FileMetadata Metadata { get; set; }

    /// <summary>The path tag, where it is not to be the true one.</summary>
    public Bytes16? Tag { get; init; }

    public UploadId Upload => UploadId.Of(writer.Fingerprint, nonce);

    /// <summary>The extents, then the index. Each is alone in the block of its number.</summary>
    public List<Part> Parts { get; } = [];

    public List<byte[]> Blocks { get; } = [];

    public SignedClaim Claim(int block) => new BlockClaim(writer.Repository, writer.Box, nonce, [Parts[block]])
        .Sign(writer.Identity.Signing, Parts[block].IsExtent ? [] : [.. tickets]);

    public async Task<HandmadeFile> UploadAsync()
    {
        for (int i = 0; i < Blocks.Count; i++)
        {
            tickets.AddRange(await writer.CallAsync(
                (service, credential) => service.PutBlockAsync(credential, Claim(i), Blocks[i], default)));
        }

        return this;
    }

    /// <summary>The signed commit: a post, or a put if it replaces a version.</summary>
    public Submission Commit(EpochKey key, long replaces = 0, int? epoch = null)
    {
        byte[] envelope = Metadata.Seal(key, Id);
        var change = new FileChange(
            replaces == 0 ? ChangeKind.Post : ChangeKind.Put,
            Id,
            replaces,
            new PathClaim(Tag ?? key.TagPath(Metadata.Path), SealedPart.Of(envelope)),
            new Content(Upload, 1, [Parts[^1]]));
        return writer.Sign(new Commit(epoch ?? key.Number, [change])) with
        {
            Sealed = envelope,
            Tickets = [.. tickets.TakeLast(1)],
        };
    }

    public async Task<HandmadeFile> PostAsync(EpochKey? key = null)
    {
        await UploadAsync();
        await writer.SendAsync(Commit(key ?? await writer.KeyAsync()));
        return this;
    }

    public BlockCopies AddTo(BlockCopies copies)
    {
        Parts.ForEach(part => copies[(Upload, part.Block)] = Blocks[(int)part.Block]);
        return copies;
    }

    private void Add(Part part, byte[] block)
    {
        Parts.Add(part);
        Blocks.Add(block);
    }
}
