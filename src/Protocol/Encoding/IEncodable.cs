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
    private const int LargestKept = 16 * 1024;

    // A commit encodes several rows per file, and a fresh writer for each would be most of its garbage.
    [ThreadStatic]
    private static Encoder? idle;

    public static byte[] Encode<T>(this T value)
        where T : IEncodable<T>
    {
        Encoder output = idle ?? new Encoder();
        idle = null;
        byte[] bytes = output.Value(value).ToArray();
        output.Reset();
        idle = bytes.Length <= LargestKept ? output : null;
        return bytes;
    }
}
