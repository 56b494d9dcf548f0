namespace Cryptonite.Benchmarks.Harness;

/// <summary>A new folder, deleted with all that it holds on disposal.</summary>
internal sealed class ScratchFolder(string parent) : IDisposable
{
    public string Path { get; } =
        Directory.CreateDirectory(System.IO.Path.Join(parent, $"bench-{Guid.NewGuid():N}"[..14])).FullName;

    public string this[string name] => System.IO.Path.Join(Path, name);

    public void Dispose() => Directory.Delete(Path, recursive: true);
}
