using System.Diagnostics;
using System.Diagnostics.Metrics;
using Cryptonite.Protocol;
using Microsoft.AspNetCore.Http;
using Microsoft.Extensions.Logging;

namespace Cryptonite.Service.Http;

/// <summary>Reports each request as a log line, metrics and trace tags. None holds a header, URL or body.</summary>
internal sealed partial class RequestLog(ILogger logger)
{
    public const string MeterName = "Cryptonite";

    private static readonly Meter Meter = new(MeterName);
    private static readonly Histogram<double> Duration =
        Meter.CreateHistogram<double>("cryptonite.request.duration", "ms");
    private static readonly Counter<long> Received = Meter.CreateCounter<long>("cryptonite.request.size", "By");
    private static readonly Counter<long> Sent = Meter.CreateCounter<long>("cryptonite.reply.size", "By");

    public void Served(HttpContext context, string route, long began)
    {
        double milliseconds = Measure(route, "ok", began);
        Received.Add(context.Request.ContentLength ?? 0, new TagList { { "route", route } });
        Sent.Add(context.Response.ContentLength ?? 0, new TagList { { "route", route } });
        Fingerprint? caller = context.Features.Get<Credential>()?.Caller;
        LogServed(route, caller, milliseconds);
    }

    public void Refused(HttpContext context, string route, long began, RefusalReply reply, Exception failure)
    {
        Measure(route, reply.Refusal.ToString(), began);
        Fingerprint? caller = context.Features.Get<Credential>()?.Caller;
        bool ours = reply.Refusal is Refusal.Unavailable or Refusal.StorageFull or Refusal.Damaged;
        Activity.Current?.SetStatus(ours ? ActivityStatusCode.Error : ActivityStatusCode.Unset);
        LogLevel level = ours ? LogLevel.Error : LogLevel.Information;
        LogRefused(level, failure is CryptoniteException ? null : failure, route, caller, reply.Refusal, reply.Message);
    }

    private static double Measure(string route, string outcome, long began)
    {
        double milliseconds = Stopwatch.GetElapsedTime(began).TotalMilliseconds;
        Duration.Record(milliseconds, new("route", route), new("outcome", outcome));
        if (Activity.Current is { IsAllDataRequested: true } activity)
        {
            activity.SetTag("cryptonite.outcome", outcome).DisplayName = route;
        }

        return milliseconds;
    }

    [LoggerMessage(LogLevel.Debug, "served {Route} to {Caller} in {Milliseconds} ms")]
    private partial void LogServed(string route, Fingerprint? caller, double milliseconds);

    [LoggerMessage("refused {Route} to {Caller} as {Refusal}: {Reason}")]
    private partial void LogRefused(
        LogLevel level, Exception? failure, string route, Fingerprint? caller, Refusal refusal, string reason);
}
