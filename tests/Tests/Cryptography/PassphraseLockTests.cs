using Cryptonite.Cryptography;

namespace Cryptonite.Tests.Cryptography;

public sealed class PassphraseLockTests
{
    private static readonly byte[] Locked = PassphraseLock.Lock([1, 2, 3], "z\u00e4hler ");

    [Fact]
    public void Composed_and_decomposed_accents_agree() =>
        Assert.Equal([1, 2, 3], PassphraseLock.Unlock(Locked, "za\u0308hler "));

    [Fact]
    public void A_trailing_space_counts() =>
        Assert.Throws<AccessDeniedException>(() => PassphraseLock.Unlock(Locked, "z\u00e4hler"));

    [Fact]
    public void An_empty_passphrase_locks_nothing() =>
        Assert.Throws<InvalidInputException>(() => PassphraseLock.Lock([1], ""));

    [Fact]
    public void A_cut_lock_is_damage_and_not_a_wrong_passphrase() =>
        Assert.Throws<InvalidInputException>(() => PassphraseLock.Unlock(Locked.AsSpan(..30), "any"));

    [Theory]
    [InlineData(0, 2)]
    [InlineData(1, 0x7f)]
    [InlineData(1, 0xff)]
    [InlineData(2, 0)]
    [InlineData(5, 1)]
    [InlineData(5, 11)]
    public void An_unknown_version_or_a_cost_out_of_bounds_is_refused(int position, byte value)
    {
        byte[] altered = [.. Locked];
        altered[position] = value;
        Assert.Throws<InvalidInputException>(() => PassphraseLock.Unlock(altered, "z\u00e4hler "));
    }
}
