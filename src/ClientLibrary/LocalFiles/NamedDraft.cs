using Microsoft.Win32.SafeHandles;

namespace Cryptonite.LocalFiles;

/// <summary>A draft under a temporary name, which works on every file system.</summary>
internal class NamedDraft : Draft
{
    /// <summary>Outside Windows, .NET looks for the target and renames in two steps.</summary>
    private static readonly Lock Naming = new();

    private readonly string temporary;
    private readonly FileStream stream;
    private readonly SafeFileHandle file;
    private bool named;

    public NamedDraft(string folder, int mode)
        : this(TemporaryPath(folder), FileMode.CreateNew, mode)
    {
    }

    protected NamedDraft(string temporary, FileMode opening, int mode)
    {
        var options = new FileStreamOptions
        {
            Mode = opening,
            Access = FileAccess.ReadWrite,
            Share = FileShare.Read | FileShare.Delete,
            BufferSize = 0,
        };
        if (!OperatingSystem.IsWindows())
        {
            options.UnixCreateMode = (UnixFileMode)mode;
        }

        this.temporary = temporary;
        stream = new FileStream(temporary, options);
        file = stream.SafeFileHandle;
    }

    protected SafeFileHandle Handle => file;

    /// <summary>Whether it stays when it is disposed without a name.</summary>
    protected virtual bool IsKept => false;

    /// <summary>Linux comes here for network file systems, which report a full disk only when flushed.</summary>
    protected virtual bool ReportsErrorsLate => true;

    public override void Write(long offset, ReadOnlySpan<byte> bytes) => RandomAccess.Write(file, bytes, offset);

    public override void SetModified(DateTimeOffset modified)
    {
        if (OperatingSystem.IsLinux() && ReportsErrorsLate)
        {
            Libc.Check(Libc.Flush(file));
        }

        File.SetLastWriteTimeUtc(file, PlatformLimits.Clamp(modified));
    }

    public override bool TryName(string path)
    {
        lock (Naming)
        {
            if (FileSystem.Current.Stat(path, followLink: false) is null)
            {
                File.Move(temporary, path);
                named = true;
            }

            return named;
        }
    }

    public override void Flush() => RandomAccess.FlushToDisk(file);

    public override void Replace(string path)
    {
        MoveOver(temporary, path);
        named = true;
    }

    public override void Dispose()
    {
        stream.Dispose();
        if (!named && !IsKept)
        {
            File.Delete(temporary);
        }
    }
}
