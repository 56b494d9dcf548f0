using System.Diagnostics.CodeAnalysis;
using Cryptonite.Protocol;

namespace Cryptonite.Service.Storage;

/// <summary>The decisions about entries that every log store makes in the same way.</summary>
internal static class StoredEntries
{
    /// <summary>Whether an earlier attempt stored these very entries. Sealed parts do not count: the bytes commit to
    /// them, and a purge may have erased them since.</summary>
    public static bool AreSame(IReadOnlyList<StoredEntry> stored, IReadOnlyList<StoredEntry> offered) =>
        stored.Count == offered.Count
        && stored.Zip(offered).All(pair => pair.First.Bytes.Span.SequenceEqual(pair.Second.Bytes.Span));

    /// <summary>A copy of an entry's sealed parts with zeros in <paramref name="ranges"/>.</summary>
    public static byte[] Erase([NotNull] StoredEntry? entry, IReadOnlyList<Range> ranges)
    {
        Refusal.NotFound.Unless(entry is not null, "the entry to erase is not in the log");
        byte[] erased = entry.Sealed.ToArray();
        foreach (Range range in ranges)
        {
            int start = range.Start.GetOffset(erased.Length);
            int end = range.End.GetOffset(erased.Length);
            Refusal.Malformed.Unless(
                start >= 0 && start <= end && end <= erased.Length, "a range to erase lies outside the sealed parts");
            erased.AsSpan(start..end).Clear();
        }

        return erased;
    }

    public static CryptoniteException Gap(string log, long missing) => Refusal.Damaged.Because(
        $"entry {missing} of log {log} is missing from storage", "check whether the storage was restored or altered");
}
