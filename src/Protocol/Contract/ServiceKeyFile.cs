namespace Cryptonite.Protocol;

/// <summary>The text of the service's key file. An administrator's client reads it too, to name a replacement
/// key.</summary>
internal static class ServiceKeyFile
{
    private const string Label = "servicekey";

    /// <returns>The seed, and the repository whose key it replaces: zero for a repository's first key.</returns>
    public static (Secret Seed, Hash ReplacementFor) Parse(string text)
    {
        byte[] bytes = Armor.Decode(Label, text);
        return bytes.Length switch
        {
            Secret.Length => (new Secret(bytes), default),
            Secret.Length + Hash.Length => (new Secret(bytes), new Hash(bytes.AsSpan(Secret.Length))),
            _ => throw new InvalidInputException("that is not a service key"),
        };
    }

    public static string Format(Secret seed, Hash replacementFor) =>
        Armor.Encode(Label, replacementFor == default ? seed.Span : [.. seed.Span, .. replacementFor.Span]) + "\n";
}
