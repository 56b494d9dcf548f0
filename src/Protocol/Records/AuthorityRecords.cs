using System.Security.Cryptography;

namespace Cryptonite.Protocol;

/// <summary>Lets an X.509 authority admit users: those whose certificates have this usage and a name in this
/// space.</summary>
/// <param name="Certificate">The authority's self-signed certificate, in DER.</param>
/// <param name="Usage">An extended key usage, as a dotted object identifier.</param>
/// <param name="Namespace">A name with one <c>*</c>, which stands for one or more characters.</param>
internal sealed record TrustAuthority(ReadOnlyMemory<byte> Certificate, string Usage, string Namespace)
    : RecordBody(RecordKind.TrustAuthority), IEncodable<TrustAuthority>
{
    public const int UsageLength = 128;

    /// <summary>Plain SHA-256, so that it is the fingerprint that other tools show for the certificate.</summary>
    public Hash Fingerprint => new(SHA256.HashData(Certificate.Span));

    public static TrustAuthority Read(Decoder input) => new(
        input.Array(3).Bytes(Limits.CertificateBytes), input.Text(UsageLength), input.Text(Limits.UserNameLength));

    public override void Write(Encoder output) => output.Array(3).Bytes(Certificate.Span).Text(Usage).Text(Namespace);

    public bool Covers(string name) => Namespace.Split('*') is [var start, var end]
        && name.Length > start.Length + end.Length
        && name.StartsWith(start, StringComparison.Ordinal)
        && name.EndsWith(end, StringComparison.Ordinal);

    public bool HasTermsOf(TrustAuthority other) =>
        (Fingerprint, Usage, Namespace) == (other.Fingerprint, other.Usage, other.Namespace);
}

/// <summary>Ends an authority's power to admit, under every usage and namespace. Those it admitted stay.</summary>
internal sealed record DistrustAuthority(Hash Fingerprint) : RecordBody(RecordKind.DistrustAuthority)
{
    public static DistrustAuthority Read(Decoder input) => new(input.Array(1).Hash());

    public override void Write(Encoder output) => output.Array(1).Hash(Fingerprint);
}

/// <summary>A new user's own record. A certificate's key vouches for it.</summary>
/// <param name="Chain">The user's certificate, then each one's issuer, without the authority's own.</param>
/// <param name="Voucher">On <see cref="Enrol.VoucherDigest"/>: RSASSA-PSS with SHA-256, or ECDSA as r, then s.</param>
internal sealed record EnrolByCertificate(
    NamedKey User, IReadOnlyList<ReadOnlyMemory<byte>> Chain, ReadOnlyMemory<byte> Voucher)
    : RecordBody(RecordKind.EnrolByCertificate)
{
    public static EnrolByCertificate Read(Decoder input) => new(
        NamedKey.Read(input.Array(3)),
        input.List(Limits.CertificateChain, static chain => chain.Bytes(Limits.CertificateBytes)),
        input.Bytes(CertificateProfile.MaxRsaBits / 8));

    public override void Write(Encoder output) => output.Array(3).Value(User)
        .List(Chain, static (chain, certificate) => chain.Bytes(certificate.Span)).Bytes(Voucher.Span);
}
