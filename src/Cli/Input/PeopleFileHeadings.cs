namespace Cryptonite.Cli.Input;

/// <summary>The words that head a column of people or roles. In a file, none of them is ever taken for a
/// user.</summary>
internal static class PeopleFileHeadings
{
    /// <summary>Best first: beside a column of logins, "name" is a person's full name.</summary>
    private static readonly string[][] Names =
    [
        ["username", "login", "loginname", "benutzername"],
        ["user", "userid", "account", "accountname", "benutzer", "utilisateur", "usuario"],
        ["name", "nom", "nombre", "nome", "naam"],
        ["member", "person", "people", "participant", "invitee", "customer", "household", "teilnehmer"],
        ["email", "emailaddress", "mail"],
        ["id", "fullname"],
    ];

    private static readonly string[][] Roles = [["role", "rolle", "rôle", "rol"], ["permission", "access", "right"]];

    private static readonly string[] Others =
        ["total", "subtotal", "sum", "count", "list", "roster", "report", "export", "sheet1", "table1", "column1"];

    public static List<int> NameColumns(PeopleFileRow row) => Best(row, Names);

    public static List<int> RoleColumns(PeopleFileRow row) => Best(row, Roles);

    public static bool IsHeading(string cell) => Array.Exists([.. Names, .. Roles, Others], words => IsIn(words, cell));

    private static List<int> Best(PeopleFileRow row, string[][] ranks) => ranks
        .Select(words => Enumerable.Range(0, row.Cells.Length).Where(column => IsIn(words, row[column])).ToList())
        .FirstOrDefault(columns => columns.Count > 0) ?? [];

    private static bool IsIn(string[] words, string cell)
    {
        string word = string.Concat(cell.Where(char.IsLetterOrDigit)).ToLowerInvariant();
        return words.Contains(word) || (word.EndsWith('s') && words.Contains(word[..^1]));
    }
}
