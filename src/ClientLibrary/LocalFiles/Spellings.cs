namespace Cryptonite.LocalFiles;

/// <summary>
/// Notices when a file system answers to a name that it does not hold, because it ignores case or accents or has
/// short aliases. It asks for the folder's real names instead of guessing the rules. Thread-safe.
/// </summary>
internal sealed class Spellings
{
    private readonly Lock gate = new();
    private readonly Dictionary<string, HashSet<string>> listings = [];

    /// <summary>Throws unless the entry that was found at this path has exactly this name.</summary>
    public void EnsureExact(string path)
    {
        string folder = Path.GetDirectoryName(path)!;
        string name = Path.GetFileName(path);
        lock (gate)
        {
            if (listings.TryGetValue(folder, out HashSet<string>? names) && names.Contains(name))
            {
                return;
            }

            listings[folder] = names = [.. FileSystem.ListNames(folder)];
            if (!names.Contains(name))
            {
                throw new IOException($"this file system cannot tell \"{name}\" from another name in its folder");
            }
        }
    }
}
