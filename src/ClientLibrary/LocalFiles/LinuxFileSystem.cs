using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Cryptonite.LocalFiles;

/// <summary>One system call per operation, where .NET adds locks, seeks and status checks to each.</summary>
internal sealed class LinuxFileSystem : FileSystem
{
    private const int BasicFields = 0x7ff;
    private const int StatLinkItself = 0x100;
    private const int StatOpenFile = 0x1000;

    private const int WriteOnly = 0x1;
    private const int NoTerminal = 0x100;
    private const int NoWait = 0x800;
    private const int CloseOnExec = 0x80000;

    private static readonly bool IsArm = RuntimeInformation.ProcessArchitecture == Architecture.Arm64;
    private static readonly int NoFollow = IsArm ? 0x8000 : 0x20000;
    private static readonly int Unnamed = IsArm ? 0x404000 : 0x410000;

    private readonly bool canNameOpenFiles = Directory.Exists(UnnamedDraft.OpenFiles);

    public static bool IsSupported =>
        OperatingSystem.IsLinux() && RuntimeInformation.ProcessArchitecture is Architecture.X64 or Architecture.Arm64;

    public override FileStatus? Stat(string path, bool followLink) =>
        Libc.Statx(Libc.CurrentFolder, path, followLink ? 0 : StatLinkItself, BasicFields, out var status) == 0
            ? status.Decode()
            : Libc.NothingWasThere ? null : throw Libc.LastError();

    public override FileStatus Stat(SafeFileHandle file) =>
        Libc.Statx(file, "", StatOpenFile, BasicFields, out var status) == 0 ? status.Decode() : throw Libc.LastError();

    public override SafeFileHandle? OpenRead(string path, bool followLink) =>
        Libc.TryOpen(path, NoWait | NoTerminal | CloseOnExec | (followLink ? 0 : NoFollow))
            ?? (Libc.MetALink ? null : throw Libc.LastError());

    public override int Read(SafeFileHandle file, Span<byte> buffer, long offset) =>
        (int)Libc.Check(Libc.Read(file, buffer, buffer.Length, offset));

    /// <summary>Some file systems, NFS and FAT among them, have no unnamed files.</summary>
    public override Draft CreateDraft(string folder, int mode) =>
        canNameOpenFiles && Libc.TryOpen(folder, Unnamed | WriteOnly | CloseOnExec, mode) is SafeFileHandle file
            ? new UnnamedDraft(file)
            : base.CreateDraft(folder, mode);
}
