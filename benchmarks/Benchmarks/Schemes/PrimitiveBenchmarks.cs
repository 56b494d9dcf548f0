using System.Security.Cryptography;
using BenchmarkDotNet.Attributes;
using Cryptonite.Protocol;

namespace Cryptonite.Benchmarks.Schemes;

/// <summary>What the primitives' benchmarks share. BenchmarkDotNet needs them public and unsealed.</summary>
public abstract class Primitive
{
    public static IEnumerable<string> Levels => Strengths.Select(strength => strength.Name);

    [ParamsSource(nameof(Levels))]
    public string Level { get; set; } = "";

    // BenchmarkDotNet makes the instances, so the command's options reach them through these two.
    internal static Strength[] Strengths { get; set; } = [];

    internal static byte[] Input { get; set; } = [];

    private protected Strength Strength => Strengths.Single(strength => strength.Name == Level);
}

public class AesModes : Primitive
{
    private readonly byte[] output = new byte[Input.Length + Cipher.Overhead];
    private byte[] encrypted = [];

    [Params(Cipher.Cbc, Cipher.Ctr, Cipher.Gcm)]
    public string Mode { get; set; } = "";

    private Cipher Cipher { get; set; } = null!;

    [GlobalSetup]
    public void SetUp()
    {
        Cipher = new Cipher(Mode, Strength.AesBits);
        encrypted = output[..Encrypt()];
        if (!output.AsSpan(0, Decrypt()).SequenceEqual(Input))
        {
            throw new BenchmarkException($"{Mode} decrypted to different bytes");
        }
    }

    [GlobalCleanup]
    public void CleanUp() => Cipher.Dispose();

    [Benchmark]
    public int Encrypt() => Cipher.Encrypt(Input, output);

    [Benchmark]
    public int Decrypt() => Cipher.Decrypt(encrypted, output);
}

public class Hashes : Primitive
{
    [Benchmark]
    public byte[] Sha2() => CryptographicOperations.HashData(Strength.Hash, Input);
}

/// <summary>The hash that Cryptonite uses for contents. It has one strength.</summary>
public class ContentHash
{
    private readonly byte[] input = Primitive.Input;

    [Benchmark]
    public byte Blake3() => Hash.OfContent(input).Span[0];
}

public class Signatures : Primitive
{
    private byte[] digest = [];
    private byte[] signed = [];

    [Params(Signature.Rsa, Signature.Ecc)]
    public string Kind { get; set; } = "";

    private Signature Key { get; set; } = null!;

    [GlobalSetup]
    public void SetUp()
    {
        Key = Signature.Create(Kind, Strength, Strength.Hash);
        digest = CryptographicOperations.HashData(Strength.Hash, Input);
        signed = Sign();
    }

    [GlobalCleanup]
    public void CleanUp() => Key.Dispose();

    [Benchmark]
    public byte[] Sign() => Key.Sign(digest);

    [Benchmark]
    public void Verify() => Key.Verify(digest, signed);
}
