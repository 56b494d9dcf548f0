namespace Cryptonite;

/// <summary>Where an application keeps the pins of a home in memory: one encrypted value, such as a database
/// row.</summary>
/// <remarks>Pins are what lets a client notice a rollback or a changed key, so keep them where the repository's
/// operator cannot replace them with an older value. Any number of clients of one identity may share a store. Each
/// client calls it from one thread at a time, and an exception fails the call that needed it.</remarks>
public interface IPinStore
{
    /// <summary>The newest value, or null if none was ever saved. It is called before a client asks for news.</summary>
    byte[]? Load();

    /// <summary>Durably and atomically replaces the value, if it is still <paramref name="expected"/>. No call reports
    /// success before this has returned true.</summary>
    /// <param name="expected">What was last loaded or saved. Null if there was no value.</param>
    /// <param name="pins">The new value.</param>
    /// <returns>False, with nothing changed, if another client saved in the meantime.</returns>
    bool TrySave(byte[]? expected, byte[] pins);
}
