using System.Globalization;
using System.Text.Json;
using System.Text.RegularExpressions;
using nietras.SeparatedValues;

namespace Cryptonite.Cli.Terminal;

/// <summary>Prints audit events as text, JSON or CSV.</summary>
/// <remarks>Text and CSV spell out control characters even in a pipe: a line break in a name could otherwise pass for
/// an event of its own.</remarks>
internal sealed partial class AuditPrinter(Output output, bool csv, bool withBox) : IDisposable
{
    private const string UtcForm = "yyyy-MM-dd'T'HH:mm:ss.fff'Z'";

    private static readonly (string Name, Func<AuditEvent, object?> Value)[] Fields =
    [
        ("time", found => found.Time.UtcDateTime.ToString(UtcForm, CultureInfo.InvariantCulture)),
        ("user", found => found.User),
        ("operation", found => found.Operation),
        ("path", found => found.Path),
        ("box", found => found.Box),
        ("version", found => found.Version),
        ("from", found => found.From),
        ("member", found => found.Member),
        ("role", found => found.Role is { } role ? Formats.Word(role) : null),
        ("detail", found => found.Detail),
        ("id", found => found.FileId),
        ("fingerprint", found => found.Fingerprint),
        ("position", found => found.Position),
    ];

    private SepWriter? table;

    // A spreadsheet that expects semicolons starts a new cell after each one, so those count as a start too.
    [GeneratedRegex("""(?<=^|;)(?=[\s"]*[=+\-@\uFF1D\uFF0B\uFF0D\uFF20])""")]
    private static partial Regex FormulaStart { get; }

    public void Print(IEnumerable<AuditEvent> events, CancellationToken cancellationToken)
    {
        table ??= csv ? StartTable() : null;
        foreach (AuditEvent found in events)
        {
            cancellationToken.ThrowIfCancellationRequested();
            if (table is null)
            {
                output.Result(output.Json ? null : Escaping.ForTerminal(Line(found)), json => WriteObject(json, found));
            }
            else
            {
                WriteRow(table, found);
            }
        }

        table?.Flush();
        output.Flush();
    }

    public void Dispose() => table?.Dispose();

    private static void WriteObject(Utf8JsonWriter json, AuditEvent found)
    {
        foreach ((string name, Func<AuditEvent, object?> field) in Fields)
        {
            object? value = field(found);
            if (value is long number)
            {
                json.WriteNumber(name, number);
            }
            else
            {
                json.WriteString(name, (string?)value);
            }
        }
    }

    private static void WriteRow(SepWriter table, AuditEvent found)
    {
        using SepWriter.Row row = table.NewRow();
        foreach ((string name, Func<AuditEvent, object?> field) in Fields)
        {
            row[name].Set(FormulaStart.Replace(Escaping.ForTerminal($"{field(found)}"), "'"));
        }
    }

    private static string? Subject(AuditEvent found) => found switch
    {
        { Member: { } member, Role: Role.None } => member,
        { Member: { } member, Role: { } role } => $"{member} ({Formats.Word(role)})",
        { From: { } from } => $"{from} -> {found.Path} (version {found.Version})",
        { Path: { } path, Detail: { } detail } => $"{path} (version {found.Version}, {detail})",
        { Path: { } path } => $"{path} (version {found.Version})",
        _ => found.Detail,
    };

    private string Line(AuditEvent found)
    {
        string time = found.Time.ToLocalTime().ToString("yyyy-MM-dd HH:mm:ss", CultureInfo.InvariantCulture);
        string box = withBox ? $"{found.Box}  " : "";
        string start = $"{time}  {box}{found.User,-12}  ";
        return Subject(found) is { } subject ? $"{start}{found.Operation,-7}  {subject}" : start + found.Operation;
    }

    private SepWriter StartTable()
    {
        var text = new StreamWriter(output.Raw, bufferSize: 32 * 1024, leaveOpen: true) { NewLine = "\n" };
        SepWriter writer = Sep.New(',').Writer(options => options with { Escape = true }).To(text);
        writer.Header.Add(Array.ConvertAll(Fields, field => field.Name));
        writer.Header.Write();
        return writer;
    }
}
