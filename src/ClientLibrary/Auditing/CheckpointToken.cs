using Cryptonite.Boxes;
using Cryptonite.Logs;
using Cryptonite.Protocol;

namespace Cryptonite.Auditing;

/// <summary>What one member passes to another to find out whether the service shows them the same history. It holds
/// the service's own receipts, so whoever carries it cannot make an honest service look forked.</summary>
internal sealed record CheckpointToken(Hash Repository, BoxId Box, Receipt Changes, Receipt Directory)
    : IEncodable<CheckpointToken>
{
    public const string Label = "checkpoint";

    private const string AskAgain = "ask its sender to run \"cryptonite checkpoint\" on this box again";

    public static CheckpointToken Read(Decoder input) =>
        new(input.VersionedArray(5).Hash(), new BoxId(input.Hash()), Receipt.Read(input), Receipt.Read(input));

    public static CheckpointToken Parse(string text)
    {
        try
        {
            return Decoder.Decode<CheckpointToken>(Armor.Decode(Label, text));
        }
        catch (CryptoniteException fault) when (fault.Refusal is Refusal.Malformed or Refusal.TooLarge)
        {
            throw new InvalidInputException($"the checkpoint is malformed: {fault.Message}", AskAgain);
        }
    }

    public static async Task<string> IssueAsync(BoxHandle box, CancellationToken cancellationToken)
    {
        await box.SyncAsync(cancellationToken);
        Session session = box.Session;
        var token = new CheckpointToken(
            session.Binding.Repository, box.Id, session.Pins.Receipt(box.Log)!, session.Pins.Receipt(LogId.Directory)!);
        return Armor.Encode(Label, token.Encode());
    }

    public void Write(Encoder output) =>
        output.Array(5).Int(Limits.Version).Hash(Repository).Hash(Box.Hash).Value(Changes).Value(Directory);

    public async Task<(long Common, long Entries)> CompareAsync(BoxHandle box, CancellationToken cancellationToken)
    {
        Session session = box.Session;
        Require(Repository == session.Binding.Repository, $"is for another repository, {Repository}");
        Require(Box == box.Id, $"is for another box, {Box}");

        // The token existed before this request, so an honest reply cannot be shorter than it.
        await box.SyncAsync(cancellationToken);
        TrustAnchor anchor = session.Logs.Anchor();
        (LogId Log, Receipt Receipt)[] receipts = [(box.Log, Changes), (LogId.Directory, Directory)];
        var signed = Array.FindAll(receipts, theirs => anchor.Issued(theirs.Log, theirs.Receipt));
        Array.ForEach(signed, theirs => Compare(session, theirs.Log, theirs.Receipt));
        Require(signed.Length == receipts.Length, "is not signed with any key that the service is known to have");
        return (Changes.Position, box.Read(state => state.Head().Position));
    }

    private static void Require(bool holds, string otherwise)
    {
        if (!holds)
        {
            throw new InvalidInputException($"the checkpoint {otherwise}", AskAgain);
        }
    }

    private void Compare(Session session, LogId log, Receipt theirs)
    {
        Receipt ours = session.Replica.Read(log, state => state.ReceiptAt(theirs.Position) ?? state.HeadReceipt()!);
        if (ours.Checkpoint != theirs.Checkpoint)
        {
            var evidence = new Evidence(Repository, log, theirs, ours);
            throw evidence.IsFork
                ? evidence.Report(
                    session,
                    $"the service shows two histories of {log}: they differ at entry {theirs.Position}",
                    "stop writing to the box, and tell its members and the repository's administrator")
                : evidence.Report(
                    session,
                    $"the service signed entry {theirs.Position} of {log}, but shows you only {ours.Position}",
                    "have the sender compare your checkpoint too, which proves a fork if there is one");
        }
    }
}
