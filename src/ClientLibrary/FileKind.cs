namespace Cryptonite;

/// <summary>What a path holds.</summary>
public enum FileKind
{
    /// <summary>A regular file.</summary>
    File,

    /// <summary>A folder, which may be empty.</summary>
    Folder,

    /// <summary>A symbolic link. Its target is stored as text and never followed.</summary>
    Link,
}
