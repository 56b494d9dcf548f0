using Cryptonite.Files;
using Cryptonite.LocalFiles;

namespace Cryptonite.Sync;

/// <summary>Decides what a pull does at each path. A local file goes only if the box has held the same
/// content.</summary>
internal sealed class PullPlanner(SyncScope scope, bool deleting) : Planner(scope, pushing: false, deleting)
{
    protected override ValueTask<Step?> DecideAsync(Pair pair, CancellationToken cancellationToken) => pair switch
    {
        { Local: null } => new(Create(pair)),
        { Clashes: true } when !Deleting => throw Clash(pair),
        { Remote: null } or { Clashes: true } => Deleting ? DeleteAsync(pair, cancellationToken) : default,
        { Remote.Row: null } => default,
        { Local.Kind: FileKind.Folder } => new(TouchIfChanged(pair)),
        _ => UpdateAsync(pair, cancellationToken),
    };

    private static ConflictException LocalEdit(Pair pair) => new(
        $"{pair.Local!.FullPath} has local changes, and was kept",
        "sync the other way to store them, or add --force to discard them");

    private static Step Create(Pair pair)
    {
        foreach (string name in pair.Path.Split('/', StringSplitOptions.RemoveEmptyEntries))
        {
            if (PlatformLimits.NameProblem(name, OperatingSystem.IsWindows()) is { } problem)
            {
                throw new IOException($"cannot write {pair.Remote}: {problem}");
            }
        }

        return new Step(SyncAction.Create, pair, pair.Remote!.Kind, pair.Remote.Size);
    }

    private async ValueTask<Step?> UpdateAsync(Pair pair, CancellationToken cancellationToken)
    {
        bool untouched = await RemoteIsUntouchedAsync(pair, cancellationToken);
        if (await MatchesAsync(pair, untouched, cancellationToken))
        {
            return TouchIfChanged(pair);
        }

        // If the box has not changed, the difference is a local edit, even one that goes back to an old version.
        return Scope.Options.Force || (!untouched && await IsReplaceableAsync(pair, cancellationToken))
            ? new Step(SyncAction.Update, pair, pair.Remote!.Kind, pair.Remote.Size)
            : throw LocalEdit(pair);
    }

    private Step? TouchIfChanged(Pair pair)
    {
        (LocalEntry local, FileMetadata stored) = (pair.Local!, pair.Remote!.Metadata!);
        bool isKnown = pair.LocalIsUntouched && pair.Agreed!.Version == pair.Remote.Version;
        return isKnown || (Stamps.HasTime(local, stored.Modified) && Stamps.HasMode(local, stored.Mode))
            ? Alike(pair)
            : new Step(SyncAction.Touch, pair, local.Kind);
    }

    private async ValueTask<Step?> DeleteAsync(Pair pair, CancellationToken cancellationToken) =>
        Scope.Options.Force || pair.Local!.Kind == FileKind.Folder || await IsReplaceableAsync(pair, cancellationToken)
            ? new Step(SyncAction.Delete, pair, pair.Local!.Kind)
            : throw LocalEdit(pair);

    private async ValueTask<bool> IsReplaceableAsync(Pair pair, CancellationToken cancellationToken)
    {
        bool trustsMarks = !Scope.Options.Checksum;
        return (trustsMarks && pair.LocalIsUntouched)
            || (trustsMarks && await ReadAsync(view => SyncedAs(view, pair).Count > 0, cancellationToken))
            || await IsInHistoryAsync(pair, cancellationToken);
    }
}
