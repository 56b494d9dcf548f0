using System.Security.Cryptography;
using Cryptonite.Boxes;
using Cryptonite.LocalFiles;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Sync;

/// <summary>That a local entry, in the state that its mark stands for, was the same as one version of a stored
/// file.</summary>
/// <param name="Version">The stored file's version.</param>
/// <param name="Mark">The entry's <see cref="Baseline.MarkOf"/>.</param>
/// <param name="Mode">The entry's permissions, which a umask may have kept from being the version's.</param>
internal sealed record Agreement(long Version, long Mark, int Mode) : IEncodable<Agreement>
{
    public static Agreement Read(Decoder input) => new(input.Array(3).Int(), input.Int(), input.Int32());

    public void Write(Encoder output) => output.Array(3).Int(Version).Int(Mark).Int(Mode);
}

/// <summary>What one local folder and one box last agreed on, which tells which side has changed since.</summary>
/// <remarks>It holds ids and numbers and no names, so a purge leaves none behind. It lies among the box's rows in the
/// replica, and so goes whenever the history that its version numbers refer to does.</remarks>
internal sealed class Baseline(BoxHandle box, string localRoot)
{
    /// <summary>Bounds what a kill makes the next run compare again.</summary>
    private const int NotesPerWrite = 2048;

    /// <summary>By folder and file.</summary>
    private static readonly Table<Agreement> ByFile = new('=');

    /// <summary>The version, by folder, mark and file. It outlives the file's move, deletion or purge.</summary>
    private static readonly Table<NumberRow> ByMark = new('~');

    private readonly byte[] folder = SHA256.HashData(RowKey.Of(localRoot))[..12];
    private readonly Lock gate = new();
    private readonly List<Action<Effects>> notes = [];

    /// <summary>A number that any edit changes.</summary>
    public static long MarkOf(LocalEntry entry) => long.MaxValue & unchecked(
        entry.ChangeStamp + (entry.Modified.UtcTicks * 0x2545f4914f6cdd1d) + (entry.Size * 0x369dea0f31a53f85));

    public Agreement? Find(LogState state, Bytes16 file) => ByFile.Get(state, [.. folder, .. file.Span]);

    /// <summary>The versions that an entry was found to hold, if it has not been touched since.</summary>
    public IEnumerable<VersionRow> VersionsHeldBy(LogState state, LocalEntry entry) => state
        .Scan(ByMark, [.. folder, .. RowKey.Of(MarkOf(entry))])
        .Select(found => state.Version(new Bytes16(found.Key.AsSpan(^Bytes16.Length..)), found.Row.Value))
        .OfType<VersionRow>();

    /// <summary>Notes that an entry is the same as a version.</summary>
    /// <param name="version">The version.</param>
    /// <param name="entry">The entry.</param>
    /// <param name="inPlace">Whether the entry has taken the place of the one that the file agreed with before.</param>
    public void Agree(VersionRow version, LocalEntry entry, bool inPlace)
    {
        (Bytes16 file, var agreement) = (version.File, new Agreement(version.Number, MarkOf(entry), entry.Mode));
        Note(rows =>
        {
            if (inPlace && ByFile.Get(rows, [.. folder, .. file.Span]) is { } old)
            {
                ByMark.Delete(rows, MarkKey(old.Mark, file));
            }

            ByFile.Put(rows, [.. folder, .. file.Span], agreement);
            ByMark.Put(rows, MarkKey(agreement.Mark, file), new NumberRow(agreement.Version));
        });
    }

    /// <summary>Notes that the local entry with this mark is gone.</summary>
    public void Forget(Bytes16 file, long mark) => Note(rows =>
    {
        ByMark.Delete(rows, MarkKey(mark, file));
        if (ByFile.Get(rows, [.. folder, .. file.Span])?.Mark == mark)
        {
            ByFile.Delete(rows, [.. folder, .. file.Span]);
        }
    });

    public void Save()
    {
        lock (gate)
        {
            if (notes.Count > 0)
            {
                box.Session.Replica.Change(box.Log, rows => notes.ForEach(note => note(rows)));
                notes.Clear();
            }
        }
    }

    private byte[] MarkKey(long mark, Bytes16 file) => [.. folder, .. RowKey.Of(mark), .. file.Span];

    private void Note(Action<Effects> note)
    {
        lock (gate)
        {
            notes.Add(note);
            if (notes.Count >= NotesPerWrite)
            {
                Save();
            }
        }
    }
}
