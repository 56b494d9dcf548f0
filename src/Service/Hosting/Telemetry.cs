using Cryptonite.Service.Http;
using OpenTelemetry;
using OpenTelemetry.Metrics;
using OpenTelemetry.Resources;
using OpenTelemetry.Trace;

namespace Cryptonite.Service.Hosting;

/// <summary>Exports metrics and traces over OTLP, each only if a standard variable names an endpoint for it.</summary>
internal sealed class Telemetry : IDisposable
{
    private readonly MeterProvider? metrics = IsConfigured("METRICS") ? Metrics() : null;
    private readonly TracerProvider? traces = IsConfigured("TRACES") ? Traces() : null;

    public static bool IsConfigured(string signal, Func<string, string?> variable) =>
        !string.Equals(variable("OTEL_SDK_DISABLED"), "true", StringComparison.OrdinalIgnoreCase)
        && variable($"OTEL_{signal}_EXPORTER") is null or "" or "otlp"
        && (variable("OTEL_EXPORTER_OTLP_ENDPOINT") is { Length: > 0 }
            || variable($"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT") is { Length: > 0 });

    public void Dispose()
    {
        traces?.Dispose();
        metrics?.Dispose();
    }

    private static bool IsConfigured(string signal) => IsConfigured(signal, Environment.GetEnvironmentVariable);

    private static MeterProvider Metrics() => Sdk.CreateMeterProviderBuilder().ConfigureResource(Name)
        .AddMeter(RequestLog.MeterName, "Microsoft.AspNetCore.Server.Kestrel", "System.Runtime")
        .AddOtlpExporter().Build();

    private static TracerProvider Traces() => Sdk.CreateTracerProviderBuilder().ConfigureResource(Name)
        .AddSource("Microsoft.AspNetCore").AddOtlpExporter().Build();

    private static void Name(ResourceBuilder resource) =>
        resource.AddService("cryptonite").AddEnvironmentVariableDetector();
}
