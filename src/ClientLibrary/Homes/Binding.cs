using Cryptonite.Protocol;

namespace Cryptonite.Homes;

/// <summary>Which repository a home belongs to, and where it is.</summary>
/// <param name="Repository">Its fingerprint.</param>
/// <param name="Location">A served repository's URL, or an embedded one's folder, which may be relative to the
/// home.</param>
/// <param name="IsEmbedded">Which of the two the location is.</param>
/// <param name="IsEnrolled">False from just before the enrolment is sent until it is seen in the directory.</param>
internal sealed record Binding(Hash Repository, string Location, bool IsEmbedded, bool IsEnrolled) : IEncodable<Binding>
{
    public const string Label = "binding";

    /// <summary>An existing repository at a URL or in a data folder, as a person gave it.</summary>
    public static Binding At(string location, Hash repository)
    {
        location = location.Trim();
        if (location.Length > Invitation.AddressLength)
        {
            throw new InvalidInputException($"an address has at most {Invitation.AddressLength} characters");
        }

        if (location.Contains("://", StringComparison.Ordinal))
        {
            return ParseAddress(location) is { UserInfo: "", Query: "", Fragment: "" } address
                ? new Binding(repository, address.AbsoluteUri, IsEmbedded: false, IsEnrolled: false)
                : throw new InvalidInputException("a service's address has no password, query or fragment");
        }

        // Opening any other folder would start a new repository in it.
        return File.Exists(Path.Join(location, "repository-id"))
            ? new Binding(repository, Path.GetFullPath(location), IsEmbedded: true, IsEnrolled: false)
            : throw new NotFoundException(
                $"{location} is not a repository's data folder",
                "give that folder, or an address that starts with https://");
    }

    public static Binding Read(Decoder input) =>
        new(input.VersionedArray(5).Hash(), input.Text(32_768), input.Bool(), input.Bool());

    public void Write(Encoder output) =>
        output.Array(5).Int(Limits.Version).Hash(Repository).Text(Location).Bool(IsEmbedded).Bool(IsEnrolled);

    /// <summary>The URL, or the folder's full path.</summary>
    public string FullLocation(Home home) =>
        IsEmbedded && home.FolderIfAny is { } folder ? Path.GetFullPath(Location, folder) : Location;

    public async Task<Repository> ConnectAsync(
        Home home, CryptoniteOptions options, string? storage, CancellationToken cancellationToken)
    {
        Repository repository = IsEmbedded
            ? await OpenEmbeddedAsync(FullLocation(home), options, storage, cancellationToken)
            : new Http.HttpRepository(ParseAddress(Location), options.HttpClient);
        return options.Intercept?.Invoke(repository) ?? repository;
    }

    public static Uri ParseAddress(string text) =>
        Uri.TryCreate(text, UriKind.Absolute, out Uri? address) && address.Scheme is "http" or "https"
            ? address
            : throw new InvalidInputException("a service's address starts with https:// or http://");

    private Task<Repository> OpenEmbeddedAsync(
        string folder, CryptoniteOptions options, string? storage, CancellationToken cancellationToken)
    {
        if (IsEnrolled && !Directory.Exists(folder))
        {
            throw new UnreachableException(
                $"the repository's folder {folder} is missing",
                "mount or restore it; if it has moved, run \"cryptonite repo set-url\" with its new place");
        }

        return options.Embedded?.Invoke(folder, storage, cancellationToken) ?? throw new InvalidInputException(
            "this home's repository is embedded", "set CryptoniteOptions.Embedded to EmbeddedRepository.OpenAsync");
    }
}
