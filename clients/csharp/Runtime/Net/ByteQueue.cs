using System;

namespace Orrery
{
    /// <summary>Bytes in order of arrival. It allocates only to grow, or to let go of a huge buffer.</summary>
    internal sealed class ByteQueue
    {
        private const int FirstSize = 1 << 16, LargestIdleSize = 1 << 24;

        private byte[] bytes = new byte[FirstSize];
        private int start, end;
        private int searched; // bytes known to hold no newline

        public int Count => end - start;

        public void Add(ReadOnlySpan<byte> more)
        {
            if (Count == 0 && bytes.Length > LargestIdleSize)
                (bytes, start, end) = (new byte[FirstSize], 0, 0);
            if (bytes.Length - end < more.Length)
            {
                int needed = Count + more.Length;
                byte[] to = needed <= bytes.Length / 2 ? bytes : new byte[needed + Math.Min(needed, 1 << 28)];
                Array.Copy(bytes, start, to, 0, Count);
                (bytes, end, start) = (to, Count, 0);
            }
            more.CopyTo(bytes.AsSpan(end));
            end += more.Length;
        }

        public void AddLine(ReadOnlySpan<byte> line)
        {
            Add(line);
            Add(stackalloc byte[] { (byte)'\n' });
        }

        /// <summary>What this and the next give is valid until more is added.</summary>
        public ReadOnlySpan<byte> Take(int most)
        {
            ReadOnlySpan<byte> taken = bytes.AsSpan(start, Math.Min(most, Count));
            start += taken.Length;
            searched = 0;
            return taken;
        }

        public bool TakeLine(out ReadOnlySpan<byte> line)
        {
            int found = bytes.AsSpan(start + searched, Count - searched).IndexOf((byte)'\n');
            line = found < 0 ? default : Take(searched + found + 1)[..^1];
            if (found < 0)
                searched = Count;
            return found >= 0;
        }
    }
}
