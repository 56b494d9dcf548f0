namespace Cryptonite.Cli;

/// <summary>Where a new file goes: to an address, to the box with exactly some members, or to one's own box.</summary>
internal static class Destinations
{
    private const string DefaultBox = "home";

    public static async Task<(StrongBox Box, string Path)> ChooseAsync(
        Invocation run, string? address, IReadOnlyList<Member> members)
    {
        if (address is not null)
        {
            return members.Count == 0 ? await run.LocateAsync(address) : throw new InvalidInputException(
                "a destination excludes --reader and --writer, because its box decides who has access",
                "leave one out, or add members to the box with \"cryptonite share\"");
        }

        CryptoniteClient client = await FirstUse.OpenOrInitAsync(run, members);
        return members.Count > 0
            ? (await client.GetBoxForAsync(members, run.Token), "")
            : (await OwnAsync(client, run.Token), "");
    }

    private static async Task<StrongBox> OwnAsync(CryptoniteClient client, CancellationToken cancellationToken)
    {
        try
        {
            return await client.GetBoxAsync(DefaultBox, cancellationToken);
        }
        catch (NotFoundException)
        {
            return await CreateOwnAsync(client, cancellationToken);
        }
    }

    private static async Task<StrongBox> CreateOwnAsync(CryptoniteClient client, CancellationToken cancellationToken)
    {
        try
        {
            return await client.CreateBoxAsync(DefaultBox, null, cancellationToken);
        }
        catch (ConflictException)
        {
            // Another process created it first.
            return await client.GetBoxAsync(DefaultBox, cancellationToken);
        }
    }
}
