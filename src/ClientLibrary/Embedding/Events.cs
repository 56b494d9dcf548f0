using Cryptonite.Protocol;
using Microsoft.Extensions.Logging;

namespace Cryptonite.Embedding;

/// <summary>Everything that the SDK logs. No event takes text or an exception, since either could hold a
/// name.</summary>
internal static partial class Events
{
    [LoggerMessage(1, LogLevel.Information, "Opened identity {Identity} for repository {Repository}")]
    public static partial void Opened(this ILogger logger, Fingerprint identity, Hash repository);

    [LoggerMessage(2, LogLevel.Debug, "Committed {Changes} changes to box {Box}")]
    public static partial void Committed(this ILogger logger, int changes, BoxId box);

    [LoggerMessage(3, LogLevel.Debug, "Reading {Versions} versions from box {Box}")]
    public static partial void Reading(this ILogger logger, int versions, BoxId box);

    [LoggerMessage(4, LogLevel.Information, "Resuming an upload to box {Box} with {Blocks} blocks stored")]
    public static partial void Resuming(this ILogger logger, BoxId box, int blocks);

    [LoggerMessage(5, LogLevel.Debug, "The repository refused a request: {Reason}")]
    public static partial void Refused(this ILogger logger, Refusal? reason);

    [LoggerMessage(6, LogLevel.Warning, "The repository did not answer")]
    public static partial void Unreachable(this ILogger logger);

    [LoggerMessage(7, LogLevel.Warning, "This machine's clock differs from the service's by {Difference}")]
    public static partial void ClockDiffers(this ILogger logger, TimeSpan difference);

    [LoggerMessage(8, LogLevel.Error, "The service shows a history of {Log} that conflicts with entry {Position}")]
    public static partial void Diverged(this ILogger logger, LogId log, long position);
}
