namespace Cryptonite.LocalFiles;

/// <summary>A file being downloaded. It appears under its name whole, or not at all.</summary>
internal sealed class PendingFile(Draft draft, Placement placement, long length, DateTimeOffset modified) : IDisposable
{
    private long written;

    /// <summary>How far an earlier run wrote into the draft.</summary>
    public long FoundLength => (draft as KeptDraft)?.FoundLength ?? 0;

    /// <summary>Reads what an earlier run left, which is not to be trusted.</summary>
    public bool TryReadFound(long offset, Span<byte> bytes) => draft is KeptDraft kept && kept.TryRead(offset, bytes);

    /// <summary>Counts bytes of an earlier run as written, once they are verified.</summary>
    public void Keep(long count) => Interlocked.Add(ref written, count);

    /// <summary>Each byte is written once, in any order and from any thread.</summary>
    public void Write(long offset, ReadOnlySpan<byte> bytes)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(offset);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(offset, length - bytes.Length);
        try
        {
            draft.Write(offset, bytes);
            Interlocked.Add(ref written, bytes.Length);
        }
        catch (Exception error) when (FileSystem.IsFailure(error))
        {
            throw placement.Failure(error);
        }
    }

    /// <param name="beforeReplacing">Runs after the flush, which can take seconds, and may throw to keep the old
    /// file.</param>
    /// <exception cref="ConflictException">The name is taken and is not to be replaced.</exception>
    public void Complete(Action? beforeReplacing = null)
    {
        try
        {
            if (Interlocked.Read(ref written) < length)
            {
                throw new IOException($"only {written} of its {length} bytes arrived");
            }

            draft.SetModified(modified);
            if (!draft.TryName(placement.FullPath))
            {
                placement.EnsureReplaceable();
                draft.Flush();
                beforeReplacing?.Invoke();
                draft.Replace(placement.FullPath);
            }
        }
        catch (Exception error) when (FileSystem.IsFailure(error))
        {
            throw placement.Failure(error);
        }
    }

    public void Dispose() => draft.Dispose();
}
