namespace Cryptonite;

/// <summary>A user's role in a box.</summary>
/// <param name="Name">The user's name in the directory.</param>
/// <param name="Role">What they may do.</param>
public sealed record Member(string Name, Role Role)
{
    /// <summary>Someone who checks the logs and the stored data, but can read nothing.</summary>
    public static Member Auditor(string name) => new(name, Role.Auditor);

    /// <summary>Someone who reads.</summary>
    public static Member Reader(string name) => new(name, Role.Reader);

    /// <summary>Someone who reads and writes.</summary>
    public static Member Writer(string name) => new(name, Role.Writer);

    /// <summary>Someone who also manages members, and deletes or purges any file.</summary>
    public static Member Owner(string name) => new(name, Role.Owner);
}
