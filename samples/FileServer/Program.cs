// Stores uploads in a box, and serves them back with ranges. It has no sign-in of its own, so keep it on loopback:
//   cryptonite box create uploads
//   dotnet run --project samples/FileServer -- --box uploads
//   curl -T talk.mp4 http://localhost:5000/files/talk.mp4
//   curl -r 1000-1999 http://localhost:5000/files/talk.mp4
using Cryptonite;
using Cryptonite.Service;
using Microsoft.Net.Http.Headers;

WebApplicationBuilder builder = WebApplication.CreateBuilder(args);
builder.Configuration["AllowedHosts"] ??= "localhost;127.0.0.1;[::1]";
builder.WebHost.ConfigureKestrel(kestrel => kestrel.Limits.MaxRequestBodySize = 10L << 30);
builder.Services.AddCryptonite(options =>
{
    options.Home = builder.Configuration["home"];
    options.Embedded = EmbeddedRepository.OpenAsync;
});

await using WebApplication app = builder.Build();
StrongBox box = await app.Services.GetRequiredService<CryptoniteClient>()
    .GetBoxAsync(app.Configuration["box"] ?? "uploads");

RouteGroupBuilder files = app.MapGroup("/files").AddEndpointFilter(ExplainFailuresAsync);

// If the sender breaks off, reading the body throws, and nothing is committed.
files.MapPut("{**path}", async (string path, HttpRequest request, CancellationToken aborted) =>
{
    var options = new WriteOptions { Create = true, ContentType = request.ContentType };
    DFile file = await box.PutAsync(path, request.Body, options, aborted);
    return Results.Ok(new { file.Path, file.Version, file.Size });
});

// The stream is seekable, so ASP.NET answers a range by itself, and only that part of the file is fetched.
files.MapGet("{**path}", async (string path, CancellationToken aborted) =>
{
    DFileReadStream content = await box.OpenReadAsync(path, cancellationToken: aborted);
    DFile file = content.File;
    return Results.Stream(
        content,
        MediaTypeHeaderValue.TryParse(file.ContentType, out _) ? file.ContentType : null,
        fileDownloadName: Path.GetFileName(file.Path),
        entityTag: new EntityTagHeaderValue($"\"{file.Id}-{file.Version}\""),
        enableRangeProcessing: true);
});

await app.StartAsync();
Console.WriteLine($"Serving {box} at {app.Urls.First()}");
await app.WaitForShutdownAsync();

static async ValueTask<object?> ExplainFailuresAsync(EndpointFilterInvocationContext call, EndpointFilterDelegate next)
{
    try
    {
        return await next(call);
    }
    catch (CryptoniteException failure)
    {
        return Results.Problem(failure.Message, statusCode: failure switch
        {
            InvalidInputException => StatusCodes.Status400BadRequest,
            AccessDeniedException => StatusCodes.Status403Forbidden,
            NotFoundException => StatusCodes.Status404NotFound,
            ConflictException => StatusCodes.Status409Conflict,
            UnreachableException => StatusCodes.Status503ServiceUnavailable,
            _ => StatusCodes.Status502BadGateway,
        });
    }
}
