using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

namespace Cryptonite.Protocol;

/// <summary>A user's certificate and its issuers. Checking it uses no network, clock or trust store of the
/// machine's.</summary>
internal sealed class CertificateChain : IDisposable
{
    private readonly X509Certificate2[] presented;

    public CertificateChain(IReadOnlyList<ReadOnlyMemory<byte>> chain)
    {
        Refusal.Malformed.Unless(chain.Count > 0, "an enrolment has no certificate");
        presented = [.. chain.Select(CertificateProfile.Load)];
    }

    private X509Certificate2 Leaf => presented[0];

    /// <summary>Checks all that does not depend on the authority.</summary>
    public void RequireVoucher(Hash digest, ReadOnlySpan<byte> voucher)
    {
        Array.ForEach(presented, CertificateProfile.RequireStrongKey);
        Array.ForEach(presented, CertificateProfile.RequireStrongSignature);
        Refusal.BadInvitation.Unless(
            !CertificateProfile.IsAuthority(Leaf) && CertificateProfile.MaySign(Leaf),
            "the certificate is not a user's certificate for signing");
        Refusal.BadSignature.Unless(
            CertificateProfile.Signed(Leaf, digest, voucher), "the certificate's key does not vouch for this identity");
    }

    public bool EndsAt(TrustAuthority authority)
    {
        using X509Certificate2 root = CertificateProfile.Load(authority.Certificate);
        return CertificateProfile.IsIssuedBy(presented[^1], root);
    }

    /// <returns>Why the authority does not admit the name with this chain at that time, or null if it does.</returns>
    public string? Objection(TrustAuthority authority, string name, DateTimeOffset time)
    {
        using X509Certificate2 root = CertificateProfile.Load(authority.Certificate);

        // Name constraints do not reach the common name, so a constrained issuer could put anything there.
        bool constrained = presented.Append(root).Any(CertificateProfile.ConstrainsNames);
        return !CertificateProfile.Names(Leaf, withCommonName: !constrained).Contains(name)
            ? $"the certificate does not name {name}"
            : !authority.Covers(name) ? $"the certificate's authority may admit only {authority.Namespace}, not {name}"
            : !CertificateProfile.HasUsage(Leaf, authority.Usage) ? $"the certificate lacks the usage {authority.Usage}"
            : PathObjection(root, authority.Usage, time);
    }

    public void Dispose() => Array.ForEach(presented, certificate => certificate.Dispose());

    private string? PathObjection(X509Certificate2 root, string usage, DateTimeOffset time)
    {
        using var chain = new X509Chain
        {
            ChainPolicy = new X509ChainPolicy
            {
                TrustMode = X509ChainTrustMode.CustomRootTrust,
                CustomTrustStore = { root },
                ApplicationPolicy = { new Oid(usage, null) },
                DisableCertificateDownloads = true,
                RevocationMode = X509RevocationMode.NoCheck,
                VerificationTime = time.UtcDateTime,
                VerificationTimeIgnored = false,
            },
        };
        chain.ChainPolicy.ExtraStore.AddRange(presented[1..]);
        bool valid = chain.Build(Leaf);

        // The platform may fill a gap from a cache that other machines lack, so only the record's own path counts.
        X509Certificate2[] built = [.. chain.ChainElements.Select(element => element.Certificate)];
        bool asPresented = built.Length == presented.Length + 1 && built.Zip(presented.Append(root))
            .All(pair => pair.First.RawDataMemory.Span.SequenceEqual(pair.Second.RawDataMemory.Span));
        Array.ForEach(built, certificate => certificate.Dispose());
        return valid && asPresented ? null
            : chain.ChainStatus.Any(status => status.Status == X509ChainStatusFlags.NotTimeValid)
            ? "the certificate, or an issuer's, has expired or is not valid yet"
            : "the certificate's chain to the trusted authority is not valid";
    }
}
