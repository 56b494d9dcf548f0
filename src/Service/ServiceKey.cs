using System.Text;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Service;

/// <summary>The service's secrets, all from one seed. Instances that share it can stand in for each other.</summary>
internal sealed class ServiceKey(Secret seed) : IDisposable
{
    private const string Label = "servicekey";

    private readonly Secret ticketKey = seed.Derive(Labels.TicketKey);
    private readonly Secret passKey = seed.Derive(Labels.PassKey);

    public SigningKey Signing { get; } = new(seed);

    public static ServiceKey Parse(string text)
    {
        byte[] bytes = Armor.Decode(Label, text);
        return bytes.Length == Secret.Length
            ? new ServiceKey(new Secret(bytes))
            : throw new InvalidInputException("that is not a service key");
    }

    /// <summary>Makes a key file unless there is one. Of several processes that race, one wins and all read its key.</summary>
    public static void CreateFile(string path)
    {
        using Secret seed = Secret.Random();
        Disk.TryCreateFile(path, Encoding.ASCII.GetBytes(Armor.Encode(Label, seed.Span) + "\n"));
    }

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
        [.. pass.Box.Hash.Span, .. RowKey.Of(pass.Upload.Value, pass.Number), (byte)(pass.IsIndex ? 1 : 0), .. reader.Hash.Span]);

    public void Dispose()
    {
        Signing.Dispose();
        ticketKey.Dispose();
        passKey.Dispose();
        seed.Dispose();
    }
}
