namespace Cryptonite.Protocol;

/// <summary>
/// A value with exactly one encoding: canonical CBOR made of arrays, integers, strings, booleans and null.
/// </summary>
internal interface IEncodable<TSelf>
    where TSelf : IEncodable<TSelf>
{
    static abstract TSelf Read(Decoder input);

    void Write(Encoder output);
}

internal static class Encodable
{
    public static byte[] Encode<T>(this T value)
        where T : IEncodable<T> => new Encoder().Value(value).ToArray();
}
