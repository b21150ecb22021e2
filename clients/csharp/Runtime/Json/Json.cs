using System;
using System.Buffers.Text;
using System.Text;

namespace Orrery
{
    public enum JsonType : byte { Missing, Null, Bool, Number, Text, List, Map }

    /// <summary>
    /// A JSON value that can only be read. A key or index that is not there gives a value whose type is
    /// <see cref="JsonType.Missing"/>, so look-ups can be chained.
    /// </summary>
    public readonly struct Json
    {
        private readonly JsonDocument? document;
        private readonly int index;

        internal Json(JsonDocument document, int index) => (this.document, this.index) = (document, index);

        /// <exception cref="FormatException">It is not one JSON value.</exception>
        public static Json Parse(string text) => Parse(Encoding.UTF8.GetBytes(text));

        /// <exception cref="FormatException">It is not one JSON value.</exception>
        public static Json Parse(ReadOnlySpan<byte> utf8) => new JsonDocument().Load(utf8);

        /// <summary>The text as a JSON string, with its quotes.</summary>
        public static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            foreach (char c in text)
            {
                if (c < ' ' || c == '"' || c == '\\')
                    quoted.Append("\\u").Append(((int)c).ToString("x4", null));
                else
                    quoted.Append(c);
            }
            return quoted.Append('"').ToString();
        }

        public JsonType Type => document is null ? JsonType.Missing : Node.Type;

        public bool Exists => document is not null;

        /// <summary>Of a list's items or a map's members; otherwise 0.</summary>
        public int Count => document is null ? 0 : Node.Count;

        public bool IsTrue => Type == JsonType.Bool && Raw[0] == 't';

        /// <summary>Null unless it is text.</summary>
        public string? Text => Type == JsonType.Text ? JsonText.Decode(Inside, Node.IsPlain) : null;

        /// <summary>Its key, if it came from going through a map.</summary>
        public string? Key => KeyValue.Text;

        public Json this[string key]
        {
            get
            {
                if (Type == JsonType.Map)
                {
                    foreach (Json member in this)
                    {
                        if (member.KeyValue.Is(key))
                            return member;
                    }
                }
                return default;
            }
        }

        /// <summary>It goes through the list from its start: use foreach on a long one.</summary>
        public Json this[int position]
        {
            get
            {
                if (Type == JsonType.List)
                {
                    foreach (Json item in this)
                    {
                        if (position-- == 0)
                            return item;
                    }
                }
                return default;
            }
        }

        public double Number(double otherwise = 0) =>
            Type == JsonType.Number && Utf8Parser.TryParse(Raw, out double value, out _) ? value : otherwise;

        /// <summary>Whether it is this text.</summary>
        public bool Is(string text) =>
            Type == JsonType.Text && (Node.IsPlain ? JsonText.Matches(Inside, text) : Text == text);

        public Json Or(Json other) => Exists ? this : other;

        public Enumerator GetEnumerator() => new(this);

        /// <summary>As it was written; empty if it is missing.</summary>
        public override string ToString() => Encoding.UTF8.GetString(Raw);

        // Not a ReadOnlySpan, here or wherever one would be indexed: Debian's Mono lacks that indexer.
        internal Span<byte> Raw => document is null ? default : document.Bytes.AsSpan(Node.Start, Node.Size);

        internal Json KeyValue => document is not null && Node.IsMember ? new Json(document, index - 1) : default;

        /// <summary>0 for null.</summary>
        internal uint Id => (uint)Math.Clamp(Number(), 0, uint.MaxValue);

        /// <summary>A bool counts as 0 or 1.</summary>
        internal double Scalar => IsTrue ? 1 : Number();

        /// <summary>Its text, or "", with no allocation once the same has been seen.</summary>
        internal string Word =>
            Type == JsonType.Text && document!.Words.Find(Inside, Node.IsPlain) is string word ? word : "";

        internal bool IsSame(Json other) => document == other.document && index == other.index;

        internal bool IsLike(Json other) => Raw.SequenceEqual(other.Raw);

        /// <summary>A copy that outlasts the next message.</summary>
        internal Json Keep() => Exists ? Parse(Raw) : default;

        /// <summary>Decodes base64 into a buffer, which grows to fit.</summary>
        internal Span<byte> Decode(ref byte[] buffer)
        {
            Span<byte> text =
                Type != JsonType.Text ? default : Node.IsPlain ? Inside : Encoding.UTF8.GetBytes(Text);
            return JsonText.FromBase64(text, ref buffer);
        }

        private ref JsonNode Node => ref document!.Nodes[index];

        private Span<byte> Inside => Raw[1..^1];

        /// <summary>Goes through a list's items, or a map's values.</summary>
        public struct Enumerator
        {
            private readonly JsonDocument? document;
            private readonly int keys;
            private int left, next;

            internal Enumerator(Json parent)
            {
                (document, left, next, Current) = (parent.document, parent.Count, parent.index + 1, default);
                keys = parent.Type == JsonType.Map ? 1 : 0;
            }

            public Json Current { get; private set; }

            public bool MoveNext()
            {
                if (left == 0)
                    return false;
                left--;
                Current = new Json(document!, next + keys);
                next = Current.Node.End;
                return true;
            }
        }
    }
}
