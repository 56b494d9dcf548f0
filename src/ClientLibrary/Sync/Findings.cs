using System.Collections.Concurrent;
using Cryptonite.Files;
using Cryptonite.LocalFiles;

namespace Cryptonite.Sync;

/// <summary>What planning learns besides its steps: what is alike, what cannot be done, and what must stay.</summary>
internal sealed class Findings(bool pushing)
{
    private readonly ConcurrentDictionary<string, bool> left = new();
    private readonly ConcurrentDictionary<string, bool> keptFolders = new();

    public ConcurrentQueue<KeyValuePair<string, Exception>> Failures { get; } = new();

    public long Unchanged { get; set; }

    public bool HasLocalEntries { get; set; }

    public bool HasRemoteEntries { get; set; }

    public bool SourceIsEmpty => !(pushing ? HasLocalEntries : HasRemoteEntries);

    /// <summary>Whether part of the source could not be read, so that nobody knows what it lacks.</summary>
    public bool SourceIsIncomplete { get; private set; }

    /// <summary>Leaves a path, and everything below it, as it is on both sides.</summary>
    public void Leave(string path)
    {
        left[path] = true;
        KeepFoldersAbove(path);
    }

    public void Fail(string path, Exception failure)
    {
        Failures.Enqueue(KeyValuePair.Create(path, failure));
        Leave(path);
    }

    public void Unreadable(string path, Exception failure)
    {
        SourceIsIncomplete |= pushing;
        Fail(path, failure);
    }

    public void OwnFolder(LocalEntry folder, Exception why)
    {
        if (pushing || folder.RelativePath.Length == 0)
        {
            Failures.Enqueue(KeyValuePair.Create(folder.RelativePath, why));
        }

        Leave(folder.RelativePath);
    }

    /// <summary>A stored file that cannot be reached by a path.</summary>
    public void Damaged(DFile file, bool belongsHere)
    {
        if (!pushing && belongsHere)
        {
            SourceIsIncomplete |= file.Metadata is null;
            Failures.Enqueue(new(
                file.Path, new IntegrityException($"{file} is damaged: {file.Problem}", "ask its writer about it")));
        }
    }

    public bool IsLeft(string path) =>
        !left.IsEmpty && (left.ContainsKey(path) || (path.Length > 0 && IsLeft(RemotePath.Parent(path))));

    public void KeepFoldersAbove(string path)
    {
        while (path.Length > 0 && keptFolders.TryAdd(path = RemotePath.Parent(path), true))
        {
        }
    }

    /// <summary>Whether something that stays lies in a folder.</summary>
    public bool IsKept(string folder) => keptFolders.ContainsKey(folder);
}
