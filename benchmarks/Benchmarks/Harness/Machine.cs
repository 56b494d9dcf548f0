using System.Runtime.InteropServices;

namespace Cryptonite.Benchmarks.Harness;

/// <summary>The hardware and software that figures were measured on.</summary>
internal sealed record Machine(
    string Processor, int Cores, double MemoryGiB, string System, string Runtime, string Disk)
{
    private const string CpuInfo = "/proc/cpuinfo";

    public static Machine Describe(DirectoryInfo folder) => new(
        ProcessorName() ?? RuntimeInformation.ProcessArchitecture.ToString(),
        Environment.ProcessorCount,
        Math.Round(GC.GetGCMemoryInfo().TotalAvailableMemoryBytes / (double)(1 << 30)),
        RuntimeInformation.OSDescription,
        RuntimeInformation.FrameworkDescription,
        new DriveInfo(folder.FullName).DriveFormat);

    public override string ToString() =>
        $"{Processor}, {Cores} cores, {MemoryGiB} GiB; {System}; {Runtime}; files on {Disk}.";

    private static string? ProcessorName() => File.Exists(CpuInfo)
        ? File.ReadLines(CpuInfo).FirstOrDefault(line => line.StartsWith("model name", StringComparison.Ordinal))
            ?.Split(':', 2)[1].Trim()
        : null;
}
