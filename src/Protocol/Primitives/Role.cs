namespace Cryptonite;

/// <summary>What a member may do in a box. Each role includes the ones before it.</summary>
public enum Role
{
    /// <summary>Not a member.</summary>
    None = 0,

    /// <summary>Checks the logs and the stored data. Holds no key, so sees ids instead of names.</summary>
    Auditor = 1,

    /// <summary>Reads every file.</summary>
    Reader = 2,

    /// <summary>Posts, updates and moves files, and deletes those it posted.</summary>
    Writer = 3,

    /// <summary>Deletes and purges any file, and manages members.</summary>
    Owner = 4,
}
