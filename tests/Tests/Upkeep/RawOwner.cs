using System.Security.Cryptography;
using Cryptonite.Protocol;
using Record = Cryptonite.Protocol.Record;

namespace Cryptonite.Tests.Upkeep;

/// <summary>A stored part, with the ticket for it and the ciphertext at or below it.</summary>
internal sealed record RawPart(Bytes16 Nonce, Part Part, Bytes16 Ticket, IReadOnlyList<byte[]> Ciphertext);

/// <summary>A version of a file. Random bytes stand for what would be sealed, since the service opens
/// nothing.</summary>
internal sealed record RawFile(Bytes16 Id, long Number, RawPart Top)
{
    public byte[] Metadata { get; init; } = RandomNumberGenerator.GetBytes(96);

    /// <summary>Short enough that a page boundary cannot hide them all.</summary>
    public IEnumerable<byte[]> Pieces =>
        Top.Ciphertext.Append(Metadata).SelectMany(bytes => new[] { bytes[..24], bytes[^24..] });

    public static RawFile Of(RawPart top) => new(Bytes16.Random(), 1, top);
}

/// <summary>A box's owner who signs records and lays out blocks by hand, also in ways that the SDK never
/// would.</summary>
internal sealed record RawOwner(Repository Service, SigningKey Key, Hash Repository, BoxId Box)
{
    public Credential Credential => Credential.Issue(Key, Repository, DateTimeOffset.UtcNow.AddMinutes(5));

    public LogId Log => LogId.Changes(Box);

    /// <summary>Founds the repository and creates a box.</summary>
    public static async Task<RawOwner> FoundAsync(Repository service)
    {
        byte[] wrapKey = RandomNumberGenerator.GetBytes(NamedKey.WrapKeyLength);
        var owner =
            new RawOwner(service, new SigningKey(Secret.Random(), Hash.Of(Labels.WrapKey, wrapKey)), default, default);
        Invitation setup = service.SetupInvitation!;
        using var voucher = new SigningKey(setup.OneTimeSeed);
        Record found = owner.Sign(LogId.Directory, new Found(new NamedKey("alice", wrapKey), setup.ServiceKey!));
        await owner.SendAsync(new Submission(found.Signed, 0)
        {
            SetupVoucher = voucher.Sign(Enrol.VoucherDigest(default, owner.Key.Fingerprint, "alice")),
        });
        return await (owner with { Repository = found.Id }).CreateBoxAsync();
    }

    public async Task<RawOwner> CreateBoxAsync(byte[]? name = null)
    {
        (name, byte[] wraps) =
            (name ?? RandomNumberGenerator.GetBytes(48), RandomNumberGenerator.GetBytes(WrapTree.WrapLength));
        var epoch = new NewEpoch(default, default, WrapTree.Describe(wraps));
        Record create = Sign(LogId.NewBox, new CreateBox(default, Bytes16.Random(), SealedPart.Of(name), epoch));
        await SendAsync(new Submission(create.Signed, 0) { Sealed = name, Wraps = wraps });
        return this with { Box = create.Log.Box };
    }

    /// <summary>Stores one block of new extents of these lengths.</summary>
    public Task<RawPart[]> PutAsync(Bytes16 nonce, long number, params int[] lengths) =>
        PutAsync(nonce, number, [.. lengths.Select(RandomNumberGenerator.GetBytes)]);

    public async Task<RawPart[]> PutAsync(Bytes16 nonce, long number, IReadOnlyList<byte[]> ciphertexts)
    {
        (List<byte> block, List<Part> parts) = ([], []);
        foreach (byte[] bytes in ciphertexts)
        {
            byte[] table = [.. Hash.OfContent(bytes).Span, .. bytes[..ExtentLayout.TagBytes].Reverse()];
            parts.Add(new Part(
                0, 0, number, block.Count, bytes.Length, default, ExtentLayout.Root(bytes.Length, default, table)));
            block.AddRange([.. bytes, .. table]);
        }

        IReadOnlyList<Bytes16> tickets = await PutBlockAsync(nonce, parts, [], [.. block]);
        return [.. parts.Select((part, i) => new RawPart(nonce, part, tickets[i], [ciphertexts[i]]))];
    }

    public async Task<RawPart> PutIndexAsync(long number, params RawPart[] children)
    {
        (Part index, byte[] bytes) = IndexBlock.Build(number, [.. children.Select(child => child.Part)]);
        var tickets =
            await PutBlockAsync(children[0].Nonce, [index], [.. children.Select(child => child.Ticket)], bytes);
        return new RawPart(children[0].Nonce, index, tickets[0], [.. children.SelectMany(child => child.Ciphertext)]);
    }

    /// <summary>Posts this many small files that share one block of a new upload.</summary>
    public async Task<RawFile[]> PostAsync(int count) =>
        await PostAsync(await PutAsync(Bytes16.Random(), 0, [.. Enumerable.Range(200, count)]));

    public Task<RawFile[]> PostAsync(params RawPart[] tops) => CommitAsync([.. tops.Select(RawFile.Of)]);

    public async Task<RawFile[]> CommitAsync(params RawFile[] files)
    {
        var commit = new Commit(1, [.. files.Select(file => new FileChange(
            file.Number == 1 ? ChangeKind.Post : ChangeKind.Put, file.Id, file.Number - 1,
            new PathClaim(file.Id, SealedPart.Of(file.Metadata)),
            new Content(UploadId.Of(Key.Fingerprint, file.Top.Nonce), 1, [file.Top.Part])))]);
        await SendAsync(new Submission(Sign(Log, commit).Signed, Checkpoint.MaxPosition)
        {
            Sealed = files.SelectMany(file => file.Metadata).ToArray(),
            Tickets = [.. files.Select(file => file.Top.Ticket)],
        });
        return files;
    }

    public Submission Purge(params RawFile[] files) => new(
        Sign(Log, new Commit(1, [.. files.Select(file => new FileChange(ChangeKind.Purge, file.Id, file.Number))]))
            .Signed,
        Checkpoint.MaxPosition);

    public Task PurgeAsync(params RawFile[] files) => SendAsync(Purge(files));

    public async Task DeleteBoxAsync() => await SendAsync(await AtHeadAsync(Log, new DeleteBox(default)));

    public async Task<Submission> AtHeadAsync(LogId log, RecordBody body) =>
        new(Record.Sign(Key, Repository, log, await HeadAsync(log), body).Signed, Checkpoint.MaxPosition);

    public async Task<Checkpoint> HeadAsync(LogId log) =>
        (await Service.ReadLogsAsync(
            Credential, [new(log, Checkpoint.MaxPosition)], default))[0].Head?.Checkpoint ?? default;

    /// <summary>Reads files of one extent through the service, and compares them with what was written.</summary>
    public async Task AssertReadsAsync(params RawFile[] files)
    {
        foreach (RawFile file in files)
        {
            Record request = Sign(LogId.Access(Box), new ReadRequest(ReadPurpose.Get, [new(file.Id, file.Number)]));
            ReadGrant grant = await Service.RequestReadAsync(Credential, request.Signed, default);
            var bytes = new byte[file.Top.Part.Length];
            await Service.ReadBlockAsync(Credential, grant.Passes[0], file.Top.Part.Offset, bytes, default);
            Assert.Equal(file.Top.Ciphertext[0], bytes);
        }
    }

    public Task<Appended> SendAsync(Submission submission) => Service.AppendAsync(Credential, submission, default);

    private Record Sign(LogId log, RecordBody body) => Record.Sign(Key, Repository, log, default, body);

    private Task<IReadOnlyList<Bytes16>> PutBlockAsync(
        Bytes16 nonce, List<Part> parts, List<Bytes16> childTickets, byte[] block) =>
        Service.PutBlockAsync(
            Credential, new BlockClaim(Repository, Box, nonce, parts).Sign(Key, childTickets), block, default);
}
