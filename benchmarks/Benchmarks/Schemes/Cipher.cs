using System.Buffers.Binary;
using System.Numerics;
using System.Security.Cryptography;

namespace Cryptonite.Benchmarks.Schemes;

/// <summary>AES in one mode, under a random key. Its nonce is fixed, which is fit only for timing.</summary>
internal sealed class Cipher : IDisposable
{
    public const string Cbc = "CBC", Ctr = "CTR", Gcm = "GCM";

    /// <summary>The most by which a ciphertext is longer than its plaintext.</summary>
    public const int Overhead = BlockBytes;

    private const int BlockBytes = 16;
    private const int GcmNonceBytes = 12;

    private readonly string mode;
    private readonly Aes aes = Aes.Create();
    private readonly AesGcm gcm;
    private readonly ICryptoTransform ecb;
    private readonly byte[] nonce = new byte[BlockBytes];
    private readonly byte[] counters = new byte[16 << 10];
    private readonly byte[] keystream = new byte[16 << 10];

    public Cipher(string mode, int keyBits)
    {
        this.mode = mode;
        aes.Key = RandomNumberGenerator.GetBytes(keyBits / 8);
        aes.Mode = CipherMode.ECB;
        aes.Padding = PaddingMode.None;
        ecb = aes.CreateEncryptor();
        gcm = new AesGcm(aes.Key, Overhead);
    }

    public static string[] Modes { get; } = [Cbc, Ctr, Gcm];

    /// <returns>The ciphertext's length.</returns>
    public int Encrypt(ReadOnlySpan<byte> plain, Span<byte> output) => mode switch
    {
        Cbc => aes.EncryptCbc(plain, nonce, output),
        Ctr => ApplyKeystream(plain, output),
        _ => Seal(plain, output),
    };

    /// <returns>The plaintext's length.</returns>
    public int Decrypt(ReadOnlySpan<byte> encrypted, Span<byte> output) => mode switch
    {
        Cbc => aes.DecryptCbc(encrypted, nonce, output),
        Ctr => ApplyKeystream(encrypted, output),
        _ => Open(encrypted, output),
    };

    public void Dispose()
    {
        ecb.Dispose();
        gcm.Dispose();
        aes.Dispose();
    }

    private static void Xor(ReadOnlySpan<byte> input, ReadOnlySpan<byte> mask, Span<byte> output)
    {
        int i = 0;
        for (; i <= input.Length - Vector<byte>.Count; i += Vector<byte>.Count)
        {
            (new Vector<byte>(input[i..]) ^ new Vector<byte>(mask[i..])).CopyTo(output[i..]);
        }

        for (; i < input.Length; i++)
        {
            output[i] = (byte)(input[i] ^ mask[i]);
        }
    }

    private int Seal(ReadOnlySpan<byte> plain, Span<byte> output)
    {
        gcm.Encrypt(nonce.AsSpan(..GcmNonceBytes), plain, output[..plain.Length], output.Slice(plain.Length, Overhead));
        return plain.Length + Overhead;
    }

    private int Open(ReadOnlySpan<byte> encrypted, Span<byte> output)
    {
        int length = encrypted.Length - Overhead;
        gcm.Decrypt(nonce.AsSpan(..GcmNonceBytes), encrypted[..length], encrypted[length..], output[..length]);
        return length;
    }

    // .NET has no CTR mode, so this is SP 800-38A's definition over the platform's AES. Its extra passes over memory
    // make it slower than a fused implementation.
    private int ApplyKeystream(ReadOnlySpan<byte> input, Span<byte> output)
    {
        long counter = 0;
        for (int done = 0; done < input.Length; done += counters.Length)
        {
            for (int block = 0; block < counters.Length; block += BlockBytes)
            {
                BinaryPrimitives.WriteInt64BigEndian(counters.AsSpan(block + sizeof(long), sizeof(long)), counter++);
            }

            ecb.TransformBlock(counters, 0, counters.Length, keystream, 0);
            Xor(input.Slice(done, Math.Min(counters.Length, input.Length - done)), keystream, output[done..]);
        }

        return input.Length;
    }
}
