using System.Text;
using Cryptonite.Cryptography;
using Cryptonite.Protocol;
using Cryptonite.Text;

namespace Cryptonite.Boxes;

/// <summary>A box's name: what people may choose, and how it is sealed.</summary>
internal static class BoxName
{
    public const int MaxLength = 100;

    private const int PaddedBytes = 64;

    public static string Parse(string typed) =>
        Nfc.Normalize(typed) is var name && IsValid(name) ? name : throw new InvalidInputException(
        $"\"{typed}\" is not a box name",
        $"use up to {MaxLength} characters, with no slash, colon or control character, and no space at either end");

    public static byte[] Seal(EpochKey first, string name)
    {
        var padded = new byte[(Encoding.UTF8.GetByteCount(name) + PaddedBytes - 1) / PaddedBytes * PaddedBytes];
        Encoding.UTF8.GetBytes(name, padded);
        return Envelope.Seal(first.Secret, Labels.BoxName, [], padded);
    }

    /// <returns>Null if the creator sealed something that is not a name.</returns>
    public static string? TryOpen(EpochKey first, ReadOnlySpan<byte> envelope) =>
        Envelope.TryOpen(first.Secret, Labels.BoxName, [], envelope) is { } padded
        && Encoding.UTF8.GetString(padded).TrimEnd('\0') is var name && IsValid(name) && Nfc.Normalize(name) == name
            ? name
            : null;

    private static bool IsValid(string name) =>
        name is { Length: > 0 and <= MaxLength } and not ("." or "..")
        && name.Trim() == name
        && !name.EnumerateRunes()
            .Any(c => Rune.IsControl(c) || c.Value is '/' or '\\' or ':' || c == Rune.ReplacementChar)
        && BoxId.TryParse(name) is null
        && FileId.TryParse(name) is null;
}
