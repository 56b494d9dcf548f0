using Cryptonite.Protocol;
using Cryptonite.Tests.Storage;

namespace Cryptonite.Tests.Upkeep;

public sealed class LocalPurgeTests() : PurgeTests(BackEnd.Local);

public sealed class AzurePurgeTests() : PurgeTests(BackEnd.Azure);

public abstract class PurgeTests(BackEnd backEnd) : SiteTest(backEnd)
{
    [Fact]
    public async Task A_purge_erases_every_version_and_leaves_its_neighbours()
    {
        RawFile[] files = await Alice.PostAsync(300);
        RawFile second = new(files[150].Id, 2, (await Alice.PutAsync(Upload, 0, 5000))[0]);
        await Alice.CommitAsync(second);

        await Alice.PurgeAsync(second);

        await Site.AssertHoldsAsync(kept: [files[0], files[149], files[151]], gone: [files[150], second]);
        await Alice.AssertReadsAsync(files[149], files[151]);
        Assert.Single(await Site.BlockNamesAsync());
    }

    [Fact]
    public async Task A_shared_block_goes_with_its_last_file()
    {
        RawFile[] files = await Alice.PostAsync(3);
        foreach (RawFile file in files)
        {
            Assert.Single(await Site.BlockNamesAsync());
            await Alice.PurgeAsync(file);
        }

        Assert.Empty(await Site.BlockNamesAsync());
        await Site.AssertHoldsAsync(kept: [], gone: files);
    }

    [Fact]
    public async Task A_large_file_goes_with_its_index_blocks()
    {
        RawFile[] file = await Alice.PostAsync(
            await Alice.PutIndexAsync(9, await PutTreeAsync(Upload, 0), await PutTreeAsync(Upload, 3)));

        await Alice.PurgeAsync(file);

        Assert.Empty(await Site.BlockNamesAsync());
        await Site.AssertHoldsAsync(kept: [], gone: file);
    }

    [Fact]
    public async Task What_is_not_committed_yet_survives_a_purge_beside_it()
    {
        RawPart[] parts = await Alice.PutAsync(Upload, 0, 100, 200);
        RawPart tree = await PutTreeAsync(Upload, 4);
        RawFile[] early = await Alice.PostAsync(parts[0], await PutTreeAsync(Upload, 1));

        await Alice.PurgeAsync(early);
        RawFile[] late = await Alice.PostAsync(parts[1], tree);

        await Alice.AssertReadsAsync(late[0]);
        await Site.AssertHoldsAsync(kept: late, gone: early);
    }

    [Fact]
    public async Task An_extent_in_several_files_stays_until_the_last_is_purged()
    {
        RawPart extent = (await Alice.PutAsync(Upload, 0, 500))[0];
        RawFile[] files = await Alice.PostAsync(extent, extent, await Alice.PutIndexAsync(1, extent));

        await Alice.PurgeAsync(files[0]);
        await Alice.AssertReadsAsync(files[1]);
        await Alice.PurgeAsync(files[1]);
        await Site.AssertHoldsAsync(kept: [files[2]], gone: []);

        await Alice.PurgeAsync(files[2]);
        await Site.AssertHoldsAsync(kept: [], gone: files);
    }

    [Fact]
    public async Task An_old_ticket_cannot_name_erased_bytes()
    {
        RawPart[] parts = await Alice.PutAsync(Upload, 0, 100, 200);
        RawPart leaf = (await Alice.PutAsync(Upload, 1, 300))[0];
        RawPart tree = await Alice.PutIndexAsync(2, leaf);
        await Alice.PurgeAsync(await Alice.PostAsync(parts[0], tree));

        RawOwner elsewhere = await ElsewhereAsync();
        foreach (RawPart erased in new[] { parts[0], leaf, tree, await Alice.PutIndexAsync(3, parts[1], parts[0]) })
        {
            await AssertRefusedAsync(Refusal.BadTicket, () => elsewhere.PostAsync(erased));
        }

        await Site.AssertSoundAsync();
    }

    [Fact]
    public async Task A_block_that_is_put_again_cannot_stand_in_for_a_moved_one()
    {
        RawPart[] parts = await Alice.PutAsync(Upload, 0, 100, 200);
        await Alice.PurgeAsync(await Alice.PostAsync(parts[0]));
        RawPart[] again = await Alice.PutAsync(Upload, 0, 100, 200);

        await AssertRefusedAsync(Refusal.BadTicket, () => Alice.PostAsync(again[1]));

        await Alice.AssertReadsAsync(await Alice.PostAsync(parts[1]));
    }

    [Fact]
    public async Task A_slow_delete_cannot_take_a_file_from_a_block_that_was_put_again()
    {
        RawFile[] purged = await Alice.PostAsync(await Alice.PutAsync(Upload, 0, 100));
        RawFile[] late = [];
        RawOwner slow = await ElsewhereAsync(Interceptor.Once("delete", async () =>
        {
            await Site.SweepAsync(Week);
            late = await Alice.PostAsync((await Alice.PutAsync(Upload, 0, 100, 200))[1]);
        }));

        await slow.PurgeAsync(purged);

        await Alice.AssertReadsAsync(Assert.Single(late));
    }

    [Theory]
    [InlineData("put", 1)]
    [InlineData("put", 2)]
    [InlineData("delete", 1)]
    [InlineData("delete", 2)]
    public async Task A_purge_that_is_overtaken_brings_nothing_back(string step, int others)
    {
        RawFile[] files = await Alice.PostAsync(3);
        RawOwner slow = await ElsewhereAsync(Interceptor.Once(step, () => Alice.PurgeAsync(files[1..(1 + others)])));

        await slow.PurgeAsync(files[0]);

        await Site.AssertHoldsAsync(kept: files[(1 + others)..], gone: files[..(1 + others)]);
    }

    [Fact]
    public async Task A_sweep_beats_a_move_that_is_about_to_land_before_deleting_its_block()
    {
        RawFile[] files = await Alice.PostAsync(2);
        var interceptor = new Interceptor();
        int appends = 0;
        interceptor.BeforeWrite = write => write.StartsWith("append", StringComparison.Ordinal) && ++appends == 2
            ? Site.SweepAsync(Week)
            : Task.CompletedTask;

        await (await ElsewhereAsync(interceptor)).PurgeAsync(files[0]);

        await Site.AssertHoldsAsync(kept: [files[1]], gone: [files[0]]);
        Assert.Single(await Site.BlockNamesAsync());
    }

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public async Task A_purge_that_crashes_at_any_step_is_finished_by_a_sweep_or_by_sending_it_again(bool sweep)
    {
        int step = 1;
        for (bool crashed = true; crashed; step++)
        {
            RawFile[] shared = await Alice.PostAsync(2);
            RawFile[] purged = [shared[0], .. await Alice.PostAsync(await PutTreeAsync(Bytes16.Random(), 0))];
            Submission purge = Alice.Purge(purged);
            RawOwner doomed = await ElsewhereAsync(Interceptor.CrashingAfter(step));

            crashed = await Interceptor.CrashesAsync(() => doomed.SendAsync(purge));
            await Alice.AssertReadsAsync(shared[1]);
            await (sweep ? Site.SweepAsync(Week) : (Task)Alice.SendAsync(purge));

            await Site.AssertHoldsAsync(kept: [shared[1]], gone: purged);
            await Alice.PurgeAsync(shared[1]);
            Assert.Empty(await Site.BlockNamesAsync());
        }

        Assert.True(step > 10);
    }

    [Fact]
    public async Task Deleting_a_box_erases_all_of_it_and_nothing_else_whenever_it_crashes()
    {
        RawFile[] kept = await Alice.PostAsync(2);
        int step = 1;
        for (bool crashed = true; crashed; step++)
        {
            byte[] name = StorageTest.Bytes(64, step);
            RawOwner owner = await Alice.CreateBoxAsync(name);
            RawFile[] files = await owner.PostAsync(2);
            owner = owner with { Service = await Site.OpenAsync(Interceptor.CrashingAfter(step)) };

            crashed = await Interceptor.CrashesAsync(owner.DeleteBoxAsync);
            await (crashed ? Site.SweepAsync(Week) : Task.CompletedTask);

            await Site.AssertHoldsAsync(kept, gone: [.. files, files[0] with { Metadata = name }]);
            Assert.Empty(await (await Site.StoresAsync()).Blocks.ListAsync($"{owner.Box}/", default).ToListAsync());
        }

        Assert.True(step > 5);
    }

    [Fact]
    public async Task A_page_with_erased_parts_has_a_head_that_includes_their_purge()
    {
        RawFile[] files = await Alice.PostAsync(1);
        RawOwner reader = await ElsewhereAsync(
            new() { BeforeLogRead = count => count == 2 ? Alice.PurgeAsync(files) : Task.CompletedTask });

        LogPage page = (await reader.Service.ReadLogsAsync(Alice.Credential, [new(Alice.Log, 0)], default))[0];

        Assert.Equal((2, 3), (page.Entries.Count, page.Head!.Position));
    }

    [Fact]
    public async Task A_purge_touches_only_its_own_entry_and_block()
    {
        await Alice.PostAsync(5);
        RawFile[] files =
            await Alice.PostAsync([.. await Alice.PutAsync(Upload, 0, 100), .. await Alice.PutAsync(Upload, 1, 100)]);
        List<string> writes = [];
        RawOwner watched =
            await ElsewhereAsync(new() { BeforeWrite = write => Task.Run(() => writes.Add(write.Split(' ')[0])) });

        await watched.PurgeAsync(files[0]);

        Assert.Equal(["append", "erase", "delete"], writes);
    }

    [Fact]
    public async Task Purges_sweeps_uploads_and_reads_that_race_lose_nothing_unpurged()
    {
        RawOwner[] instances = [Alice, await ElsewhereAsync(), await ElsewhereAsync()];
        async Task<RawFile[]> ChurnAsync(int round)
        {
            RawPart[] parts = await instances[round % 3].PutAsync(Upload, round, [.. Enumerable.Range(100, 8)]);
            RawFile[] early = await instances[round % 3].PostAsync(parts[..6]);
            Task<RawFile[]> late = instances[(round + 1) % 3].PostAsync(parts[6..]);
            await Task.WhenAll(
            [
                late, Site.SweepAsync(Week), Site.AssertSoundAsync(), Alice.AssertReadsAsync([.. early[4..], early[4]]),
                .. early[..4].Select((file, i) => instances[i % 3].PurgeAsync(file)),
            ]);
            return [.. early, .. await late];
        }

        RawFile[][] rounds =
            await Task.WhenAll(Enumerable.Range(0, 4).Select(round => Task.Run(() => ChurnAsync(round))));

        await Site.AssertHoldsAsync(
            rounds.SelectMany(files => files[4..]), gone: rounds.SelectMany(files => files[..4]));
        Assert.Equal(4, (await Site.BlockNamesAsync()).Count);
    }
}
