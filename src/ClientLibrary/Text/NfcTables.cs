namespace Cryptonite.Text;

/// <summary>The character data in the embedded <c>NfcTables.txt</c>, whose first lines give its notation.</summary>
internal sealed class NfcTables
{
    public NfcTables()
    {
        using var reader = new StreamReader(typeof(NfcTables).Assembly.GetManifestResourceStream("NfcTables.txt")!);
        while (reader.ReadLine() is string line)
        {
            if (!line.StartsWith('#'))
            {
                Array.ForEach(line.Split(' '), Add);
            }
        }
    }

    public Dictionary<int, int> CombiningClasses { get; } = [];

    public Dictionary<int, int[]> Decompositions { get; } = [];

    public Dictionary<(int First, int Second), int> Compositions { get; } = [];

    private void Add(string fact)
    {
        int[] numbers = Array.ConvertAll(fact.Split([':', '=', '>', '+']), hex => Convert.ToInt32(hex, 16));
        if (fact.Contains(':'))
        {
            CombiningClasses[numbers[0]] = numbers[1];
            return;
        }

        Decompositions[numbers[0]] = numbers[1..];
        if (fact.Contains('='))
        {
            Compositions[(numbers[1], numbers[2])] = numbers[0];
        }
    }
}
