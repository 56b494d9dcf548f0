using System.Runtime.InteropServices;

namespace Cryptonite.Cli;

/// <summary>Turns Ctrl-C and SIGTERM into cancellation. A second signal ends the process at once.</summary>
internal sealed class Interruption : IDisposable
{
    // A command that is stuck in a call which cannot be cancelled, such as opening a FIFO, is abandoned after this.
    private static readonly TimeSpan Grace = TimeSpan.FromSeconds(5);

    private readonly CancellationTokenSource requested = new();
    private readonly TaskCompletionSource signalled = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private readonly PosixSignalRegistration[] registrations;

    public Interruption() => registrations =
    [
        PosixSignalRegistration.Create(PosixSignal.SIGINT, OnSignal),
        PosixSignalRegistration.Create(PosixSignal.SIGTERM, OnSignal),
    ];

    public CancellationToken Token => requested.Token;

    /// <param name="command">The running command.</param>
    /// <param name="patient">Whether it may take as long as it likes to stop.</param>
    public async Task SuperviseAsync(Task command, bool patient)
    {
        await Task.WhenAny(command, signalled.Task);
        await (patient ? command : command.WaitAsync(Grace));
    }

    public void Dispose()
    {
        Array.ForEach(registrations, registration => registration.Dispose());
        requested.Dispose();
    }

    private void OnSignal(PosixSignalContext signal)
    {
        signal.Cancel = !requested.IsCancellationRequested;
        _ = requested.CancelAsync();
        signalled.TrySetResult();
    }
}
