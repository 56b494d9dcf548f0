namespace Cryptonite.Cli.Input;

/// <summary>A list of names, or a CSV of names and roles, as people and spreadsheets save them. It gives what a clean
/// file would, or an error that names the line. Where a row could be a person or a title, it does not guess.</summary>
internal sealed class PeopleFile
{
    public const int MaxLength = 8 * 1024 * 1024;

    /// <summary>How many rows a header is looked for in.</summary>
    private const int HeaderRows = 20;

    /// <summary>A longer one may be an invitation, which no error repeats.</summary>
    private const int LongestQuotedCell = 32;
    private const string HeaderHint = "put a header row, \"name\" or \"name,role\", right above the first person";

    private readonly string source;
    private readonly PeopleFileRow? header;
    private readonly List<PeopleFileRow> rows;

    private PeopleFile(string text, string source)
    {
        this.source = source;
        List<PeopleFileRow> all = PeopleFileRow.Readings(text, source)
            .MaxBy(reading => (HeaderOf(reading)?.Cells.Length ?? 0, reading.Count(row => row.Cells.Length > 1)))!;
        if (all.Find(row => row.HasStrayQuote) is { } broken)
        {
            throw Bad(broken, "a quotation mark is not closed", "remove it, or save the file as CSV again");
        }

        header = HeaderOf(all);
        rows = all.FindAll(row => row.Line > (header?.Line ?? 0));
        all.FindAll(row => row.Line < header?.Line).ForEach(RequireTitle);
        if (rows.Count == 0)
        {
            throw new InvalidInputException($"{source} names nobody", "write one name on each line");
        }
    }

    /// <summary>Reads a file, or standard input for <c>-</c>.</summary>
    public static async Task<PeopleFile> ReadAsync(string path, CancellationToken cancellationToken)
    {
        // Names are ASCII, so a spreadsheet's legacy encoding can only spoil columns that are not read.
        string text = await TypedText.ReadAsync(path, MaxLength, cancellationToken, strict: false);
        return Parse(text, path == "-" ? "standard input" : path);
    }

    /// <param name="text">The file's content.</param>
    /// <param name="source">What errors call the file.</param>
    public static PeopleFile Parse(string text, string source) => text.Contains('\0', StringComparison.Ordinal)
        ? throw new InvalidInputException($"{source} is not a text file", "save it as CSV in UTF-8")
        : new PeopleFile(text, source);

    /// <summary>Each name once, in the file's order.</summary>
    public IReadOnlyList<string> Names()
    {
        if (header is null)
        {
            RequirePlainList();
        }

        int column = NameColumn();
        return [.. rows.Select(row => NameIn(row, column)).Distinct()];
    }

    /// <summary>Each name once with its role, in the file's order.</summary>
    public IReadOnlyList<Member> Members()
    {
        int names = NameColumn();
        int roles = header is null ? 1 : OnlyColumn(PeopleFileHeadings.RoleColumns(header), "role");
        OrderedDictionary<string, (Role Role, int Line)> members = [];
        foreach (PeopleFileRow row in rows)
        {
            (string name, Role role) = (NameIn(row, names), RoleIn(row, roles));
            if (!members.TryAdd(name, (role, row.Line)) && members[name].Role != role)
            {
                throw Bad(row, $"{name} has another role on line {members[name].Line}", "keep one of the two lines");
            }
        }

        return [.. members.Select(member => new Member(member.Key, member.Value.Role))];
    }

    // A title such as "Users" is a heading too, so the header is the widest such row, and of equals the last.
    private static PeopleFileRow? HeaderOf(List<PeopleFileRow> reading)
    {
        IEnumerable<PeopleFileRow> top = reading.Take(HeaderRows);
        return top.Where(row => PeopleFileHeadings.NameColumns(row).Count > 0 && !row.Cells.Any(IsRole))
            .MaxBy(row => (row.Cells.Count(PeopleFileHeadings.IsHeading), row.Cells.Length, row.Line));
    }

    /// <summary>What "invite" prints is a list too, so that it can be cancelled or renewed.</summary>
    private static bool IsInvitation(string cell) => cell.StartsWith("cryptonite-", StringComparison.Ordinal);

    private static bool IsRole(string cell) => ParseRole(cell) is not null;

    private static Role? ParseRole(string cell) => Enum.GetValues<Role>().Except([Role.None]).Cast<Role?>()
        .FirstOrDefault(role => cell.Equals(role.ToString(), StringComparison.OrdinalIgnoreCase));

    private void RequireTitle(PeopleFileRow row)
    {
        string cell = row[NameColumn()];
        bool fitsTable = header!.Cells.Length == 1 || row.Cells.Length > 1;
        if (fitsTable && User.IsName(cell) && !PeopleFileHeadings.IsHeading(cell))
        {
            throw Bad(
                row,
                $"\"{cell}\" could be a title or a person, because line {header.Line} looks like the header",
                "move the header to the top, or start the line that is not a person with #");
        }
    }

    private void RequirePlainList()
    {
        if (rows.Find(row => row.Cells.Length > 1 && !IsRole(row[1]) && !IsInvitation(row[1])) is { } wide)
        {
            throw Bad(wide, "there are several columns, and no header says which holds the names", HeaderHint);
        }

        if (rows is [var first, .. { Count: > 1 } rest] && StandsOut(first, rest))
        {
            throw Bad(first, $"\"{first[0]}\" could be a title or a person", HeaderHint);
        }
    }

    /// <summary>Whether a first row is set apart as titles are: no address or number above a column of them, or the
    /// only capital letter, above the only gap.</summary>
    private static bool StandsOut(PeopleFileRow first, List<PeopleFileRow> rest)
    {
        bool OnlyFirstLacks(Func<char, bool> mark) => !first[0].Any(mark) && rest.TrueForAll(row => row[0].Any(mark));
        bool capitalised = first[0].Any(char.IsUpper) && !rest.Exists(row => row[0].Any(char.IsUpper));
        bool apart = rest[0].Line > first.Line + 1 && rest[^1].Line - rest[0].Line == rest.Count - 1;
        return OnlyFirstLacks(letter => letter == '@') || (capitalised && (apart || OnlyFirstLacks(char.IsDigit)));
    }

    private int NameColumn() => header is null ? 0 : OnlyColumn(PeopleFileHeadings.NameColumns(header), "name");

    private int OnlyColumn(List<int> columns, string what) => columns is [int only]
        ? only
        : throw Bad(header!, $"the header has {columns.Count} {what} columns", $"head exactly one column \"{what}\"");

    private string NameIn(PeopleFileRow row, int column)
    {
        string cell = row[column];
        if (header is not null && row.Cells.Length > header.Cells.Length && header.Cells.Length == 1)
        {
            throw Bad(row, "there are more columns than in the header", "write one name on each line");
        }

        if (PeopleFileHeadings.IsHeading(cell))
        {
            throw Bad(
                row, $"\"{cell}\" looks like a heading", "delete the line; give a user of that name as an argument");
        }

        try
        {
            return cell.Length > 0 ? User.ParseName(cell) : throw new InvalidInputException("the name is missing");
        }
        catch (InvalidInputException error)
        {
            string fix = header is null ? $"if it is a title, {HeaderHint}" : "head the right column \"username\"";
            throw Bad(row, error.Message, error.Hint is null ? "fill it in" : $"{error.Hint}; or, {fix}");
        }
    }

    private Role RoleIn(PeopleFileRow row, int column) => ParseRole(row[column]) ?? throw Bad(
        row,
        row[column].Length is 0 or > LongestQuotedCell ? "the role is missing" : $"\"{row[column]}\" is not a role",
        "write name,role on each line, where the role is auditor, reader, writer or owner");

    private InvalidInputException Bad(PeopleFileRow row, string cause, string hint) =>
        new($"{source}, line {row.Line}: {cause}", hint);
}
