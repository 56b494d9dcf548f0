using Cryptonite.Protocol;
using Cryptonite.Transfers.Uploads;

namespace Cryptonite.Tests.Formats;

public sealed class HashTreeTests
{
    [Theory]
    [InlineData(1, 0)]
    [InlineData(32, 0)]
    [InlineData(33, 1)]
    [InlineData(128, 1)]
    [InlineData(129, 1)]
    [InlineData((32 * 128) + 1, 2)]
    [InlineData((128 * 128) - 1, 2)]
    [InlineData((128 * 128) + 161, 2)]
    public async Task Extents_that_arrive_in_any_order_end_up_in_order_under_a_short_top(int extents, int height)
    {
        Dictionary<long, byte[]> indexes = [];
        Task<Ticketed> StoreAsync(List<Ticketed> children)
        {
            (Part index, byte[] bytes) = IndexBlock.Build(indexes.Count, children.ConvertAll(child => child.Part));
            indexes[index.Block] = bytes;
            return Task.FromResult(new Ticketed(index, default));
        }

        IEnumerable<long> Below(Part part) =>
            part.IsExtent ? [part.Block] : IndexBlock.TryOpen(part, indexes[part.Block])!.SelectMany(Below);

        var file = new OutgoingFile(Outgoing.Describe("file", null), _ => throw new InvalidOperationException());
        int[] arrivals = [.. Enumerable.Range(0, extents)];
        new Random(extents).Shuffle(arrivals);
        List<Ticketed>? top = null;
        foreach (int i in arrivals)
        {
            Assert.Null(top);
            var slice = new Slice(file, i, 1, IsLast: i == extents - 1)
            {
                Extent = new Part(0, 0, i, 0, 1, default, default)
            };
            top = await file.Tree.AddAsync(slice, StoreAsync);
        }

        Assert.InRange(top!.Count, 1, Limits.VersionParts);
        Assert.Equal(height, top.Max(part => part.Part.Level));
        Assert.Equal(Enumerable.Range(0, extents).Select(i => (long)i), top.SelectMany(part => Below(part.Part)));
    }
}
