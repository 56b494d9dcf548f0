using Cryptonite.Protocol;

namespace Cryptonite.Homes;

/// <summary>Which repository a home belongs to, and where it is.</summary>
/// <param name="Repository">Its fingerprint.</param>
/// <param name="Location">A served repository's URL, or an embedded one's folder, which may be relative to the home.</param>
/// <param name="IsEmbedded">Which of the two the location is.</param>
/// <param name="IsEnrolled">False from just before the enrolment is sent until it is seen in the directory.</param>
internal sealed record Binding(Hash Repository, string Location, bool IsEmbedded, bool IsEnrolled) : IEncodable<Binding>
{
    public const string Label = "binding";

    public static Binding Read(Decoder input) => new(input.VersionedArray(5).Hash(), input.Text(32_768), input.Bool(), input.Bool());

    public void Write(Encoder output) =>
        output.Array(5).Int(Limits.Version).Hash(Repository).Text(Location).Bool(IsEmbedded).Bool(IsEnrolled);

    public async Task<Repository> ConnectAsync(Home home, CryptoniteOptions options, string? storage, CancellationToken cancellationToken)
    {
        Repository repository = IsEmbedded
            ? await OpenEmbeddedAsync(Path.GetFullPath(Location, home.Folder), options, storage, cancellationToken)
            : new Http.HttpRepository(ParseAddress(Location), options.HttpClient);
        return options.Intercept?.Invoke(repository) ?? repository;
    }

    public static Uri ParseAddress(string text) =>
        Uri.TryCreate(text, UriKind.Absolute, out Uri? address) && address.Scheme is "http" or "https"
            ? address
            : throw new InvalidInputException("a service's address starts with https:// or http://");

    private Task<Repository> OpenEmbeddedAsync(string folder, CryptoniteOptions options, string? storage, CancellationToken cancellationToken)
    {
        if (IsEnrolled && !Directory.Exists(folder))
        {
            throw new UnreachableException($"the repository's folder {folder} is missing", "mount or restore it");
        }

        return options.Embedded?.Invoke(folder, storage, cancellationToken) ?? throw new InvalidInputException(
            "this home's repository is embedded", "set CryptoniteOptions.Embedded to EmbeddedRepository.OpenAsync");
    }
}
