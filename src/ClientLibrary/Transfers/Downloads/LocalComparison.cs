using Cryptonite.Boxes;
using Cryptonite.Cryptography;
using Cryptonite.LocalFiles;
using Cryptonite.Protocol;

namespace Cryptonite.Transfers.Downloads;

/// <summary>Tells whether a local file holds a stored version's bytes, without downloading them.</summary>
internal static class LocalComparison
{
    public static async Task<bool> MatchesAsync(
        BoxHandle box, DFile stored, LocalEntry local, CancellationToken cancellationToken)
    {
        if (stored.Kind != local.Kind || local.Problem is not null || stored.Kind != FileKind.File)
        {
            return stored.Kind == local.Kind && local.Problem is null && stored.LinkTarget == local.LinkTarget;
        }

        if (stored.Size != local.Size || stored.Metadata is null)
        {
            return false;
        }

        using var buffers = new BlockBuffers(1);
        BlockBuffer scratch = await buffers.RentAsync(cancellationToken);
        using var source = SourceFile.Open(local);
        long start = 0;
        await foreach (Part extent in await ExtentsAsync(box, stored.Row!, cancellationToken))
        {
            cancellationToken.ThrowIfCancellationRequested();
            Memory<byte> bytes = scratch.Slice(0, extent.StoredLength);
            source.ReadExactly(start, bytes.Span[..(int)extent.Length]);
            if (!ExtentCipher.Holds(stored.Metadata.ContentKey, extent, bytes.Span))
            {
                return false;
            }

            start += extent.Length;
        }

        source.EnsureUnchanged();
        return true;
    }

    private static async Task<IAsyncEnumerable<Part>> ExtentsAsync(
        BoxHandle box, VersionRow version, CancellationToken cancellationToken)
    {
        Content content = version.Content;
        if (content.Parts.All(part => part.IsExtent))
        {
            return content.Parts.ToAsyncEnumerable();
        }

        ReadAccess access = await ReadAccess.RequestAsync(box, ReadPurpose.Verify, [version], cancellationToken);
        return access.ExtentsAsync(content, 0, content.Length, cancellationToken).Select(extent => extent.Part);
    }
}
