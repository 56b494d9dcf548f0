using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

namespace Cryptonite.Tests.People;

/// <summary>What a test wants in a certificate.</summary>
internal sealed record Wanted(string CommonName)
{
    public string? Email { get; init; }

    public string? Usage { get; init; } = TestAuthority.ClientAuth;

    /// <summary>Zero for ECDSA on P-256.</summary>
    public int RsaBits { get; init; }

    public bool IsAuthority { get; init; }

    public bool UsesSha1 { get; init; }

    public int DaysLeft { get; init; } = 10;

    public X509Extension? Extra { get; init; }
}

/// <summary>A small X.509 authority that issues whatever it is asked for, valid or not.</summary>
internal sealed class TestAuthority(X509Certificate2 certificate)
{
    public const string ClientAuth = "1.3.6.1.5.5.7.3.2";

    public X509Certificate2 Certificate => certificate;

    public static TestAuthority Root(string name = "Test root") =>
        new(Make(new Wanted(name) { IsAuthority = true, Usage = null }, issuer: null));

    public TestAuthority Issuer(string name, X509Extension? extra = null) =>
        new(Issue(new Wanted(name) { IsAuthority = true, Usage = null, Extra = extra }));

    /// <summary>A certificate with its private key.</summary>
    public X509Certificate2 Issue(Wanted wanted) => Make(wanted, certificate);

    public X509Certificate2 Public() => X509CertificateLoader.LoadCertificate(certificate.RawData);

    private static X509Certificate2 Make(Wanted wanted, X509Certificate2? issuer)
    {
        using AsymmetricAlgorithm key =
            wanted.RsaBits > 0 ? RSA.Create(wanted.RsaBits) : ECDsa.Create(ECCurve.NamedCurves.nistP256);
        var request = new CertificateRequest(
            new X500DistinguishedName($"CN={wanted.CommonName}"), new PublicKey(key), HashAlgorithmName.SHA256);
        Extensions(wanted).ToList().ForEach(request.CertificateExtensions.Add);
        using ECDsa? issuerKey = issuer?.GetECDsaPrivateKey();
        using X509Certificate2 issued = request.Create(
            issuer?.SubjectName ?? request.SubjectName,
            wanted.UsesSha1 ? new Sha1(issuerKey!) : X509SignatureGenerator.CreateForECDsa(issuerKey ?? (ECDsa)key),
            DateTimeOffset.UtcNow.AddDays(-30),
            DateTimeOffset.UtcNow.AddDays(wanted.DaysLeft),
            RandomNumberGenerator.GetBytes(8));
        return key is RSA rsa ? issued.CopyWithPrivateKey(rsa) : issued.CopyWithPrivateKey((ECDsa)key);
    }

    private static IEnumerable<X509Extension> Extensions(Wanted wanted)
    {
        yield return new X509BasicConstraintsExtension(wanted.IsAuthority, false, 0, critical: true);
        if (wanted.Usage is { } usage)
        {
            yield return new X509EnhancedKeyUsageExtension([new Oid(usage)], critical: false);
        }

        if (wanted.Email is { } email)
        {
            var names = new SubjectAlternativeNameBuilder();
            names.AddEmailAddress(email);
            yield return names.Build();
        }

        if (wanted.Extra is { } extra)
        {
            yield return extra;
        }
    }

    /// <summary>The platform's own generators refuse to sign this weakly.</summary>
    private sealed class Sha1(ECDsa key) : X509SignatureGenerator
    {
        public override byte[] GetSignatureAlgorithmIdentifier(HashAlgorithmName hashAlgorithm) =>
            Convert.FromHexString("300906072a8648ce3d0401");

        public override byte[] SignData(byte[] data, HashAlgorithmName hashAlgorithm) =>
            key.SignData(data, HashAlgorithmName.SHA1, DSASignatureFormat.Rfc3279DerSequence);

        protected override PublicKey BuildPublicKey() => new(key);
    }
}
