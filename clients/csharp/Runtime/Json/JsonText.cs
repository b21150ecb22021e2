using System;
using System.Buffers;
using System.Buffers.Text;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Orrery
{
    /// <summary>Reads what stands between the quotes of a string that has been parsed.</summary>
    internal static class JsonText
    {
        public const string Escapes = "\"\\/bfnrt";
        private const string Escaped = "\"\\/\b\f\n\r\t";

        public static string Decode(Span<byte> inside, bool isPlain)
        {
            string text = Encoding.UTF8.GetString(inside);
            if (isPlain)
                return text;
            var decoded = new StringBuilder(text.Length);
            for (int i = 0; i < text.Length; i++)
            {
                if (text[i] != '\\')
                {
                    decoded.Append(text[i]);
                }
                else if (text[++i] == 'u')
                {
                    decoded.Append(
                        (char)int.Parse(text.AsSpan(i + 1, 4), NumberStyles.HexNumber, CultureInfo.InvariantCulture));
                    i += 4;
                }
                else
                {
                    decoded.Append(Escaped[Escapes.IndexOf(text[i])]);
                }
            }
            return decoded.ToString();
        }

        public static bool Matches(Span<byte> ascii, string text)
        {
            if (ascii.Length != text.Length)
                return false;
            for (int i = 0; i < ascii.Length; i++)
            {
                if (ascii[i] != text[i])
                    return false;
            }
            return true;
        }

        public static Span<byte> FromBase64(Span<byte> text, ref byte[] buffer)
        {
            if (buffer.Length < text.Length)
                buffer = new byte[2 * text.Length];
            if (Base64.DecodeFromUtf8(text, buffer, out _, out int size) != OperationStatus.Done)
                throw new FormatException("not base64");
            return buffer.AsSpan(0, size);
        }
    }

    /// <summary>Gives the same string for the same short text: the names of events, buttons and the like.</summary>
    internal sealed class WordCache
    {
        private const int MaxWords = 4096;
        private const int MaxWordSize = 256;

        private readonly Dictionary<int, (byte[] Bytes, string Word)> words = new();

        public string Find(Span<byte> inside, bool isPlain)
        {
            if (inside.Length > MaxWordSize)
                return JsonText.Decode(inside, isPlain);
            int hash = 0;
            foreach (byte b in inside)
                hash = unchecked((hash * 16777619) ^ b);
            if (words.TryGetValue(hash, out (byte[] Bytes, string Word) known) && inside.SequenceEqual(known.Bytes))
                return known.Word;
            if (words.Count == MaxWords)
                words.Clear();
            return (words[hash] = (inside.ToArray(), JsonText.Decode(inside, isPlain))).Word;
        }
    }
}
