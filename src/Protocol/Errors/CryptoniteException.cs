using Cryptonite.Protocol;

namespace Cryptonite;

/// <summary>A failure that Cryptonite can explain. Each subclass calls for a different reaction.</summary>
public class CryptoniteException(string message, string? hint = null, Exception? inner = null)
    : Exception(message, inner)
{
    /// <summary>The next step that a person could take, if there is one.</summary>
    public string? Hint { get; } = hint;

    /// <summary>The rule or policy that was broken, when a repository or a replay refused something.</summary>
    internal Refusal? Refusal { get; set; }
}

/// <summary>The box, file, version or user does not exist, or is not visible to this identity.</summary>
public sealed class NotFoundException(string message, string? hint = null) : CryptoniteException(message, hint);

/// <summary>This identity may not do that, or the passphrase is wrong.</summary>
public sealed class AccessDeniedException(string message, string? hint = null) : CryptoniteException(message, hint);

/// <summary>The target exists already, or changed meanwhile.</summary>
public sealed class ConflictException(string message, string? hint = null) : CryptoniteException(message, hint);

/// <summary>An argument is malformed or past a limit. Nothing was changed.</summary>
public sealed class InvalidInputException(string message, string? hint = null) : CryptoniteException(message, hint);

/// <summary>Stored data or history was altered, damaged or rolled back. Trying again will not help.</summary>
public sealed class IntegrityException(string message, string? hint = null, Exception? inner = null)
    : CryptoniteException(message, hint, inner);

/// <summary>The service or its storage did not answer. Trying again may help.</summary>
public sealed class UnreachableException(string message, string? hint = null, Exception? inner = null)
    : CryptoniteException(message, hint, inner);
