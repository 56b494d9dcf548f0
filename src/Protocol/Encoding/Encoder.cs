using System.Formats.Cbor;

namespace Cryptonite.Protocol;

/// <summary>Writes canonical CBOR. An array closes itself after its last item.</summary>
internal sealed class Encoder(int capacity = 256)
{
    private readonly CborWriter writer = new(CborConformanceMode.Canonical, initialCapacity: capacity);
    private OpenArrays open;

    public Encoder Array(int count)
    {
        writer.WriteStartArray(count);
        open.Push(count);
        return CloseFinished();
    }

    public Encoder Int(long value)
    {
        writer.WriteInt64(value);
        return Wrote();
    }

    public Encoder Bool(bool value)
    {
        writer.WriteBoolean(value);
        return Wrote();
    }

    public Encoder Bytes(ReadOnlySpan<byte> value)
    {
        writer.WriteByteString(value);
        return Wrote();
    }

    public Encoder Text(string? value)
    {
        if (value is null)
        {
            return Null();
        }

        writer.WriteTextString(value);
        return Wrote();
    }

    public Encoder Null()
    {
        writer.WriteNull();
        return Wrote();
    }

    public Encoder Hash(Hash value) => Bytes(value.Span);

    public Encoder Bytes16(Bytes16 value) => Bytes(value.Span);

    public Encoder Fingerprint(Fingerprint value) => Hash(value.Hash);

    public Encoder Value<T>(T? value)
        where T : IEncodable<T>
    {
        if (value is null)
        {
            return Null();
        }

        value.Write(this);
        return this;
    }

    public Encoder List<T>(IReadOnlyCollection<T> items)
        where T : IEncodable<T> => List(items, static (output, item) => output.Value(item));

    public Encoder List<T>(IReadOnlyCollection<T> items, Func<Encoder, T, Encoder> write)
    {
        Array(items.Count);
        foreach (T item in items)
        {
            write(this, item);
        }

        return this;
    }

    public byte[] ToArray() => writer.Encode();

    /// <summary>Wipes a finished value, and makes room for the next.</summary>
    public void Reset() => writer.Reset();

    private Encoder Wrote()
    {
        open.CountItem();
        return CloseFinished();
    }

    private Encoder CloseFinished()
    {
        while (open.PopIfFinished())
        {
            writer.WriteEndArray();
        }

        return this;
    }
}
