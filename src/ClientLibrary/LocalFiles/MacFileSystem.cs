using Microsoft.Win32.SafeHandles;

namespace Cryptonite.LocalFiles;

/// <summary>Adds what .NET cannot do: see special files, inodes and change times, and open without waiting.</summary>
internal sealed class MacFileSystem : FileSystem
{
    private const int NoWait = 0x4;
    private const int NoFollow = 0x100;
    private const int NoTerminal = 0x20000;
    private const int CloseOnExec = 0x1000000;

    public override FileStatus? Stat(string path, bool followLink) =>
        (followLink ? Libc.Stat(path, out Libc.MacStatus status) : Libc.StatLink(path, out status)) == 0
            ? status.Decode()
            : Libc.NothingWasThere ? null : throw Libc.LastError();

    public override FileStatus Stat(SafeFileHandle file) =>
        Libc.Stat(file, out Libc.MacStatus status) == 0 ? status.Decode() : throw Libc.LastError();

    public override SafeFileHandle? OpenRead(string path, bool followLink) =>
        Libc.TryOpen(path, NoWait | NoTerminal | CloseOnExec | (followLink ? 0 : NoFollow))
            ?? (Libc.MetALink ? null : throw Libc.LastError());
}
