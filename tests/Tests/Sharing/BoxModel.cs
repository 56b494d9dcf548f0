namespace Cryptonite.Tests.Sharing;

/// <summary>What a box should be, with no cryptography and no log.</summary>
internal sealed class BoxModel(string creator)
{
    public Dictionary<string, Role> Roles { get; } = new() { [creator] = Role.Owner };

    public SortedDictionary<string, ModelFile> Files { get; } = new(StringComparer.Ordinal);

    public int Epoch { get; private set; } = 1;

    public bool IsPending { get; private set; }

    /// <summary>The newest epoch that each user who has lost the key still knows.</summary>
    public Dictionary<string, int> Kept { get; } = [];

    private bool NeedsEpoch { get; set; }

    public Role RoleOf(string user) => Roles.GetValueOrDefault(user);

    public void SetRole(string user, Role role)
    {
        IsPending |= role < RoleOf(user);
        if (RoleOf(user) >= Role.Reader && role < Role.Reader)
        {
            (NeedsEpoch, Kept[user]) = (true, Epoch);
        }
        else if (role >= Role.Reader)
        {
            Kept.Remove(user);
        }

        Roles[user] = role;
    }

    public void Settle(bool rotate = false)
    {
        Epoch += NeedsEpoch || rotate ? 1 : 0;
        (IsPending, NeedsEpoch) = (false, false);
    }

    public void Reencrypt()
    {
        int known = Kept.Values.DefaultIfEmpty().Max();
        foreach ((string path, ModelFile file) in Files.Where(file => file.Value.KeyEpoch <= known).ToList())
        {
            Files[path] = file with { Version = file.Version + 1, KeyEpoch = Epoch };
        }
    }
}

internal sealed record ModelFile(string Text, string Owner, long Version, int KeyEpoch);
