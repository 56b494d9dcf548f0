using Cryptonite.Protocol;
using Cryptonite.Replica;

namespace Cryptonite;

/// <summary>One identity's place in a box, as the box's verified history describes it.</summary>
/// <param name="Name">Their name in the directory.</param>
/// <param name="Fingerprint">The hash of their public keys. It is the key that is a member, not the name.</param>
/// <param name="Role">What they may do. <see cref="Role.None"/> for someone who was removed.</param>
/// <param name="GrantedBy">The owner who last raised their role.</param>
/// <param name="RemovalDue">Why an owner should remove them: <c>disabled</c>, <c>replaced</c>, or null.</param>
public sealed record BoxMember(string Name, string Fingerprint, Role Role, string GrantedBy, string? RemovalDue)
{
    internal static List<BoxMember> Describe(Session session, LogState box, IEnumerable<MemberRow> rows)
    {
        LogState directory = box.Of(LogId.Directory);
        return [.. rows.Select(Of).OrderByDescending(one => one.Role).ThenBy(one => one.Name, StringComparer.Ordinal)];

        BoxMember Of(MemberRow row)
        {
            UserRow? user = directory.User(row.Fingerprint);
            string? due = row.Role == Role.None ? null : user?.Status switch
            {
                UserStatus.Disabled => "disabled",
                UserStatus.Replaced => "replaced",
                _ => null,
            };
            string key = row.Fingerprint.ToString();
            return new BoxMember(user?.Name ?? key, key, row.Role, session.Names.NameOf(box, row.GrantedBy), due);
        }
    }
}

/// <summary>Who holds a box.</summary>
/// <param name="Members">Owners first, then in the order of their names.</param>
/// <param name="Epoch">The generation of the box's key, counted from 1.</param>
/// <param name="HasUnfinishedRemoval">Whether nothing can be written until an owner rotates.</param>
public sealed record MemberList(IReadOnlyList<BoxMember> Members, int Epoch, bool HasUnfinishedRemoval);
