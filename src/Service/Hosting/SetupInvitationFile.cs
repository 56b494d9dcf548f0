using System.Text;
using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite.Service.Hosting;

/// <summary>Keeps the first administrator's invitation in the data folder for as long as it can be used.</summary>
internal sealed class SetupInvitationFile(RepositoryService service, string folder)
{
    private readonly string path = System.IO.Path.GetFullPath(System.IO.Path.Join(folder, "setup-invitation"));
    private volatile bool founded;

    public string? Path => founded ? null : path;

    public async Task OfferAsync(Uri address, CancellationToken cancellationToken)
    {
        await WithdrawIfFoundedAsync(cancellationToken);
        if (!founded)
        {
            Invitation invitation = service.SetupInvitation with { Address = address.AbsoluteUri.TrimEnd('/') };
            Disk.ReplaceFile(path, Encoding.ASCII.GetBytes(Armor.Encode(Invitation.Label, invitation.Encode()) + "\n"));
        }
    }

    public async Task WithdrawIfFoundedAsync(CancellationToken cancellationToken)
    {
        if (!founded && await service.IsFoundedAsync(cancellationToken))
        {
            File.Delete(path);
            founded = true;
        }
    }
}
