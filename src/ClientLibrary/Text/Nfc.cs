using System.Text;

namespace Cryptonite.Text;

/// <summary>
/// Unicode normalization form C (UAX #15). <see cref="string.Normalize()"/> does nothing in a program that runs
/// without ICU, and a passphrase must give the same key in every program.
/// </summary>
internal static class Nfc
{
    // Hangul syllables compose by arithmetic, from a leading consonant, a vowel and maybe a trailing consonant.
    private const int FirstSyllable = 0xac00;
    private const int FirstLead = 0x1100;
    private const int FirstVowel = 0x1161;
    private const int NoTrail = 0x11a7;
    private const int Leads = 19;
    private const int Vowels = 21;
    private const int Trails = 28;

    /// <summary>Nothing below the first combining mark ever changes, so such text loads no tables.</summary>
    private const char LastStable = '\u02ff';

    private static readonly Lazy<NfcTables> Tables = new(() => new NfcTables());

    public static string Normalize(string text)
    {
        if (!text.AsSpan().ContainsAnyExceptInRange('\0', LastStable))
        {
            return text;
        }

        List<int> points = new(text.Length);
        foreach (Rune rune in text.EnumerateRunes())
        {
            Decompose(rune.Value, points);
        }

        return string.Concat(Compose(SortMarks(points)).Select(char.ConvertFromUtf32));
    }

    private static void Decompose(int point, List<int> points)
    {
        if (Tables.Value.Decompositions.TryGetValue(point, out int[]? parts))
        {
            Array.ForEach(parts, part => Decompose(part, points));
        }
        else
        {
            points.Add(point);
        }
    }

    /// <summary>A stable sort of each run of marks by combining class.</summary>
    private static IEnumerable<int> SortMarks(List<int> points)
    {
        int starters = 0;
        return points
            .Select(point => (Point: point, Run: ClassOf(point) == 0 ? ++starters : starters))
            .OrderBy(item => (item.Run, ClassOf(item.Point)))
            .Select(item => item.Point);
    }

    private static List<int> Compose(IEnumerable<int> points)
    {
        List<int> composed = [];
        int starter = -1;
        foreach (int point in points)
        {
            bool reaches = starter >= 0 && (starter == composed.Count - 1 || ClassOf(composed[^1]) < ClassOf(point));
            if (reaches && Pair(composed[starter], point) is int composite)
            {
                composed[starter] = composite;
                continue;
            }

            starter = ClassOf(point) == 0 ? composed.Count : starter;
            composed.Add(point);
        }

        return composed;
    }

    private static int? Pair(int first, int second) => (first, second) switch
    {
        ( >= FirstLead and < FirstLead + Leads, >= FirstVowel and < FirstVowel + Vowels) =>
            FirstSyllable + ((((first - FirstLead) * Vowels) + second - FirstVowel) * Trails),
        ( >= FirstSyllable and < FirstSyllable + (Leads * Vowels * Trails), > NoTrail and < NoTrail + Trails)
            when (first - FirstSyllable) % Trails == 0 => first + second - NoTrail,
        _ => Tables.Value.Compositions.TryGetValue((first, second), out int composite) ? composite : null,
    };

    private static int ClassOf(int point) => Tables.Value.CombiningClasses.GetValueOrDefault(point);
}
