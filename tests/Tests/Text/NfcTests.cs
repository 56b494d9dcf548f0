using System.Text;
using Cryptonite.Text;

namespace Cryptonite.Tests.Text;

public sealed class NfcTests
{
    [Theory]
    [InlineData("za\u0308hler", "z\u00e4hler")]
    [InlineData("\u212b", "\u00c5")]
    [InlineData("\u1e0b\u0323", "\u1e0d\u0307")]
    [InlineData("\u1112\u1161\u11ab", "\ud55c")]
    [InlineData("\u0958", "\u0915\u093c")]
    [InlineData("\ufb01\U0001f511", "\ufb01\U0001f511")]
    public void Equivalent_spellings_become_one(string text, string expected) =>
        Assert.Equal(expected, Nfc.Normalize(text));

    [Fact]
    public void Random_text_agrees_with_the_platform()
    {
        Assert.SkipWhen("a\u0308".Normalize().Length == 2, "this runtime cannot normalize");
        var tables = new NfcTables();
        int[] points =
            [.. tables.Decompositions.Keys, .. tables.CombiningClasses.Keys, .. Enumerable.Range(0x1100, 200)];
        var random = new Random(15);
        foreach (int point in points)
        {
            string tail = string.Concat(random.GetItems(points, 3).Select(char.ConvertFromUtf32));
            string text = char.ConvertFromUtf32(point) + (char)random.Next(0x300, 0x330) + tail;
            Assert.Equal(text.Normalize(), Nfc.Normalize(text));
            Assert.Equal(text.Normalize(), Nfc.Normalize(text.Normalize(NormalizationForm.FormD)));
        }
    }
}
