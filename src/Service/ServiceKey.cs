using System.Text;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Service;

/// <summary>The service's secrets, all from one seed. Instances that share it can stand in for each other.</summary>
/// <remarks>A key file holds the seed. That of a replacement key also holds its repository's fingerprint, which tells
/// it from a key that was given by mistake.</remarks>
internal sealed class ServiceKey(Secret seed, Hash replacementFor = default) : IDisposable
{
    private readonly Secret ticketKey = seed.Derive(Labels.TicketKey);
    private readonly Secret passKey = seed.Derive(Labels.PassKey);

    public SigningKey Signing { get; } = new(seed);

    public static ServiceKey Parse(string text)
    {
        (Secret seed, Hash replacementFor) = ServiceKeyFile.Parse(text);
        return new ServiceKey(seed, replacementFor);
    }

    /// <summary>
    /// Makes a key file unless there is one. Of several processes that race, one wins and all read its key.
    /// </summary>
    public static bool CreateFile(string path, Hash replacementFor = default)
    {
        using var key = new ServiceKey(Secret.Random(), replacementFor);
        return key.TrySave(path);
    }

    /// <returns>False, with nothing changed, if the file exists.</returns>
    public bool TrySave(string path) =>
        Disk.TryCreateFile(path, Encoding.ASCII.GetBytes(ServiceKeyFile.Format(seed, replacementFor)));

    public bool IsCurrentFor(TrustAnchor anchor) => anchor.ServiceKeys[^1].Fingerprint == Signing.Fingerprint;

    /// <summary>Whether this key was made to replace the repository's, and no record has named it yet.</summary>
    public bool IsWaitingFor(TrustAnchor anchor) =>
        replacementFor == anchor.Repository && !anchor.IsService(Signing.Fingerprint);

    /// <summary>The seed of the setup invitation's one-time key.</summary>
    public Secret SetupSeed() => seed.Derive(Labels.SetupSeed);

    /// <summary>Says that this writer's part is stored in this box and upload, and matches its root.</summary>
    public Bytes16 Ticket(BoxId box, UploadId upload, Fingerprint writer, Part part)
    {
        Span<byte> encoded = stackalloc byte[Part.EncodedLength];
        part.CopyTo(encoded);
        return Bytes16.Mac(ticketKey.Span, [.. box.Hash.Span, .. upload.Value.Span, .. writer.Hash.Span, .. encoded]);
    }

    /// <summary>Says that this member's request for the block is in the access log.</summary>
    public Bytes16 PassMac(BlockPass pass, Fingerprint reader) => Bytes16.Mac(
        passKey.Span,
        [
            .. pass.Box.Hash.Span, .. RowKey.Of(pass.Upload.Value, pass.Number), (byte)(pass.IsIndex ? 1 : 0),
            .. reader.Hash.Span
        ]);

    public void Dispose()
    {
        Signing.Dispose();
        ticketKey.Dispose();
        passKey.Dispose();
        seed.Dispose();
    }
}
