using System.Collections.Concurrent;
using Cryptonite.Transfers;

namespace Cryptonite.Sync;

/// <summary>Counts the steps that were made, and tells the caller. The pipelines report to it through a
/// tally.</summary>
internal sealed class Outcome
{
    private readonly SyncScope scope;
    private readonly ConcurrentDictionary<string, (Step Step, Action<DFile> Then)> started = new();
    private readonly Lock gate = new();
    private readonly long[] counts = new long[Enum.GetValues<SyncAction>().Length];
    private long bytes;

    public Outcome(SyncScope scope)
    {
        this.scope = scope;
        Tally = new Tally(new TransferOptions { Progress = scope.Options.Progress, FileDone = Arrived });
    }

    /// <summary>Takes paths in the box.</summary>
    public Tally Tally { get; }

    /// <summary>Says what to do once a pipeline has finished the step's file.</summary>
    public void Await(Step step, Action<DFile> then) => started[scope.RemotePathOf(step.Pair.Path)] = (step, then);

    public void Done(Step step)
    {
        lock (gate)
        {
            counts[(int)step.Action]++;
            bytes += step.Bytes;
            scope.Options.Changed?.Invoke(step.Change);
        }
    }

    public void Failed(string path, Exception failure) => Tally.Failed(scope.RemotePathOf(path), failure);

    public SyncReport Report(Findings findings)
    {
        var failures = Tally.Report().Failures
            .Select(failure => KeyValuePair.Create(scope.RelativePathOf(failure.Key), failure.Value))
            .Concat(findings.Failures);
        return new SyncReport(
            counts[(int)SyncAction.Create],
            counts[(int)SyncAction.Update] + counts[(int)SyncAction.Touch],
            counts[(int)SyncAction.Delete],
            findings.Unchanged,
            bytes,
            [.. failures.OrderBy(failure => failure.Key, StringComparer.Ordinal)]);
    }

    private void Arrived(DFile file)
    {
        if (started.TryRemove(file.Path, out var waiting))
        {
            waiting.Then(file);
            Done(waiting.Step);
        }
    }
}
