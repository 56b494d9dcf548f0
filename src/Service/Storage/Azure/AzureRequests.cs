using System.Diagnostics;
using System.Runtime.CompilerServices;
using Azure;
using Azure.Identity;
using Cryptonite.Protocol;

namespace Cryptonite.Service.Storage.Azure;

/// <summary>Repeats requests that fail for a passing reason, and reports the rest without secrets.</summary>
/// <remarks>The libraries' own retries are off: they miss throttling inside a transaction's 202, and count attempts
/// where a waiting user counts seconds.</remarks>
internal sealed class AzureRequests(TimeSpan patience)
{
    private const int FirstPauseMilliseconds = 20;
    private const int LongestPauseMilliseconds = 1000;

    /// <param name="request">Must be safe to repeat after it has taken effect.</param>
    public async Task<T> SendAsync<T>(Func<Task<T>> request, CancellationToken cancellationToken)
    {
        long started = Stopwatch.GetTimestamp();
        for (int pause = FirstPauseMilliseconds; ; pause = Math.Min(2 * pause, LongestPauseMilliseconds))
        {
            try
            {
                return await request();
            }
            catch (Exception failure) when (IsFromStorage(failure))
            {
                cancellationToken.ThrowIfCancellationRequested();
                if (!MayPass(failure) || Stopwatch.GetElapsedTime(started) >= patience)
                {
                    throw Explain(failure);
                }
            }

            await Task.Delay(Random.Shared.Next(pause / 4, pause), cancellationToken);
        }
    }

    /// <summary>Every result of a query, with each page retried by itself. An empty page is not the end.</summary>
    public async IAsyncEnumerable<T> PageAsync<T>(
        AsyncPageable<T> query, int? pageSize, [EnumeratorCancellation] CancellationToken cancellationToken)
        where T : notnull
    {
        string? continuation = null;
        do
        {
            Page<T> page = await SendAsync(
                () => query.AsPages(continuation, pageSize).FirstAsync(cancellationToken).AsTask(), cancellationToken);
            foreach (T item in page.Values)
            {
                yield return item;
            }

            continuation = page.ContinuationToken;
        }
        while (!string.IsNullOrEmpty(continuation));
    }

    // A download that keeps breaking ends in an AggregateException.
    private static bool IsFromStorage(Exception failure) => failure
        is RequestFailedException or AuthenticationFailedException or AggregateException
        or IOException or HttpRequestException or OperationCanceledException;

    private static bool MayPass(Exception failure) =>
        failure is not (RequestFailedException { Status: > 0 and < 500 and not (408 or 429) }
            or AuthenticationFailedException);

    // Azure's messages quote addresses and signatures, so only the status and the error's code are passed on.
    private static CryptoniteException Explain(Exception failure) => failure switch
    {
        AuthenticationFailedException => Refusal.Unavailable.Because(
            "signing in to azure storage with Entra ID failed", "check the identity that the service runs as"),
        RequestFailedException { Status: 401 or 403 } answer => Refusal.Unavailable.Because(
            $"azure storage refused the credentials ({Describe(answer)})",
            "check that they are current and may read, write, list and delete both blobs and table rows"),
        RequestFailedException { Status: > 0 } answer => Refusal.Unavailable.Because(
            $"azure storage failed a request ({Describe(answer)})"),
        _ => Refusal.Unavailable.Because("azure storage does not answer"),
    };

    private static string Describe(RequestFailedException answer) =>
        answer.ErrorCode is { Length: <= 64 } code && code.All(char.IsAsciiLetterOrDigit)
            ? $"{answer.Status} {code}"
            : $"status {answer.Status}";
}
