using System.Runtime.Versioning;
using System.Text;
using Cryptonite.LocalFiles;
using Cryptonite.Tests.Support;

namespace Cryptonite.Tests.LocalFiles;

[UnsupportedOSPlatform("windows")]
public sealed class DestinationTreeTests : IDisposable
{
    private const int Plain = 0b110_100_100;
    private static readonly DateTimeOffset Time = new(1969, 7, 20, 20, 17, 40, 250, TimeSpan.Zero);

    private readonly TempFolder folder = new();
    private readonly DestinationTree tree;

    public DestinationTreeTests()
    {
        Assert.SkipWhen(OperatingSystem.IsWindows(), "needs Unix names, links and modes");
        tree = new DestinationTree(folder["root"]);
    }

    public static TheoryData<string> AwkwardNames =>
        ["site 4 /2025-03-01T00:30:00.csv", "aux.csv", @"..\x", new string('n', 255), string.Join('/', new int[300])];

    public static TheoryData<string> ImpossibleNames =>
        ["", "..", "../x", "a/../../x", "/x", "a//b", "a/", ".", "a\0b", new string('\u00e4', 128)];

    public void Dispose() => folder.Dispose();

    [Theory]
    [MemberData(nameof(AwkwardNames))]
    public void A_file_arrives_with_its_name_and_time(string path)
    {
        Put(path, "text");
        Assert.Equal("text", Read(path));
        Assert.Equal(Time, tree.Stat(path)!.Modified);
        Assert.Equal(path, LocalTree.Walk(folder["root"]).Last().RelativePath);
    }

    [Theory]
    [MemberData(nameof(ImpossibleNames))]
    public void An_impossible_path_writes_nothing(string path)
    {
        Assert.Throws<IOException>(() => Put(path, "text"));
        Assert.Throws<IOException>(() => tree.CreateLink(path, "target", Time, replace: true));
        Assert.Empty(LocalTree.Walk(folder.Path));
    }

    [Theory]
    [InlineData("aux.csv", false)]
    [InlineData("Com1 .txt", false)]
    [InlineData("00:30.csv", false)]
    [InlineData(@"..\x", false)]
    [InlineData("site 4 ", false)]
    [InlineData("auxiliary.csv", true)]
    public void Windows_holds_fewer_names(string name, bool held) =>
        Assert.Equal(held, PlatformLimits.NameProblem(name, windows: true) is null);

    [Fact]
    public void Nothing_is_written_through_a_link()
    {
        Directory.CreateDirectory(folder["other"]);
        File.WriteAllText(folder["other/f"], "kept");
        tree.CreateLink("out", "../other", Time, replace: false);
        tree.CreateLink("f", "../other/f", Time, replace: false);

        Assert.Equal(Time, tree.Stat("out")!.Modified);
        Assert.Null(tree.Stat("out/f"));
        Assert.Throws<IOException>(() => Put("out/f", "new", replace: true));
        Assert.Throws<IOException>(() => tree.CreateFolder("out", Time, 0));
        Assert.Throws<IOException>(() => new DestinationTree(folder["root"]).CreateFolder("out/a/b", Time, 0));
        Put("f", "new", replace: true);
        Put("out", "new", replace: true);

        Assert.NotEqual(Time, Assert.Single(LocalTree.Walk(folder["other"])).Modified);
        Assert.Equal("kept", File.ReadAllText(folder["other/f"]));
    }

    [Fact]
    public void A_link_replaces_a_file_but_never_a_folder()
    {
        Put("a/f", "text");
        Assert.Throws<ConflictException>(() => tree.CreateLink("a/f", "..", Time, replace: false));
        Assert.Throws<IOException>(() => tree.CreateLink("a", "..", Time, replace: true));
        tree.CreateLink("a/f", "..", Time, replace: true);

        Assert.Equal([null, ".."], LocalTree.Walk(folder["root"]).Select(entry => entry.LinkTarget));
    }

    [Theory]
    [InlineData(false)]
    [InlineData(true)]
    public void The_old_file_survives_everything_but_a_complete_replacement(bool portable)
    {
        FileSystem system = portable ? new FileSystem() : FileSystem.Current;
        void Download(string text, int length, bool replace)
        {
            var placement = new Placement(folder["f"], replace, new Spellings());
            using var file = new PendingFile(system.CreateDraft(folder.Path, Plain), placement, length, Time);
            file.Write(0, Encoding.UTF8.GetBytes(text));
            file.Complete();
        }

        Download("old", 3, replace: false);
        Assert.Throws<ConflictException>(() => Download("new", 3, replace: false));
        Assert.Contains(folder["f"], Assert.Throws<IOException>(() => Download("n", 3, replace: true)).Message);
        Assert.Equal("old", File.ReadAllText(folder["f"]));
        Download("new", 3, replace: true);

        Assert.Equal("new", File.ReadAllText(folder["f"]));
        Assert.Equal(Time, Assert.Single(LocalTree.Walk(folder.Path)).Modified);
    }

    [Theory]
    [InlineData("Load.csv", "load.csv")]
    [InlineData("Site/f", "site/f")]
    [InlineData("z\u00e4hler", "za\u0308hler")]
    public void Similar_names_never_overwrite_each_other(string first, string second)
    {
        Put(first, "first");
        bool folded = File.Exists(folder["root/" + second]);
        Exception? refusal = Record.Exception(() => Put(second, "second", replace: true));

        Assert.Equal(folded, refusal is IOException);
        Assert.Equal("first", Read(first));
    }

    [Fact]
    public void A_spelling_that_the_folder_does_not_list_is_refused()
    {
        Put("Load.csv", "text");
        Assert.Throws<IOException>(() => new Spellings().EnsureExact(folder["root/load.csv"]));
    }

    [Fact]
    public void Modes_keep_the_executable_bit_and_honour_the_umask()
    {
        int allowed = (int)Directory.CreateDirectory(folder["probe"]).UnixFileMode & FileStatus.PermissionBits;
        tree.CreateFolder("a", Time, 0b111_111_111_111);
        Put("a/f", "", mode: 0b111_111_111_111);
        tree.Finish();

        Assert.Equal(allowed, (int)File.GetUnixFileMode(folder["root/a"]));
        Assert.Equal(allowed, (int)File.GetUnixFileMode(folder["root/a/f"]));
    }

    [Fact]
    public void Folders_get_their_times_and_modes_last_even_through_a_linked_root()
    {
        Directory.CreateSymbolicLink(folder["root"], Directory.CreateDirectory(folder["real"]).FullName);
        tree.CreateFolder("", Time, 0b101_000_000);
        Put("f", "text");
        tree.Finish();
        LocalEntry finished = tree.Stat("")!;
        File.SetUnixFileMode(folder["real"], (UnixFileMode)0b111_000_000);

        Assert.Equal((Time, 0b101_000_000), (finished.Modified, finished.Mode));
    }

    [Fact]
    public void Threads_share_a_tree_and_a_file()
    {
        using PendingFile shared = tree.BeginFile("shared", 200, Time, Plain, replace: false);
        Parallel.For(0, 200, i =>
        {
            Put($"{i % 5}/{i % 7}/{i}", "text");
            shared.Write(i, [(byte)i]);
        });
        Assert.Null(tree.Stat("shared"));
        shared.Complete();

        Assert.Equal(Enumerable.Range(0, 200).Select(i => (byte)i), File.ReadAllBytes(folder["root/shared"]));
        Assert.Equal(201, LocalTree.Walk(folder["root"]).Count(entry => entry.Kind == FileKind.File));
    }

    private string Read(string path) => File.ReadAllText(folder["root/" + path]);

    private void Put(string path, string text, bool replace = false, int mode = Plain)
    {
        using PendingFile file = tree.BeginFile(path, text.Length, Time, mode, replace);
        file.Write(0, Encoding.UTF8.GetBytes(text));
        file.Complete();
    }
}
