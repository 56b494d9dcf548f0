using System.Diagnostics;
using Spectre.Console;

namespace Cryptonite.Cli.Terminal;

/// <summary>A bar with the rate and the time left, on standard error. It leaves no trace when it is disposed.</summary>
internal sealed class ProgressBar : IProgress<TransferProgress>, IAsyncDisposable
{
    // A transfer that ends sooner shows no bar, and never pays for setting one up.
    private static readonly TimeSpan Delay = TimeSpan.FromMilliseconds(300);
    private static readonly TimeSpan Frame = TimeSpan.FromMilliseconds(100);

    private readonly Lock gate = new();
    private readonly long started = Stopwatch.GetTimestamp();
    private readonly CancellationTokenSource finished;
    private readonly Task drawing;
    private TransferProgress latest;

    public ProgressBar(CancellationToken interrupted)
    {
        finished = CancellationTokenSource.CreateLinkedTokenSource(interrupted);
        drawing = DrawAsync();
    }

    public static bool CanDraw => !Console.IsErrorRedirected && Environment.GetEnvironmentVariable("TERM") != "dumb";

    public void Report(TransferProgress value)
    {
        lock (gate)
        {
            latest = value;
        }
    }

    public async ValueTask DisposeAsync()
    {
        await finished.CancelAsync();
        await drawing;
        finished.Dispose();
    }

    /// <summary>The words beside the bar.</summary>
    public static string Describe(TransferProgress progress, TimeSpan elapsed)
    {
        double rate = progress.Bytes / elapsed.TotalSeconds;
        string total = progress.TotalBytes is { } bytes ? $" of {Formats.Size(bytes)}" : "";
        string files = progress.Files > 1 ? $", {progress.Files} items" : "";
        string left = progress is { TotalBytes: { } all, Bytes: > 0 }
            ? $", {Clock((long)Math.Ceiling(Math.Max(all - progress.Bytes, 0) / rate))} left"
            : "";
        return $"{Formats.Size(progress.Bytes)}{total}{files}, {Formats.Size((long)rate)}/s{left}";
    }

    private static string Clock(long seconds) => seconds < 3600
        ? $"{seconds / 60}:{seconds % 60:00}"
        : $"{seconds / 3600}:{seconds / 60 % 60:00}:{seconds % 60:00}";

    private async Task DrawAsync()
    {
        if (!await StillRunningAfterAsync(Delay))
        {
            return;
        }

        IAnsiConsole console = AnsiConsole.Create(new AnsiConsoleSettings
        {
            Out = new AnsiConsoleOutput(Console.Error),
            Ansi = AnsiSupport.Yes,
            Interactive = InteractionSupport.Yes,
            Enrichment = new ProfileEnrichment { UseDefaultEnrichers = false },
        });
        await console.Progress().AutoClear(true).AutoRefresh(false)
            .Columns(new ProgressBarColumn { Width = 20 }, new TaskDescriptionColumn { Alignment = Justify.Left })
            .StartAsync(AnimateAsync);
    }

    private async Task AnimateAsync(ProgressContext display)
    {
        ProgressTask bar = display.AddTask("starting", maxValue: 1);
        do
        {
            TransferProgress now = Latest();
            bar.IsIndeterminate = now.TotalBytes is null or 0;
            bar.Value = bar.IsIndeterminate ? 0 : now.Bytes / (double)now.TotalBytes!;
            bar.Description = Describe(now, Stopwatch.GetElapsedTime(started));
            display.Refresh();
        }
        while (await StillRunningAfterAsync(Frame));
    }

    private TransferProgress Latest()
    {
        lock (gate)
        {
            return latest;
        }
    }

    private async Task<bool> StillRunningAfterAsync(TimeSpan wait)
    {
        await Task.Delay(wait, finished.Token).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        return !finished.IsCancellationRequested;
    }
}
