using System;
using System.Collections.Generic;
using System.Linq;

namespace Orrery
{
    public enum FieldType { Unknown = -1, Number, Whole, Bool, Entity, Vector, Choice }

    /// <summary>A field that the game's rules declare.</summary>
    public sealed class RuleField
    {
        private static readonly string[] TypeNames = { "number", "int", "bool", "entity", "vector", "choice" };

        internal RuleField(int index, Json description)
        {
            Index = index;
            Name = description["name"].Text ?? "";
            Type = (FieldType)Array.IndexOf(TypeNames, description["type"].Text);
            Count = (int)description["count"].Number(1);
            Choices = Words(description["choices"]);
            Kinds = Words(description["kinds"]);
        }

        public string Name { get; }

        public FieldType Type { get; }

        /// <summary>How many numbers it holds: 1, or more for a list or a vector.</summary>
        public int Count { get; }

        public IReadOnlyList<string> Choices { get; }

        /// <summary>What has it: kinds of entity, or "room".</summary>
        public IReadOnlyList<string> Kinds { get; }

        internal int Index { get; }

        /// <summary>One item of a value in JSON, as the core holds it.</summary>
        internal double NumberOf(Json item)
        {
            for (int i = 0; i < Choices.Count; i++)
            {
                if (item.Is(Choices[i]))
                    return i;
            }
            return item.Scalar;
        }

        private static List<string> Words(Json list)
        {
            var words = new List<string>();
            foreach (Json item in list)
                words.Add(item.Text ?? "");
            return words;
        }
    }

    /// <summary>
    /// The rules' fields of an entity or of the room. Those of the player and its car are predicted, and one that is
    /// hidden from this client has its initial value. A wrong name or type throws <see cref="ArgumentException"/>.
    /// </summary>
    public readonly struct Fields
    {
        private readonly World world;
        private readonly uint entity;
        private readonly string kind;

        internal Fields(World world, uint entity, string kind) =>
            (this.world, this.entity, this.kind) = (world, entity, kind);

        public double GetNumber(string name, int index = 0) => Read(Find(name, FieldType.Number), index);

        public int GetInt(string name, int index = 0) => (int)Read(Find(name, FieldType.Whole), index);

        public bool GetBool(string name, int index = 0) => Read(Find(name, FieldType.Bool), index) != 0;

        public Entity? GetEntity(string name, int index = 0) => world[(uint)Read(Find(name, FieldType.Entity), index)];

        /// <summary>It changes axes as a position does.</summary>
        public Vec3 GetVector(string name)
        {
            RuleField field = Find(name, FieldType.Vector);
            return world.Axes.Vector(new Vec3(Read(field, 0), Read(field, 1), Read(field, 2)));
        }

        public string GetChoice(string name, int index = 0)
        {
            RuleField field = Find(name, FieldType.Choice);
            int chosen = (int)Read(field, index);
            return chosen >= 0 && chosen < field.Choices.Count ? field.Choices[chosen] : "";
        }

        private RuleField Find(string name, FieldType type)
        {
            if (!world.FieldsByName.TryGetValue(name, out RuleField field))
                throw new ArgumentException(
                    $"the rules have no field \"{name}\", only: {string.Join(", ", world.FieldsByName.Keys)}");
            if (field.Type != type && (field.Type, type) != (FieldType.Whole, FieldType.Number))
                throw new ArgumentException($"the field \"{name}\" is of the type {field.Type}, not {type}");
            return field.Kinds.Contains(kind)
                ? field
                : throw new ArgumentException($"the field \"{name}\" is only for: {string.Join(", ", field.Kinds)}");
        }

        private unsafe double Read(RuleField field, int index)
        {
            if (index < 0 || index >= field.Count)
                throw new ArgumentOutOfRangeException(nameof(index), $"the field \"{field.Name}\" holds {field.Count}");
            double* values = Core.orr_session_field(world.Session, entity, field.Index);
            return values is null ? 0 : values[index];
        }
    }
}
