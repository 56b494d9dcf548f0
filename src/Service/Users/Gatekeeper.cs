using Cryptonite.Protocol;
using Cryptonite.Service.Logs;

namespace Cryptonite.Service.Users;

/// <summary>The service's own policy on who may call it. No client relies on it for secrecy or integrity.</summary>
internal sealed class Gatekeeper(LogReplicas replicas, TimeProvider time)
{
    /// <summary>How far apart the clocks of two instances may be.</summary>
    private static readonly TimeSpan ClockSlack = TimeSpan.FromMinutes(5);

    /// <summary>The caller, who need not be enrolled.</summary>
    public Fingerprint Identify(Credential credential)
    {
        Refusal.BadSignature.Unless(credential.IsSigned, "the credential's signature is not valid");
        long left = credential.Expires - time.GetUtcNow().ToUnixTimeMilliseconds();
        Refusal.CredentialExpired.Unless(
            left > 0 && left <= (Limits.CredentialLifetime + ClockSlack).TotalMilliseconds,
            "the credential is not valid at this time");
        return credential.Caller;
    }

    /// <summary>The caller, who is enrolled and not disabled.</summary>
    /// <param name="newest">Whether to ask storage even if this instance did so a moment ago.</param>
    public async Task<Fingerprint> AdmitAsync(Credential credential, bool newest, CancellationToken cancellationToken)
    {
        Fingerprint caller = Identify(credential);
        UserRow? user = await LookUpAsync(
            LogId.Directory, newest, state => state.User(caller), found => found is { Status: UserStatus.Active },
            cancellationToken);
        RequireRepository(credential.Repository);
        return user?.Status switch
        {
            UserStatus.Active => caller,
            UserStatus.Disabled => throw Refusal.Disabled.Because($"{user.Name} is disabled", "ask an administrator"),
            UserStatus.Replaced => throw Refusal.Disabled.Because(
                $"this key of {user.Name}'s was replaced", "use the home that holds the new one"),
            _ => throw Refusal.NotEnrolled.Because(
                "this identity is not enrolled", "ask an administrator for an invitation"),
        };
    }

    public void RequireRepository(Hash repository)
    {
        if (replicas.Anchor?.Repository != repository)
        {
            throw Refusal.Damaged.Because(
                replicas.Anchor is null
                    ? "the service holds no repository"
                    : "the service holds a different repository",
                "check the service's address, and that it was started on the right storage");
        }
    }

    /// <summary>Refuses unless the box exists and the caller has at least this role in it.</summary>
    public async Task RequireRoleAsync(
        BoxId box, Fingerprint caller, Role least, bool newest, CancellationToken cancellationToken)
    {
        LogId log = LogId.Changes(box);
        await LookUpAsync(log, newest, state => state.RoleOf(caller), role => role >= least, cancellationToken);
        replicas.Check(log, state =>
        {
            Refusal.NotFound.Unless(state.Box() is { Deleted: false }, "no such box");
            BoxRules.RequireRole(state, caller, least);
        });
    }

    // A slightly stale yes is accepted. A no is checked against storage, since another instance may just have said yes.
    private async Task<T> LookUpAsync<T>(
        LogId log, bool newest, Func<IStateView, T> read, Predicate<T> isYes, CancellationToken cancellationToken)
    {
        if (!newest)
        {
            await replicas.RefreshAsync(log, cancellationToken);
            if (replicas.Read(log, read) is var recent && isYes(recent))
            {
                return recent;
            }
        }

        await replicas.CatchUpAsync(log, cancellationToken);
        return replicas.Read(log, read);
    }
}
