using Cryptonite.Protocol;

namespace Cryptonite.Tests.Text;

public sealed class ArmorTests
{
    private static readonly byte[] Payload = [.. Enumerable.Range(155, 100).Select(number => (byte)number)];
    private static readonly string Token = Armor.Encode("invitation", Payload);

    [Theory]
    [InlineData(0)]
    [InlineData(1)]
    [InlineData(2)]
    [InlineData(Armor.MaxPayloadLength)]
    public void Any_payload_round_trips_as_one_plain_word(int length)
    {
        byte[] payload = new byte[length];
        new Random(length).NextBytes(payload);
        string token = Armor.Encode("identity", payload);

        Assert.Matches("^cryptonite-identity-[A-Za-z0-9_-]+$", token);
        Assert.True(payload.AsSpan().SequenceEqual(Armor.Decode("identity", token)));
    }

    [Theory]
    [InlineData("", "\n", "\n")]
    [InlineData("\ufeff    ", "\r\n\t\u00a0", "\r\n")]
    [InlineData("> > ", "\r\n> > ", "\r\n>")]
    [InlineData("\"", "", "\"")]
    [InlineData("\u201c", "\u200b", "\u201d")]
    public void A_token_survives_a_mail_program(string before, string between, string after)
    {
        string mailed = before + string.Join(between, Token.Chunk(17).Select(line => new string(line))) + after;
        Assert.Equal(Payload, Armor.Decode("invitation", mailed));
    }

    [Fact]
    public void Every_typo_and_every_cut_fails_the_checksum()
    {
        for (int i = "cryptonite-".Length; i < Token.Length; i++)
        {
            Assert.Contains("checksum", Refusal(Token[..i]));
            foreach (char typo in "01!\u00e9".Where(typo => typo != Token[i]))
            {
                Assert.Contains("checksum", Refusal(Token[..i] + typo + Token[(i + 1)..]));
            }
        }
    }

    [Fact]
    public void Other_tokens_and_other_text_are_told_apart()
    {
        Assert.Contains("another kind", Refusal(Armor.Encode("identity", Payload)));
        Assert.Contains("checksum", Refusal(Armor.Encode("identity", Payload).Replace("identity", "invitation")));
        Assert.Contains("does not start with", Refusal(Token[5..]));
        Assert.Contains("does not start with", Refusal(""));
    }

    [Fact]
    public void Size_is_limited_both_ways()
    {
        Assert.Throws<InvalidInputException>(() => Armor.Encode("identity", new byte[Armor.MaxPayloadLength + 1]));
        Assert.Contains("16 MiB", Refusal(new string('A', Armor.MaxTextLength + 1)));
    }

    private static string Refusal(string text)
    {
        var error = Assert.Throws<InvalidInputException>(() => Armor.Decode("invitation", text));
        Assert.DoesNotContain(Token[22..30], error.Message + error.Hint);
        return error.Message;
    }
}
