using Cryptonite.Protocol;

namespace Cryptonite.Service.Http;

/// <summary>Allows each user so many requests in each second, on this instance.</summary>
internal sealed class RateLimits(int perSecond, TimeProvider time)
{
    // Counts last for one second, so the table holds no more callers than a second of signature checks can admit.
    private readonly Dictionary<Fingerprint, int> counts = [];
    private readonly Lock gate = new();
    private long began = time.GetTimestamp();

    public void Count(Fingerprint user)
    {
        lock (gate)
        {
            if (time.GetElapsedTime(began) >= TimeSpan.FromSeconds(1))
            {
                counts.Clear();
                began = time.GetTimestamp();
            }

            int count = counts[user] = counts.GetValueOrDefault(user) + 1;
            Refusal.Busy.Unless(count <= perSecond, "this user is sending more requests than the service allows");
        }
    }
}
