namespace Cryptonite.Cli;

/// <summary>What <c>mv</c> and <c>cp</c> share: both ends lie in boxes, and the new address is printed.</summary>
internal static class Relocations
{
    /// <summary>A bare word is more likely a forgotten box, or a local file, than a whole box.</summary>
    public static Task<(StrongBox Box, string Path)> LocateAsync(Invocation run, string address) =>
        CryptoniteClient.SplitAddress(address).Box != address
            ? run.LocateAsync(address)
            : throw new InvalidInputException(
                $"{address} is not BOX:PATH", "the top of a box is BOX:, and local files take \"post\" and \"get\"");

    public static async Task RunAsync(Invocation run, string verb, Func<TransferOptions, Task<TransferReport>> relocate)
    {
        DFile? top = null;
        void Done(DFile file)
        {
            top = top is null || file.Path.Length < top.Path.Length ? file : top;
            run.Output.File(file, null);
        }

        TransferReport report =
            await run.WithProgressAsync(progress => relocate(new() { Progress = progress, FileDone = Done }));
        if (top is not null && !run.Output.Json && (report.Files == 1 || top.Kind == FileKind.Folder))
        {
            run.Output.Line(top.ToString());
        }

        report.Conclude(verb);
    }
}
