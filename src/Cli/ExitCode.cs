namespace Cryptonite.Cli;

/// <summary>What a script learns from the exit status. <see cref="Failures"/> chooses one.</summary>
internal enum ExitCode
{
    Success = 0,
    Failure = 1,
    Usage = 2,
    Partial = 3,
    NotFound = 4,
    Denied = 5,
    Conflict = 6,
    Integrity = 7,
    Unreachable = 8,

    // The next two are what a shell reports for a program that SIGINT or SIGPIPE ended.
    Interrupted = 130,
    OutputClosed = 141,
}
