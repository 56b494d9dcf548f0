using Cryptonite.LocalFiles;

namespace Cryptonite.Transfers.Uploads;

/// <summary>
/// Keeps Cryptonite's own folders out of a tree that holds them, as a user's home directory does. The home holds the
/// identity, which a box's readers must not get, and a repository would grow while it was being read.
/// </summary>
internal sealed class OwnFolders(Session session)
{
    public IEnumerable<LocalEntry> LeaveOut(IEnumerable<LocalEntry> entries, Action<LocalEntry, Exception> report)
    {
        // Folders are recognised by a file in them, so that no link on the way to either can hide one.
        List<string> keys = [Path.Join(session.Location, "service-key")];
        keys.AddRange(session.Home.FolderIfAny is null ? [] : [session.Home.IdentityPath]);
        HashSet<long> own = [.. keys
            .Select(path => LocalTree.Stat(path, followLink: true)?.ChangeStamp).OfType<long>()];
        bool IsOwn(LocalEntry folder) => Holds(folder, "identity") || Holds(folder, "service-key");
        bool Holds(LocalEntry folder, string name) =>
            File.Exists(Path.Join(folder.FullPath, name))
                && own.Contains(LocalTree.Stat(Path.Join(folder.FullPath, name), followLink: true)?.ChangeStamp ?? 0);

        string? skipped = null;
        foreach (LocalEntry entry in entries)
        {
            if (skipped is not null && entry.FullPath.StartsWith(skipped, StringComparison.Ordinal))
            {
                continue;
            }

            if (entry is { Kind: FileKind.Folder, Problem: null } && IsOwn(entry))
            {
                skipped = entry.FullPath + Path.DirectorySeparatorChar;
                report(entry, new IOException($"{entry.FullPath} holds Cryptonite's own keys, and is never stored"));
                continue;
            }

            yield return entry;
        }
    }
}
