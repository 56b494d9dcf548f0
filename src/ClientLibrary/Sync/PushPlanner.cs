using Cryptonite.Files;
using Cryptonite.History;
using Cryptonite.LocalFiles;
using Cryptonite.Protocol;

namespace Cryptonite.Sync;

/// <summary>Decides what a push does at each path. Nothing that this folder has not seen is replaced or
/// deleted.</summary>
internal sealed class PushPlanner(SyncScope scope, bool deleting) : Planner(scope, pushing: true, deleting)
{
    private Fingerprint Me => Scope.Box.Session.Me;

    protected override ValueTask<Step?> DecideAsync(Pair pair, CancellationToken cancellationToken) => pair switch
    {
        { Local: null } => DeleteAsync(pair, cancellationToken),
        { Clashes: true } when !Deleting => throw Clash(pair),
        { Path: "", Remote.Path: "" } => default,
        { Remote: null or { Row: null } } or { Clashes: true } => CreateAsync(pair, cancellationToken),
        { Local.Kind: FileKind.Folder } => new(TouchIfChanged(pair)),
        _ => UpdateAsync(pair, cancellationToken),
    };

    private static ConflictException Unseen(DFile file, string writer) => new(
        $"{file} was changed by {writer}, and this folder has not seen that change",
        "sync the other way to fetch it, or add --force to overrule it");

    private async ValueTask<Step?> CreateAsync(Pair pair, CancellationToken cancellationToken)
    {
        LocalEntry local = pair.Local!;
        string path = RemotePath.Check(Scope.RemotePathOf(pair.Path));
        if (!Scope.Options.Force && local.Kind != FileKind.Folder
            && await ReadAsync(view => RemovedBy(view, pair), cancellationToken) is { } remover)
        {
            throw new ConflictException(
                $"{path} was deleted or moved by {remover} after the last sync",
                "delete the local copy, or add --force to store it again");
        }

        return new Step(SyncAction.Create, pair, local.Kind, local.Size);
    }

    /// <summary>Who else took away the stored copy of an entry that has not been touched since.</summary>
    private string? RemovedBy(BoxView view, Pair pair) => SyncedAs(view, pair)
        .Select(version => view.State.File(version.File)!)
        .Where(now => now.Writer != Me)
        .Select(now => view.NameOf(now.Writer))
        .FirstOrDefault();

    private async ValueTask<Step?> UpdateAsync(Pair pair, CancellationToken cancellationToken)
    {
        bool untouched = await RemoteIsUntouchedAsync(pair, cancellationToken);
        if (await MatchesAsync(pair, untouched, cancellationToken))
        {
            return TouchIfChanged(pair);
        }

        if (!untouched && !Scope.Options.Force)
        {
            // With nothing remembered, only one's own content is replaced, and not by something older.
            DFile origin = await OriginAsync(pair.Remote!, cancellationToken);
            if (pair.Agreed is not null || origin.Row!.Writer != Me || await IsInHistoryAsync(pair, cancellationToken))
            {
                throw Unseen(pair.Remote!, origin.Writer!);
            }
        }

        return new Step(SyncAction.Update, pair, pair.Local!.Kind, pair.Local.Size);
    }

    private Step? TouchIfChanged(Pair pair)
    {
        (LocalEntry local, FileMetadata stored) = (pair.Local!, pair.Remote!.Metadata!);
        if (pair.LocalIsUntouched)
        {
            // A time that someone else has set stays, and stays for a pull to find.
            return Alike(pair, remember: false);
        }

        bool hasMode = pair.Agreed is { } agreed
            ? local.Mode == agreed.Mode || local.Mode == stored.Mode
            : Stamps.HasMode(local, stored.Mode);
        return hasMode && Stamps.HasTime(local, stored.Modified)
            ? Alike(pair)
            : new Step(SyncAction.Touch, pair, local.Kind);
    }

    private async ValueTask<Step?> DeleteAsync(Pair pair, CancellationToken cancellationToken)
    {
        DFile file = pair.Remote!;
        if (file.Row!.Owner != Me && Scope.Box.Read(state => state.RoleOf(Me)) != Role.Owner)
        {
            throw new AccessDeniedException(
                $"{file} was posted by {file.Owner}, and a writer deletes only its own files",
                "ask an owner of the box");
        }

        bool seen = pair.Agreed is null
            ? file.Row.Writer == Me && (await OriginAsync(file, cancellationToken)).Row!.Writer == Me
            : await RemoteIsUntouchedAsync(pair, cancellationToken);
        return seen || Scope.Options.Force
            ? new Step(SyncAction.Delete, pair, file.Kind)
            : throw Unseen(file, file.Writer!);
    }

    /// <summary>The version that gave a file its present content.</summary>
    private Task<DFile> OriginAsync(DFile file, CancellationToken cancellationToken) => ReadAsync(
        view => view.Describe(Versions.Back(view, file.Row!).First(row => row.Change != ChangeKind.Move)),
        cancellationToken);
}
