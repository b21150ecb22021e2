using System;

namespace Orrery
{
    /// <summary>A value's place in the text. Its children follow it, each key before its value.</summary>
    internal struct JsonNode
    {
        public JsonType Type;
        public bool IsMember;
        public bool IsPlain; // text in ASCII with no escapes
        public int Start, Size;
        public int Count;
        public int End; // the index of the first node that is not inside it
    }

    /// <summary>
    /// A parser of RFC 8259 that keeps its buffers, so that one message after another costs no garbage.
    /// </summary>
    internal sealed class JsonDocument
    {
        private const int MaxDepth = 64;
        private const int MaxNumberSize = 63;

        private int size, at, count;
        private WordCache? words;

        public byte[] Bytes { get; private set; } = Array.Empty<byte>();

        public JsonNode[] Nodes { get; private set; } = new JsonNode[8];

        public WordCache Words => words ??= new WordCache();

        private int Next => at < size ? Bytes[at] : -1;

        /// <summary>Values from the text that it held before are no longer valid.</summary>
        public Json Load(ReadOnlySpan<byte> text)
        {
            if (Bytes.Length < text.Length)
                Bytes = new byte[Math.Max(text.Length, 2 * Bytes.Length)];
            text.CopyTo(Bytes);
            (size, at, count) = (text.Length, 0, 0);
            ReadValue(0, false);
            Require(at == size, "the end");
            return new Json(this, 0);
        }

        private void ReadValue(int depth, bool isMember)
        {
            SkipSpace();
            int index = count++;
            if (count > Nodes.Length)
            {
                JsonNode[] nodes = Nodes;
                Array.Resize(ref nodes, 2 * count);
                Nodes = nodes;
            }
            var node = new JsonNode { Start = at, IsMember = isMember };
            node.Type = Next switch
            {
                '{' => ReadChildren(JsonType.Map, '}', depth + 1, ref node.Count),
                '[' => ReadChildren(JsonType.List, ']', depth + 1, ref node.Count),
                '"' => ReadText(out node.IsPlain),
                't' => ReadWord("true", JsonType.Bool),
                'f' => ReadWord("false", JsonType.Bool),
                'n' => ReadWord("null", JsonType.Null),
                _ => ReadNumber(),
            };
            (node.Size, node.End) = (at - node.Start, count);
            Nodes[index] = node;
            SkipSpace();
        }

        private JsonType ReadChildren(JsonType type, char closer, int depth, ref int children)
        {
            Require(depth <= MaxDepth, "less nesting");
            at++;
            SkipSpace();
            if (Take(closer))
                return type;
            do
            {
                if (type == JsonType.Map)
                {
                    SkipSpace();
                    Require(Next == '"', "a key");
                    ReadValue(depth, false);
                    Require(Take(':'), "a colon");
                }
                ReadValue(depth, type == JsonType.Map);
                children++;
            } while (Take(','));
            Require(Take(closer), "a comma or a closing bracket");
            return type;
        }

        private JsonType ReadText(out bool isPlain)
        {
            isPlain = true;
            for (at++; !Take('"'); at++)
            {
                Require(Next >= ' ', "a closing quote");
                isPlain &= Next != '\\' && Next < 0x80;
                if (!Take('\\'))
                    continue;
                Require(Next == 'u' || JsonText.Escapes.Contains((char)Next), "an escape");
                for (int digits = Next == 'u' ? 4 : 0; digits > 0; digits--)
                {
                    at++;
                    Require(Uri.IsHexDigit((char)Next), "a hex digit");
                }
            }
            return JsonType.Text;
        }

        private JsonType ReadWord(string word, JsonType type)
        {
            foreach (char c in word)
                Require(Take(c), word);
            return type;
        }

        private JsonType ReadNumber()
        {
            int start = at;
            Take('-');
            if (!Take('0'))
                ReadDigits("a value");
            if (Take('.'))
                ReadDigits("a digit");
            if (Take('e') || Take('E'))
            {
                _ = Take('+') || Take('-');
                ReadDigits("a digit");
            }
            Require(at - start <= MaxNumberSize, "a shorter number");
            return JsonType.Number;
        }

        private void ReadDigits(string wanted)
        {
            Require(Next is >= '0' and <= '9', wanted);
            while (Next is >= '0' and <= '9')
                at++;
        }

        private void SkipSpace()
        {
            while (Next is ' ' or '\t' or '\r' or '\n')
                at++;
        }

        private bool Take(char c)
        {
            if (Next != c)
                return false;
            at++;
            return true;
        }

        private void Require(bool holds, string wanted)
        {
            if (!holds)
                throw new FormatException($"not JSON: expected {wanted} at byte {at}");
        }
    }
}
