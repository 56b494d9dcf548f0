using System.Diagnostics;

namespace Cryptonite.Benchmarks.Harness;

/// <summary>A child process, which disposal ends if it is still running.</summary>
internal sealed class RunningProcess : IAsyncDisposable
{
    private static readonly TimeSpan StartLimit = TimeSpan.FromSeconds(60);
    private static readonly HttpClient Http = new(new SocketsHttpHandler { UseProxy = false });

    private readonly Process process;
    private readonly Task<string> output;
    private readonly Task<string> errors;

    public RunningProcess(ProcessStartInfo start)
    {
        start.RedirectStandardInput = start.RedirectStandardOutput = start.RedirectStandardError = true;
        process = Process.Start(start)!;
        process.StandardInput.Close();
        output = process.StandardOutput.ReadToEndAsync();
        errors = process.StandardError.ReadToEndAsync();
    }

    public bool HasExited => process.HasExited;

    /// <summary>The largest resident set so far.</summary>
    public double PeakMiB
    {
        get
        {
            process.Refresh();
            return process.PeakWorkingSet64 / (double)(1 << 20);
        }
    }

    /// <returns>What it wrote to stdout.</returns>
    public async Task<string> FinishAsync(CancellationToken cancellationToken)
    {
        await process.WaitForExitAsync(cancellationToken);
        cancellationToken.ThrowIfCancellationRequested();
        return process.ExitCode == 0 ? await output : throw await FailureAsync();
    }

    /// <summary>Waits until a server answers at an address with anything but a server error.</summary>
    public async Task WaitUntilServingAsync(Uri address, CancellationToken cancellationToken)
    {
        long start = Stopwatch.GetTimestamp();
        while (!await AnswersAsync(address, cancellationToken))
        {
            if (process.HasExited || Stopwatch.GetElapsedTime(start) > StartLimit)
            {
                await StopAsync();
                throw await FailureAsync();
            }

            await Task.Delay(20, cancellationToken);
        }
    }

    public async ValueTask DisposeAsync()
    {
        await StopAsync();
        process.Dispose();
    }

    private static async Task<bool> AnswersAsync(Uri address, CancellationToken cancellationToken)
    {
        try
        {
            using HttpResponseMessage response = await Http.GetAsync(address, cancellationToken);
            return (int)response.StatusCode < 500;
        }
        catch (HttpRequestException)
        {
            return false;
        }
    }

    private async Task StopAsync()
    {
        if (!process.HasExited)
        {
            process.Kill(entireProcessTree: true);
            await process.WaitForExitAsync();
        }
    }

    private async Task<BenchmarkException> FailureAsync() =>
        new($"{process.StartInfo.FileName} exited with {process.ExitCode}\n{await output}{await errors}".TrimEnd());
}
