using System.Text;
using Cryptonite.Cli.Input;
using Cryptonite.Tests.Support;

namespace Cryptonite.Tests.People;

public sealed class PeopleFileTests
{
    [Theory]
    [InlineData("ann\nbob\n")]
    [InlineData("  Ann \r\n\r\n# the 5\" team, north\r\nbob # lead\r\nANN")]
    [InlineData("ann\rbob\r")]
    [InlineData("name\nann\nbob")]
    [InlineData("Participants\nann\nbob")]
    [InlineData("Meter study, 2026\n\nUsers\nName\n\"ann\"\n\"bob\"\n")]
    [InlineData("ann,reader\nbob,writer\n")]
    [InlineData("ann,cryptonite-invitation-AA\nbob,cryptonite-invitation-BB\n")]
    [InlineData("sep=;\nStudy;;\n;;\nName;User name;Town\nLee, Ann;ann;\"Köln;\nDeutz\"\n;;\nBob Roy;bob;\n")]
    [InlineData("#\tlogin\n#1\tann\n#2\tbob\n")]
    public void A_list_gives_the_same_names_however_it_was_saved(string text) =>
        Assert.Equal(["ann", "bob"], PeopleFile.Parse(text, "f").Names());

    [Theory]
    [InlineData("name,role\nann,reader\nbob,owner\n")]
    [InlineData("ann, Reader\nbob,OWNER,since May\nAnn,reader\n")]
    [InlineData("Report\n,,\n,Role,Name\n,reader,ann\n,owner,bob\n,,\n")]
    [InlineData("\"name\";\"role\"\r\n\"ann\";\"reader\"\r\n\"bob\";\"owner\"\r\n")]
    public void A_csv_gives_the_same_members_however_it_was_saved(string text) =>
        Assert.Equal([Member.Reader("ann"), Member.Owner("bob")], PeopleFile.Parse(text, "f").Members());

    [Theory]
    [InlineData("ann\n\nbob roy\n", "line 3: \"bob roy\" is not a user name")]
    [InlineData("Meter study\nann\n", "line 1: \"Meter study\" is not a user name")]
    [InlineData("Cohort\n\nann\nbob\n", "line 1: \"Cohort\" could be a title")]
    [InlineData("Kontakt\nann@example.org\nbob@example.org\n", "line 1: \"Kontakt\" could be a title")]
    [InlineData("ann\nname\nbob\n", "line 1: \"ann\" could be a title or a person")]
    [InlineData("name,kwh\nann,3\nTotal,3\n", "line 3: \"Total\" looks like a heading")]
    [InlineData("wer,wo\nann,north\n", "line 1: there are several columns")]
    [InlineData("name\nann,bob\n", "line 2: there are more columns")]
    [InlineData("name,note\nann,5\" disk\nbob,3\" disk\n", "line 2: a quotation mark is not closed")]
    [InlineData("name,note\nann,\"a\nb\"\n,north\n", "line 4: the name is missing")]
    [InlineData("name,name\nann,bob\n", "line 1: the header has 2 name columns")]
    [InlineData("name\n# nobody yet\n", "names nobody")]
    [InlineData("PK\u0003\u0004\0\0", "is not a text file")]
    public void A_list_that_could_be_misread_is_refused_with_its_line(string text, string cause) =>
        Assert.Contains(cause, Assert.Throws<InvalidInputException>(() => PeopleFile.Parse(text, "f").Names()).Message);

    [Theory]
    [InlineData("ann,reader\nbob\n", "line 2: the role is missing")]
    [InlineData("ann,none\n", "line 1: \"none\" is not a role")]
    [InlineData("ann,2\n", "line 1: \"2\" is not a role")]
    [InlineData("ann,reader\nAnn,owner\n", "line 2: ann has another role on line 1")]
    [InlineData("name,town\nann,north\n", "line 1: the header has 0 role columns")]
    public void A_bad_role_is_refused_with_its_line(string text, string cause) =>
        Assert.Contains(
            cause, Assert.Throws<InvalidInputException>(() => PeopleFile.Parse(text, "f").Members()).Message);

    [Theory]
    [InlineData("utf-8")]
    [InlineData("utf-16")]
    [InlineData("utf-16BE")]
    [InlineData("latin1")]
    public async Task Any_encoding_that_a_spreadsheet_saves_is_read(string encoding)
    {
        using var temp = new TempFolder();
        await File.WriteAllTextAsync(temp["f.csv"], "name;town\r\nann;Köln\r\n", Encoding.GetEncoding(encoding));

        Assert.Equal(["ann"], (await PeopleFile.ReadAsync(temp["f.csv"], default)).Names());
    }

    [Theory]
    [InlineData("")]
    [InlineData("ann,")]
    public void No_error_repeats_an_invitation(string before)
    {
        PeopleFile file = PeopleFile.Parse($"{before}cryptonite-invitation-{new string('Q', 200)}", "f");

        Assert.DoesNotContain("QQ", Assert.Throws<InvalidInputException>(file.Members).Message);
    }

    [Fact]
    public void A_list_past_the_limits_is_refused()
    {
        Assert.Throws<InvalidInputException>(() =>
            PeopleFile.Parse(string.Concat(Enumerable.Repeat("a\n", 100_001)), "f"));
        Assert.Throws<InvalidInputException>(() => PeopleFile.Parse("a" + new string(',', 70_000), "f"));
    }
}
