using System.Globalization;
using System.Text;

namespace Orrery
{
    /// <summary>Writes one JSON object, and leaves out the members that are null.</summary>
    internal sealed class JsonBuilder
    {
        private readonly StringBuilder members = new();

        public JsonBuilder Add(string key, string? value) => AddRaw(key, value is null ? null : Json.Quote(value));

        public JsonBuilder Add(string key, bool value) => AddRaw(key, value ? "true" : "false");

        public JsonBuilder Add(string key, double? value) =>
            AddRaw(key, value?.ToString("R", CultureInfo.InvariantCulture));

        // In valid JSON a line break can only be space between values.
        public JsonBuilder Add(string key, Json value) =>
            AddRaw(key, value.Exists ? value.ToString().Replace('\n', ' ') : null);

        public override string ToString() => $"{{{members}}}";

        private JsonBuilder AddRaw(string key, string? json)
        {
            if (json is not null)
                members.Append(members.Length > 0 ? "," : "").Append(Json.Quote(key)).Append(':').Append(json);
            return this;
        }
    }
}
