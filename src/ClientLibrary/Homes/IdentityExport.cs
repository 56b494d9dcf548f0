using System.Security.Cryptography;
using Cryptonite.Cryptography;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Homes;

/// <summary>All that a new machine needs: the seed, the repository and every pin.</summary>
/// <remarks>Its token holds <c>[version, locked, bytes]</c>, and the bytes, under the passphrase if locked, hold
/// <c>[seed, binding, [[log, [[key, value]…]]…]]</c>. The pins are locked too, because they hold the names of
/// boxes.</remarks>
internal sealed record IdentityExport(Secret Seed, Binding Binding, IReadOnlyList<PinnedLog> Pins)
    : IEncodable<IdentityExport>
{
    public const int MaxRows = 1 << 20;

    private const string Label = "identity";

    /// <summary>Mail programs break longer lines, and some mark the break.</summary>
    private const int LineLength = 76;

    public static IdentityExport Read(Decoder input) => new(
        new Secret(input.Array(3).Exactly(Secret.Length).Span), Binding.Read(input), input.List<PinnedLog>(MaxRows));

    /// <returns>The export, and the passphrase that opened it if it was locked.</returns>
    public static async Task<(IdentityExport Export, string? Passphrase)> OpenAsync(
        string token, CryptoniteOptions options, CancellationToken cancellationToken)
    {
        byte[] payload = Armor.Decode(Label, token);
        (bool isLocked, ReadOnlyMemory<byte> bytes) =
            Decoder.Decode(payload, static input =>
                (input.VersionedArray(3).Bool(), input.Bytes(Armor.MaxPayloadLength)));
        string? passphrase = isLocked ? await StoredIdentity.AskAsync(options, cancellationToken) : null;
        ReadOnlyMemory<byte> plain = passphrase is null ? bytes : PassphraseLock.Unlock(bytes.Span, passphrase);
        return (Decoder.Decode<IdentityExport>(plain), passphrase);
    }

    public void Write(Encoder output) => output.Array(3).Bytes(Seed.Span).Value(Binding).List(Pins);

    public string ToToken(string? passphrase)
    {
        byte[] plain = this.Encode();
        byte[] payload = new Encoder().Array(3).Int(Limits.Version).Bool(passphrase is not null)
            .Bytes(passphrase is null ? plain : PassphraseLock.Lock(plain, passphrase)).ToArray();
        CryptographicOperations.ZeroMemory(plain);
        return string.Concat(Armor.Encode(Label, payload).Chunk(LineLength).Select(line => new string(line) + "\n"));
    }
}

/// <summary>One log's pins as raw rows, so that every table travels, whatever it holds.</summary>
internal sealed record PinnedLog(LogId Log, IReadOnlyList<(byte[] Key, byte[] Value)> Rows)
    : IEncodable<PinnedLog>, IStateView
{
    public static List<PinnedLog> AllIn(StateStore pins)
    {
        List<LogId> logs = pins.Logs();
        return pins.Read(LogId.Directory, snapshot =>
            logs.ConvertAll(log => new PinnedLog(log, snapshot.Of(log).RawRows())));
    }

    public static PinnedLog Read(Decoder input) => new(
        LogId.Read(input.Array(2)),
        input.List(IdentityExport.MaxRows, static row =>
            (row.Array(2).Bytes(4096).ToArray(), row.Bytes(int.MaxValue).ToArray())));

    public void Write(Encoder output) =>
        output.Array(2).Value(Log).List(Rows, static (rows, row) => rows.Array(2).Bytes(row.Key).Bytes(row.Value));

    public byte[]? Get(byte[] key) => Rows.FirstOrDefault(row => KeyComparer.Instance.Equals(row.Key, key)).Value;
}
