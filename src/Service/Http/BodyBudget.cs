using Cryptonite.Protocol;

namespace Cryptonite.Service.Http;

/// <summary>Bounds the memory that large bodies hold. A request that must wait is not read, so TCP slows it.</summary>
/// <remarks>Half of the budget is open only to users who hold nothing yet. Slow senders can fill the other half
/// between them, and everyone else still gets one body at a time.</remarks>
internal sealed class BodyBudget(long totalBytes, TimeSpan longestWait)
{
    private readonly Lock gate = new();
    private readonly Dictionary<Fingerprint, long> held = [];
    private readonly LinkedList<Lease> waiting = [];
    private long used;

    public async Task<IDisposable> ReserveAsync(Fingerprint user, int bytes, CancellationToken cancellationToken)
    {
        var lease = new Lease(this, user, bytes);
        lock (gate)
        {
            if (!TryGrant(lease))
            {
                waiting.AddLast(lease);
            }
        }

        try
        {
            await lease.Granted.Task.WaitAsync(longestWait, cancellationToken);
            return lease;
        }
        catch (Exception failure) when (failure is TimeoutException or OperationCanceledException)
        {
            lease.Dispose();
            cancellationToken.ThrowIfCancellationRequested();
            throw Refusal.Busy.Because("the service is handling as much data as it can");
        }
    }

    private bool TryGrant(Lease lease)
    {
        long own = held.GetValueOrDefault(lease.User);
        bool fits = own == 0
            ? used + lease.Bytes <= totalBytes
            : used + lease.Bytes <= totalBytes / 2 && own + lease.Bytes <= totalBytes / 3;
        if (!fits)
        {
            return false;
        }

        held[lease.User] = own + lease.Bytes;
        used += lease.Bytes;
        lease.Granted.SetResult();
        return true;
    }

    private void Release(Lease lease)
    {
        lock (gate)
        {
            if (!lease.Granted.Task.IsCompleted)
            {
                waiting.Remove(lease);
                return;
            }

            used -= lease.Bytes;
            if ((held[lease.User] -= lease.Bytes) == 0)
            {
                held.Remove(lease.User);
            }

            GrantWaiting();
        }
    }

    private void GrantWaiting()
    {
        for (LinkedListNode<Lease>? node = waiting.First, next; node is not null; node = next)
        {
            next = node.Next;
            if (TryGrant(node.Value))
            {
                waiting.Remove(node);
            }
        }
    }

    private sealed class Lease(BodyBudget budget, Fingerprint user, int bytes) : IDisposable
    {
        public Fingerprint User => user;

        public int Bytes => bytes;

        public TaskCompletionSource Granted { get; } = new(TaskCreationOptions.RunContinuationsAsynchronously);

        public void Dispose() => budget.Release(this);
    }
}
