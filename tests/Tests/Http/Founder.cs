using Cryptonite.Http;
using Cryptonite.Protocol;
using Cryptonite.Service;
using Record = Cryptonite.Protocol.Record;

namespace Cryptonite.Tests.Http;

/// <summary>Uses a server's setup invitation with nothing but the transport.</summary>
internal static class Founder
{
    public static Invitation InvitationOf(CryptoniteServer server) =>
        Decoder.Decode<Invitation>(Armor.Decode(Invitation.Label, File.ReadAllText(server.SetupInvitationPath!)));

    /// <returns>The repository's fingerprint.</returns>
    public static async Task<Hash> FoundAsync(CryptoniteServer server)
    {
        Invitation invitation = InvitationOf(server);
        var named = new NamedKey("admin", new byte[NamedKey.WrapKeyLength]);
        using var key = new SigningKey(Secret.Random(), Hash.Of(Labels.WrapKey, named.WrapKey.Span));
        using var oneTime = new SigningKey(invitation.OneTimeSeed);
        var first = Record.Sign(key, default, LogId.Directory, default, new Found(named, invitation.ServiceKey!));
        var submission = new Submission(first.Signed, 0)
        {
            SetupVoucher = oneTime.Sign(Enrol.VoucherDigest(default, key.Fingerprint, named.Name)),
        };
        await using var client = new HttpRepository(server.Address);
        var credential = Credential.Issue(key, default, DateTimeOffset.UtcNow.AddMinutes(5));
        await client.AppendAsync(credential, submission, default);
        return first.Id;
    }
}
