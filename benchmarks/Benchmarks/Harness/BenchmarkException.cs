namespace Cryptonite.Benchmarks.Harness;

/// <summary>A benchmark could not be run, or a tool returned the wrong bytes.</summary>
internal sealed class BenchmarkException(string message) : Exception(message);
