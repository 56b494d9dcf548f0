using System.Collections.Concurrent;
using Cryptonite.Protocol;

namespace Cryptonite.Files;

/// <summary>The paths in commits that this client is making, so that it need not decrypt what it just sealed.</summary>
internal sealed class OwnPaths
{
    private readonly ConcurrentDictionary<Bytes16, (int Epoch, byte[] Envelope, string Path)> sealedHere = new();

    public void Add(Bytes16 file, int epoch, byte[] envelope, string path) =>
        sealedHere[file] = (epoch, envelope, path);

    /// <summary>The version's path, if its metadata is the very envelope that was sealed here.</summary>
    public string? Of(VersionRow version) => sealedHere.TryGetValue(version.File, out var own)
        && own.Epoch == version.Metadata.Epoch && version.Metadata.Sealed.Span.SequenceEqual(own.Envelope)
            ? own.Path
            : null;

    public void Forget(Bytes16 file) => sealedHere.TryRemove(file, out _);
}
