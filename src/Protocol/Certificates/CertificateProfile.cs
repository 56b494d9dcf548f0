using System.Formats.Asn1;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

namespace Cryptonite.Protocol;

/// <summary>What a single certificate must look like. It is narrow, so that every platform judges a chain
/// alike.</summary>
internal static class CertificateProfile
{
    public const int MinRsaBits = 2048;
    public const int MaxRsaBits = 8192;

    /// <summary>A long exponent would make a signature slow to check, for every client that replays it.</summary>
    private const int MaxExponentBytes = 4;
    private const string RsaKey = "1.2.840.113549.1.1.1";
    private const string EcKey = "1.2.840.10045.2.1";
    private const string AlternativeNames = "2.5.29.17";
    private const string NameConstraints = "2.5.29.30";
    private const string CommonName = "2.5.4.3";

    /// <summary>P-256, P-384 and P-521.</summary>
    private static readonly string[] Curves = ["1.2.840.10045.3.1.7", "1.3.132.0.34", "1.3.132.0.35"];

    /// <summary>RSA (PKCS #1 v1.5) and ECDSA, each with SHA-256, SHA-384 and SHA-512.</summary>
    private static readonly string[] Signatures =
    [
        "1.2.840.113549.1.1.11", "1.2.840.113549.1.1.12", "1.2.840.113549.1.1.13",
        "1.2.840.10045.4.3.2", "1.2.840.10045.4.3.3", "1.2.840.10045.4.3.4",
    ];

    private static readonly Asn1Tag EmailName = new(TagClass.ContextSpecific, 1);
    private static readonly Asn1Tag DnsName = new(TagClass.ContextSpecific, 2);

    /// <summary>Runs a check in which the platform parses untrusted certificates, which it does lazily.</summary>
    public static T Parsing<T>(Func<T> check)
    {
        try
        {
            return check();
        }
        catch (Exception error) when (error is CryptographicException or AsnContentException)
        {
            throw Refusal.Malformed.Because("a certificate is not valid X.509");
        }
    }

    /// <summary>Exactly one DER value: the platform's loader alone would also take PEM, and bytes after the
    /// end.</summary>
    public static X509Certificate2 Load(ReadOnlyMemory<byte> der)
    {
        AsnDecoder.ReadSequence(der.Span, AsnEncodingRules.DER, out _, out _, out int length);
        Refusal.Malformed.Unless(length == der.Length, "bytes follow the end of a certificate");
        return X509CertificateLoader.LoadCertificate(der.Span);
    }

    public static bool IsSelfIssued(X509Certificate2 certificate) => IsIssuedBy(certificate, certificate);

    /// <summary>By name alone.</summary>
    public static bool IsIssuedBy(X509Certificate2 certificate, X509Certificate2 issuer) =>
        certificate.IssuerName.RawData.AsSpan().SequenceEqual(issuer.SubjectName.RawData);

    public static bool IsAuthority(X509Certificate2 certificate) =>
        certificate.Extensions.OfType<X509BasicConstraintsExtension>().Any(basic => basic.CertificateAuthority);

    public static bool ConstrainsNames(X509Certificate2 certificate) =>
        certificate.Extensions[NameConstraints] is not null;

    public static bool MaySign(X509Certificate2 certificate) => certificate.Extensions.OfType<X509KeyUsageExtension>()
        .All(usage => usage.KeyUsages.HasFlag(X509KeyUsageFlags.DigitalSignature));

    /// <summary>A certificate that states no usage has none here, although X.509 would give it all.</summary>
    public static bool HasUsage(X509Certificate2 certificate, string usage) => certificate.Extensions
        .OfType<X509EnhancedKeyUsageExtension>().Any(stated =>
            stated.EnhancedKeyUsages.Cast<Oid>().Any(oid => oid.Value == usage));

    public static void RequireStrongKey(X509Certificate2 certificate) => Refusal.BadInvitation.Unless(
        HasStrongKey(certificate.PublicKey),
        $"a certificate's key must be RSA of {MinRsaBits} to {MaxRsaBits} bits, or ECDSA on P-256, P-384 or P-521");

    public static void RequireStrongSignature(X509Certificate2 certificate) => Refusal.BadInvitation.Unless(
        Signatures.Contains(certificate.SignatureAlgorithm.Value),
        "a certificate must be signed by RSA (PKCS #1 v1.5) or ECDSA, with SHA-256, SHA-384 or SHA-512");

    /// <summary>The user names among its e-mail addresses, its DNS names and, if wanted, its common names.</summary>
    public static List<string> Names(X509Certificate2 certificate, bool withCommonName)
    {
        IEnumerable<string> common = certificate.SubjectName.EnumerateRelativeDistinguishedNames()
            .Where(part =>
                withCommonName && !part.HasMultipleElements && part.GetSingleElementType().Value == CommonName)
            .Select(part => part.GetSingleElementValue() ?? string.Empty);
        IEnumerable<string> all = common.Concat(AlternativeNamesOf(certificate));
        return [.. all.Where(name => name == name.Trim()).Select(UserName.Fold).Where(UserName.IsValid).Distinct()];
    }

    public static bool Signed(X509Certificate2 certificate, Hash digest, ReadOnlySpan<byte> signature)
    {
        using RSA? rsa = certificate.GetRSAPublicKey();
        using ECDsa? ecdsa = certificate.GetECDsaPublicKey();
        return rsa?.VerifyHash(digest.Span, signature, HashAlgorithmName.SHA256, RSASignaturePadding.Pss)
            ?? ecdsa?.VerifyHash(digest.Span, signature) ?? false;
    }

    public static byte[] Sign(X509Certificate2 certificate, Hash digest)
    {
        using RSA? rsa = certificate.GetRSAPrivateKey();
        using ECDsa? ecdsa = certificate.GetECDsaPrivateKey();
        return rsa?.SignHash(digest.Span, HashAlgorithmName.SHA256, RSASignaturePadding.Pss)
            ?? ecdsa?.SignHash(digest.Span)
            ?? throw Refusal.BadInvitation.Because("the certificate's key may not sign");
    }

    private static bool HasStrongKey(PublicKey key)
    {
        if (key.Oid.Value == RsaKey)
        {
            AsnReader numbers = new AsnReader(key.EncodedKeyValue.RawData, AsnEncodingRules.DER).ReadSequence();
            return numbers.ReadInteger().GetBitLength() is >= MinRsaBits and <= MaxRsaBits
                && numbers.ReadInteger() is var exponent && exponent >= 3
                && exponent.GetBitLength() <= MaxExponentBytes * 8;
        }

        var parameters = new AsnReader(key.EncodedParameters?.RawData, AsnEncodingRules.DER);
        return key.Oid.Value == EcKey
            && parameters.PeekTag() == Asn1Tag.ObjectIdentifier
            && Curves.Contains(parameters.ReadObjectIdentifier());
    }

    // An issuer's constraints apply by type of name, so a DNS name must not be able to pass for an address.
    private static IEnumerable<string> AlternativeNamesOf(X509Certificate2 certificate)
    {
        if (certificate.Extensions[AlternativeNames] is not { } extension)
        {
            yield break;
        }

        for (AsnReader names = new AsnReader(extension.RawData, AsnEncodingRules.DER).ReadSequence(); names.HasData;)
        {
            Asn1Tag type = names.PeekTag();
            if (type != EmailName && type != DnsName)
            {
                names.ReadEncodedValue();
            }
            else if (names.ReadCharacterString(UniversalTagNumber.IA5String, type) is var name
                && name.Contains('@', StringComparison.Ordinal) == (type == EmailName))
            {
                yield return name;
            }
        }
    }
}
