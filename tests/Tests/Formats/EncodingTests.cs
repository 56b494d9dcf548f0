using Cryptonite.Cryptography;
using Cryptonite.Protocol;
using CsCheck;
using Hash = Cryptonite.Protocol.Hash;
using Record = Cryptonite.Protocol.Record;

namespace Cryptonite.Tests.Formats;

public sealed class EncodingTests
{
    private static readonly Identity Author = new(new Secret(new byte[32]));
    private static readonly Hash Some = Hash.OfContent("some"u8);

    [Fact]
    public void A_record_reads_back_as_it_was_signed()
    {
        Record signed = SampleCommit();

        Record read = signed.Signed.Verify();

        Assert.Equal(
            (signed.Id, signed.Log, signed.Seen, Author.Fingerprint),
            (read.Id, read.Log, read.Seen, read.Signer.Fingerprint));
        Assert.Equal(((Commit)signed.Body).Changes[0].Content!.Parts, ((Commit)read.Body).Changes[0].Content!.Parts);
    }

    [Fact]
    public void No_changed_or_cut_record_verifies_and_each_gets_a_typed_refusal()
    {
        SignedRecord signed = SampleCommit().Signed;
        for (int i = 0; i < signed.Bytes.Length; i++)
        {
            byte[] flipped = signed.Bytes.ToArray();
            flipped[i] ^= (byte)(1 << (i % 8));
            Assert.NotNull(Assert.ThrowsAny<CryptoniteException>((signed with { Bytes = flipped }).Verify).Refusal);
            Assert.NotNull(
                Assert.ThrowsAny<CryptoniteException>((signed with { Bytes = signed.Bytes[..i] }).Verify).Refusal);
        }
    }

    [Theory]
    [InlineData("82 1801 5820", "an integer in more bytes than it needs")]
    [InlineData("9f 01 5820", "an array of indefinite length")]
    [InlineData("83 01 5820", "a third field")]
    [InlineData("82 20 5820", "a negative position")]
    [InlineData("82 01 581f", "a short hash")]
    [InlineData("9b 7fffffffffffffff 01 5820", "an absurd count")]
    public void Only_the_one_canonical_encoding_is_read(string start, string flaw)
    {
        byte[] bytes = [.. Convert.FromHexString(start.Replace(" ", "", StringComparison.Ordinal)), .. Some.Span];

        CryptoniteException refused = Assert.ThrowsAny<CryptoniteException>(() => Decoder.Decode<Checkpoint>(bytes));

        Assert.True(refused.Refusal == Refusal.Malformed, flaw);
    }

    [Fact]
    public void Every_wrap_proves_its_own_place_and_no_other() =>
        Gen.Int[1, 70].SelectMany(count => Gen.Int[0, count - 1], (count, index) => (count, index)).Sample(
            (count, index) =>
            {
                byte[] wraps = Support.World.Bytes(count * WrapTree.WrapLength, count);
                WrapSet set = WrapTree.Describe(wraps);
                int length = WrapTree.SlotLength(count);
                byte[] slot = WrapTree.TryBuildSlots(set, wraps)!.AsSpan(index * length, length).ToArray();
                Assert.Equal(
                    [index],
                    Enumerable.Range(0, count).Where(place => WrapTree.Proves(new WrapPlace(set, place), slot)));
            },
            seed: "0000000000011",
            threads: 1);

    private static Record SampleCommit()
    {
        var content = new Content(default, 1, [new Part(0, 0, 7, 100, 70_000, Bytes16.Random(), Some)]);
        var post = new FileChange(
            ChangeKind.Post, Bytes16.Random(), 0, new PathClaim(Bytes16.Random(), SealedPart.Of([1])), content);
        return Record.Sign(
            Author.Signing, Some, LogId.Changes(new BoxId(Some)), new Checkpoint(3, Some), new Commit(1, [post]));
    }
}
