using Cryptonite.Service.Storage;

namespace Cryptonite.Tests.Storage;

public sealed class StorageSpecTests
{
    [Theory]
    [InlineData("local")]
    [InlineData("azure:files2")]
    public void A_spec_prints_as_it_was_written(string text) => Assert.Equal(text, StorageSpec.Parse(text).ToString());

    [Theory]
    [InlineData("")]
    [InlineData("azure")]
    [InlineData("azure:ab")]
    [InlineData("azure:my-files")]
    [InlineData("azure:2files")]
    [InlineData("azure:tables")]
    [InlineData("azure:AccountKey=hunter2")]
    public void Anything_else_is_refused_with_a_hint(string text)
    {
        InvalidInputException failure = Assert.Throws<InvalidInputException>(() => StorageSpec.Parse(text));

        Assert.Contains("azure:", failure.Hint);
        Assert.DoesNotContain("hunter2", failure.Message + failure.Hint);
    }

    [Theory]
    [InlineData(null)]
    [InlineData("hunter2")]
    [InlineData("AccountKey=hunter2")]
    public async Task Missing_or_malformed_credentials_are_refused_without_being_quoted(string? connectionString)
    {
        var settings = new StorageSettings { AzureConnectionString = connectionString };

        InvalidInputException failure = await Assert.ThrowsAsync<InvalidInputException>(
            () => StorageSpec.Parse("azure:files").OpenAsync("unused", settings, CancellationToken.None));

        Assert.DoesNotContain("hunter2", failure.Message + failure.Hint + failure.InnerException);
    }
}
