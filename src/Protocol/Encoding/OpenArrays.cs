using System.Runtime.CompilerServices;

namespace Cryptonite.Protocol;

/// <summary>Counts the items still due in each open array. Nesting is fixed by the formats, never by input.</summary>
internal struct OpenArrays
{
    private Counts remaining;
    private int depth;

    public void Push(int count) => remaining[depth++] = count;

    public void CountItem()
    {
        if (depth > 0)
        {
            remaining[depth - 1]--;
        }
    }

    /// <summary>Closes the innermost array if it is full, which counts as an item of the one around it.</summary>
    public bool PopIfFinished()
    {
        if (depth == 0 || remaining[depth - 1] > 0)
        {
            return false;
        }

        depth--;
        CountItem();
        return true;
    }

    [InlineArray(12)]
    private struct Counts
    {
        private int first;
    }
}
