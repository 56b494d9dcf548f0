using System.IO.Enumeration;
using Microsoft.Win32.SafeHandles;

namespace Cryptonite.LocalFiles;

/// <summary>
/// File operations through .NET alone, which is all that Windows needs. Subclasses replace those for which their
/// platform has something safer or faster.
/// </summary>
internal class FileSystem
{
    private static readonly EnumerationOptions Everything = new() { AttributesToSkip = 0, IgnoreInaccessible = false };

    public static FileSystem Current { get; } =
        LinuxFileSystem.IsSupported ? new LinuxFileSystem()
        : OperatingSystem.IsMacOS() ? new MacFileSystem()
        : new FileSystem();

    /// <summary>.NET reports a refused access and an oversized file as something other than an I/O error.</summary>
    public static bool IsFailure(Exception error) =>
        error is IOException or UnauthorizedAccessException or ArgumentOutOfRangeException;

    public static List<string> ListNames(string folder) =>
        [.. new FileSystemEnumerable<string>(folder, (ref entry) => entry.FileName.ToString(), Everything)];

    /// <summary>Null if nothing is there.</summary>
    public virtual FileStatus? Stat(string path, bool followLink)
    {
        FileSystemInfo info = new FileInfo(path);
        if (followLink && KindOf(info) == FileKind.Link)
        {
            info = info.ResolveLinkTarget(returnFinalTarget: true) ?? info;
        }

        if (KindOf(info) is not FileKind kind)
        {
            return null;
        }

        long size = kind == FileKind.File ? ((FileInfo)info).Length : 0;
        int usualMode = kind == FileKind.File ? 0b110_100_100 : 0b111_101_101;
        int mode = OperatingSystem.IsWindows() ? usualMode : (int)info.UnixFileMode & FileStatus.PermissionBits;
        return new(kind, size, info.LastWriteTimeUtc, info.CreationTimeUtc.Ticks, mode);
    }

    /// <summary>The status of an open file, without its mode where that costs extra.</summary>
    public virtual FileStatus Stat(SafeFileHandle file) => new(
        FileKind.File,
        RandomAccess.GetLength(file),
        File.GetLastWriteTimeUtc(file),
        File.GetCreationTimeUtc(file).Ticks,
        Mode: 0);

    /// <summary>Opens without waiting on a FIFO. Null if the path is a link that is not to be followed.</summary>
    public virtual SafeFileHandle? OpenRead(string path, bool followLink) =>
        !followLink && KindOf(new FileInfo(path)) == FileKind.Link
            ? null
            : File.OpenHandle(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);

    public virtual int Read(SafeFileHandle file, Span<byte> buffer, long offset) =>
        RandomAccess.Read(file, buffer, offset);

    /// <summary>Starts a file in a folder. The umask applies to its mode.</summary>
    public virtual Draft CreateDraft(string folder, int mode) => new NamedDraft(folder, mode);

    private static FileKind? KindOf(FileSystemInfo info) => info.Attributes switch
    {
        (FileAttributes)(-1) => null,
        var flags when flags.HasFlag(FileAttributes.ReparsePoint) && info.LinkTarget is not null => FileKind.Link,
        var flags => flags.HasFlag(FileAttributes.Directory) ? FileKind.Folder : FileKind.File,
    };
}
