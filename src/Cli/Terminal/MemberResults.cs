using System.Text.Json;

namespace Cryptonite.Cli.Terminal;

/// <summary>How a box's members are printed.</summary>
internal static class MemberResults
{
    /// <summary>Prints a table of members, or their objects with whatever <paramref name="more"/> adds.</summary>
    public static void Members(
        this Output output, StrongBox box, IReadOnlyList<BoxMember> members, Action<Utf8JsonWriter>? more = null)
    {
        int width = members.Select(member => member.Name.Length).DefaultIfEmpty().Max();
        foreach (BoxMember member in members)
        {
            string due = member.RemovalDue is null ? "" : $"  ({member.RemovalDue}: removal due)";
            string row = $"{Formats.Word(member.Role),-7}  {member.Name.PadRight(width)}  {member.Fingerprint}{due}";
            output.Member(box, member, row, more);
        }
    }

    public static void Member(
        this Output output, StrongBox box, BoxMember member, string text, Action<Utf8JsonWriter>? more = null) =>
        output.Result(text, json =>
        {
            json.WriteString("box", box.Address);
            json.WriteString("name", member.Name);
            json.WriteString("role", Formats.Word(member.Role));
            json.WriteString("fingerprint", member.Fingerprint);
            json.WriteString("grantedBy", member.GrantedBy);
            json.WriteIfPresent("removalDue", member.RemovalDue);
            more?.Invoke(json);
        });
}
