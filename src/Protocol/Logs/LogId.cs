namespace Cryptonite.Protocol;

internal enum LogKind
{
    Directory = 0,
    Changes = 1,
    Access = 2,
    BoxList = 3,
}

/// <summary>Names a log. The subject is a box's id or a user's fingerprint, and zero for the directory.</summary>
internal readonly record struct LogId(LogKind Kind, Hash Subject) : IEncodable<LogId>
{
    public static LogId Directory => default;

    /// <summary>What a box's first record names: the box has no id until that record exists.</summary>
    public static LogId NewBox => new(LogKind.Changes, default);

    public BoxId Box => new(Subject);

    /// <summary>The log's name in storage.</summary>
    public string Name => Kind switch
    {
        LogKind.Directory => "directory",
        LogKind.Changes => $"changes-{Subject}",
        LogKind.Access => $"access-{Subject}",
        _ => $"boxes-{Subject}",
    };

    public static LogId Changes(BoxId box) => new(LogKind.Changes, box.Hash);

    public static LogId Access(BoxId box) => new(LogKind.Access, box.Hash);

    public static LogId BoxList(Fingerprint user) => new(LogKind.BoxList, user.Hash);

    public static LogId? TryParse(string name)
    {
        Hash subject = Hash.TryParse(name.AsSpan(name.IndexOf('-', StringComparison.Ordinal) + 1)) ?? default;
        return Enum.GetValues<LogKind>().Select(kind => (LogId?)new LogId(kind, subject))
            .FirstOrDefault(log => log!.Value.Name == name);
    }

    public static LogId Read(Decoder input)
    {
        var log = new LogId((LogKind)input.Array(2).Int32(max: (int)LogKind.BoxList), input.Hash());
        Refusal.Malformed.Unless(log.Kind != LogKind.Directory || log == Directory, "the directory has no subject");
        return log;
    }

    public void Write(Encoder output) => output.Array(2).Int((int)Kind).Hash(Subject);

    public override string ToString() => Kind switch
    {
        LogKind.Directory => "the directory",
        LogKind.Changes => $"the change log of box {Subject}",
        LogKind.Access => $"the access log of box {Subject}",
        _ => $"the box list of {Subject}",
    };
}
