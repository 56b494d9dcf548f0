using System.Text;
using System.Text.Json.Nodes;
using Cryptonite.Protocol;

namespace Cryptonite.Service.Http;

/// <summary>Describes the service in OpenAPI 3.1, from the same table that routes its requests.</summary>
internal static class OpenApi
{
    public static byte[] Describe(IReadOnlyList<Operation> operations) => Encoding.UTF8.GetBytes(new JsonObject
    {
        ["openapi"] = "3.1.0",
        ["info"] = new JsonObject
        {
            ["title"] = "Cryptonite",
            ["version"] = $"{Limits.Version}",
            ["description"] = "Bodies are canonical CBOR or raw bytes. docs/protocol.md defines the types named here.",
        },

        // Relative to this document, so it is right under any path prefix.
        ["servers"] = new JsonArray(new JsonObject { ["url"] = "." }),
        ["paths"] = Paths(operations),
        ["components"] = new JsonObject
        {
            ["securitySchemes"] = new JsonObject { ["credential"] = CredentialScheme() },
        },
    }.ToJsonString());

    private static JsonObject Paths(IReadOnlyList<Operation> operations)
    {
        var paths = new JsonObject
        {
            ["/healthz"] = Probe("Readiness: storage answers and the directory verifies."),
            ["/livez"] = Probe("Liveness: the process answers."),
        };
        foreach (Operation operation in operations)
        {
            paths["/" + operation.Route.Path] =
                new JsonObject { [operation.Route.Method.ToLowerInvariant()] = Describe(operation) };
        }

        return paths;
    }

    private static JsonObject Describe(Operation operation)
    {
        Route route = operation.Route;
        var described = new JsonObject
        {
            ["operationId"] = route.Path.Replace('/', '-'),
            ["summary"] = route.Summary,
            ["responses"] = new JsonObject
            {
                ["200"] = Body(route.ReplyShape),
                ["default"] = Body(Routes.RefusalReply.Shape),
            },
        };
        if (operation.RequestBytes > 0)
        {
            JsonObject body = Body(route.RequestShape);
            (body["required"], body["x-max-bytes"]) = (true, operation.RequestBytes);
            described["requestBody"] = body;
            described["security"] = new JsonArray(new JsonObject { ["credential"] = new JsonArray() });
        }

        return described;
    }

    private static JsonObject Body(string? shape) => new()
    {
        ["description"] = shape ?? "raw bytes",
        ["content"] = new JsonObject { [shape is null ? Routes.BytesType : Routes.CborType] = new JsonObject() },
    };

    private static JsonObject Probe(string summary) => new()
    {
        ["get"] = new JsonObject
        {
            ["summary"] = summary,
            ["responses"] = new JsonObject { ["200"] = new JsonObject { ["description"] = "yes" } },
        },
    };

    private static JsonObject CredentialScheme() => new()
    {
        ["type"] = "http",
        ["scheme"] = Routes.Scheme,
        ["description"] = "A credential signed by the caller, in base64url.",
    };
}
