using Cryptonite.Cryptography;
using Cryptonite.Protocol;

namespace Cryptonite.Tests.Threats;

/// <summary>A user: their real client, the service as they meet it, and ways round the client's own checks.</summary>
internal sealed record Party(string Name, CryptoniteClient Client, Middleman Service, BoxId Box)
{
    public Fingerprint Fingerprint => Client.Session.Me;

    public Identity Identity => Client.Session.Identity;

    public Hash Repository => Client.Session.Binding.Repository;

    public Task<StrongBox> BoxAsync() => Client.GetBoxAsync(Box.ToString());

    public async Task<EpochKey> KeyAsync() => await (await BoxAsync()).Handle.ReadFilesAsync(view => view.Key, default);

    /// <summary>Signs anything at all, for the box unless another log is named.</summary>
    public Submission Sign(RecordBody body, Checkpoint seen = default, LogId? log = null) =>
        new(Client.Session.Sign(log ?? LogId.Changes(Box), seen, body).Signed, 0);

    public Task<T> CallAsync<T>(Func<Repository, Credential, Task<T>> call) => Client.Session.CallAsync(call, default);

    public Task<Appended> SendAsync(Submission submission) =>
        CallAsync((service, credential) => service.AppendAsync(credential, submission, default));
}
