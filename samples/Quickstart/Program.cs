// Two people share a file through an embedded repository. Run it with a folder that is new:
//   dotnet run --project samples/Quickstart -- demo
using Cryptonite;
using Cryptonite.Service;

if (args is not [var folder])
{
    Console.Error.WriteLine("usage: Quickstart FOLDER");
    return 2;
}

CryptoniteOptions Home(string name) =>
    new() { Home = Path.Join(folder, name), Embedded = EmbeddedRepository.OpenAsync };

await using var ann = await CryptoniteClient.InitAsync(Home("ann"), new() { Name = "ann" });
string invitation = (await ann.Users.InviteAsync(["bob"]))[0].Value;
await using var bob = await CryptoniteClient.JoinAsync(invitation, Home("bob"));

StrongBox meters = await ann.CreateBoxAsync("meters", [Member.Reader("bob")]);
await using (DFileWriteStream output = await meters.OpenWriteAsync("2026/jan.csv"))
{
    await output.WriteAsync("day,kwh\n1,42\n"u8.ToArray());
    await output.CommitAsync();
}

StrongBox shared = await bob.GetBoxAsync("ann/meters");
await using DFileReadStream input = await shared.OpenReadAsync("2026/jan.csv");
input.Position = 8;
Console.WriteLine($"{input.File} by {input.File.Writer}: {await new StreamReader(input).ReadLineAsync()}");

try
{
    await shared.PostAsync("2026/feb.csv", Stream.Null);
}
catch (AccessDeniedException)
{
    Console.WriteLine("bob may read, but not write");
}

return 0;
