using System.Globalization;
using Cryptonite.Protocol;

namespace Cryptonite.Service.Files;

/// <summary>Where things lie in the block store.</summary>
internal static class BlockNames
{
    public static string Of(BoxId box, UploadId upload, long number, long generation = 0) => generation == 0
        ? string.Create(CultureInfo.InvariantCulture, $"{box}/{upload}/{number}")
        : string.Create(CultureInfo.InvariantCulture, $"{box}/{upload}/{number}-g{generation:x}");

    public static string Wraps(BoxId box, WrapSet wraps) => $"{box}/wraps/{wraps.Root}";
}
