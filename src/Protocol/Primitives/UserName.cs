using System.Buffers;

namespace Cryptonite.Protocol;

/// <summary>User names are lower-case ASCII, so that no two of them look alike or need escaping anywhere.</summary>
internal static class UserName
{
    private static readonly SearchValues<char> Allowed =
        SearchValues.Create("abcdefghijklmnopqrstuvwxyz0123456789._-@+");

    public static bool IsValid(string name) =>
        name.Length is > 0 and <= Limits.UserNameLength
        && char.IsAsciiLetterOrDigit(name[0])
        && !name.AsSpan().ContainsAnyExcept(Allowed)
        && Hash.TryParse(name) is null;

    /// <summary>The name that a person means by <paramref name="typed"/>.</summary>
    public static string Parse(string typed)
    {
        string name = Fold(typed);
        return IsValid(name)
            ? name
            : throw new InvalidInputException(
                // A longer text may be an invitation that was pasted in the wrong place.
                name.Length > Limits.UserNameLength
                    ? $"a text of {name.Length} characters is not a user name"
                    : $"\"{typed.Trim()}\" is not a user name",
                $"use up to {Limits.UserNameLength} of a-z, 0-9 and . _ - @ +, starting with a letter or digit");
    }

    /// <summary>Only ASCII is lowered, so that the Kelvin sign cannot pass for a "k".</summary>
    public static string Fold(string typed) =>
        typed.Trim() is var trimmed && System.Text.Ascii.IsValid(trimmed) ? trimmed.ToLowerInvariant() : trimmed;

    public static string Read(Decoder input)
    {
        string name = input.Text(Limits.UserNameLength);
        Refusal.Malformed.Unless(IsValid(name), "a user name is not valid");
        return name;
    }
}
