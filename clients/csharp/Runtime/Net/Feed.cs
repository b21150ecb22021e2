using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Orrery
{
    /// <summary>
    /// Hands the server's messages to the core, which reads no JSON. A malformed one throws FormatException.
    /// </summary>
    internal sealed class Feed
    {
        private readonly World world;
        private readonly Core.Session session;
        private readonly ByteQueue events = new();
        private readonly JsonDocument dueEvent = new();
        private byte[] bytes = Array.Empty<byte>(), word = Array.Empty<byte>();
        private double[] numbers = Array.Empty<double>();

        public Feed(World world) => (this.world, session) = (world, world.Session);

        /// <summary>False if the line is another kind of message.</summary>
        public unsafe bool TakeCompact(ReadOnlySpan<byte> line, double now)
        {
            fixed (byte* text = &MemoryMarshal.GetReference(line))
                return Check(Core.orr_session_take_message(session, now, text, line.Length)) > 0;
        }

        public void TakeWelcome(Json welcome, double now, double roundTrip)
        {
            world.TakeWelcome(welcome);
            Core.orr_session_begin_welcome(session);
            DescribeValues(welcome);
            DescribeValues(welcome["rules"]);
            foreach (Json layout in welcome["layouts"])
                DescribeLayout(layout);
            int index = 0;
            foreach (Json description in welcome["rules"]["fields"])
            {
                RuleField field = world.RuleFields[index++];
                double initial = field.NumberOf(description["initial"][0].Or(description["initial"]));
                byte[] kinds = Utf8.Of(string.Join(" ", field.Kinds));
                Core.orr_session_add_rule_field(session, kinds, Word(description["audience"]), field.Count, initial);
            }
            Check(Core.orr_session_end_welcome(session, now, roundTrip));
            _ = Core.orr_session_set(session, Core.Key.MinPitch, world.Scenario["camera"]["min_pitch_deg"].Number());
            _ = Core.orr_session_set(session, Core.Key.MaxPitch, world.Scenario["camera"]["max_pitch_deg"].Number());
            foreach (Entity entity in world)
                TakeHeight(entity.Definition);
        }

        /// <summary>Any message of play. It ignores the others.</summary>
        public void Take(string type, Json message, double now)
        {
            foreach (Json e in message["events"])
                TakeEvent(e, now);
            if (type == "delta")
            {
                TakeDelta(message, now);
            }
            else if (type == "pong")
            {
                Core.orr_session_take_pong(session, now, message["id"].Number());
            }
            else if (type == "scenery")
            {
                int size = message["data"].Decode(ref bytes).Length;
                Check(Core.orr_session_take_scenery(session, now, message["tick"].Number(), Word(message["level"]),
                    bytes, size));
            }
            else if (type == "image" && message["level"].Exists)
            {
                int size = message["data"].Decode(ref bytes).Length;
                Check(Core.orr_session_take_image(session, Word(message["level"]), message["size"].Id,
                    message["offset"].Id, bytes, size));
            }
        }

        /// <summary>
        /// The oldest event if the picture has reached it, with its change made. It is valid until the next call.
        /// </summary>
        public Json NextEvent()
        {
            Core.Due due = Core.orr_session_next_event(session);
            if (due == Core.Due.Nothing || !events.TakeLine(out ReadOnlySpan<byte> line))
                return default;
            Json e = dueEvent.Load(line);
            if (due == Core.Due.Change)
                world.Apply(e["kind"].Word, e);
            return e;
        }

        private void TakeEvent(Json e, double now)
        {
            (double seq, double tick) = (e["seq"].Number(), e["tick"].Number());
            if (Check(Core.orr_session_take_event(session, now, seq, tick, Word(e["kind"]), e["entity"].Id)) == 0)
                return;
            events.AddLine(e.Raw);
            TakeHeight(e["definition"]);
        }

        private void TakeHeight(Json definition)
        {
            if (!definition["kind"].Is("player"))
                return;
            Json height = definition["tuning"]["height"].Or(world.Scenario["player"]["height"]);
            Core.orr_session_take_height(session, definition["id"].Id, height.Number());
        }

        private void DescribeValues(Json map)
        {
            foreach (Json value in map)
            {
                if (value.Type is JsonType.Number or JsonType.Bool)
                    Core.orr_session_welcome_value(session, Word(value.KeyValue), value.Scalar);
            }
        }

        private void DescribeLayout(Json layout)
        {
            Core.orr_session_add_layout(session, Utf8.Of(layout["base"]["kind"].Text),
                Utf8.Of(layout["base"]["mode"].Text));
            foreach (Json field in layout["fields"])
            {
                var path = new List<string>();
                foreach (Json step in field["path"])
                    path.Add(step.Text ?? step.ToString());
                Core.orr_session_add_layout_field(session, Utf8.Of(string.Join(".", path)), field["scale"].Number(1),
                    (int)field["count"].Number(1));
            }
        }

        // Only a server with no compact form sends these.
        private void TakeDelta(Json delta, double now)
        {
            Core.orr_session_begin_delta(session, delta["tick"].Number(), delta["reset"].IsTrue ? 1 : 0);
            foreach (Json id in delta["remove"])
                Core.orr_session_delta_remove(session, id.Id);
            foreach (Json entry in delta["update"])
                Core.orr_session_delta_update(session, Numbers(entry, null), entry.Count);
            foreach (Json entry in delta["add"])
                Core.orr_session_delta_add(session, Numbers(entry, null), entry.Count);
            foreach (Json id in delta["unset"])
                Core.orr_session_delta_unset(session, id.Id);
            foreach (Json entry in delta["set"])
                SetFields(entry[0].Id, entry[1]);
            foreach (Json value in delta["pace"])
                Core.orr_session_delta_pace(session, Word(value.KeyValue), value.Number());
            int size = delta["exact"].Decode(ref bytes).Length;
            Check(Core.orr_session_end_delta(session, now, size > 0 ? bytes : null, size));
        }

        private void SetFields(uint entity, Json values)
        {
            foreach (Json value in values)
            {
                if (world.FieldsByName.TryGetValue(value.KeyValue.Word, out RuleField field))
                    Core.orr_session_delta_set(session, entity, field.Index, Numbers(value, field),
                        Math.Max(value.Count, 1));
            }
        }

        /// <summary>A list's items, or one value.</summary>
        private double[] Numbers(Json value, RuleField? field)
        {
            if (numbers.Length <= value.Count)
                numbers = new double[2 * value.Count + 256];
            numbers[0] = field?.NumberOf(value) ?? 0;
            int count = 0;
            foreach (Json item in value)
                numbers[count++] = field?.NumberOf(item) ?? item.Number();
            return numbers;
        }

        private byte[] Word(Json text) => Utf8.Of(text.Word, ref word);

        private int Check(int result) =>
            result >= 0 ? result : throw new FormatException(Utf8.Read(Core.orr_session_error(session)));
    }
}
