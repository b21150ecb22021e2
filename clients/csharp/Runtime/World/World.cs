using System;
using System.Collections.Generic;

namespace Orrery
{
    /// <summary>What the room holds. Going through it with foreach gives each entity, and makes no garbage.</summary>
    public sealed class World
    {
        private readonly Dictionary<uint, Entity> entities = new();
        private readonly Dictionary<uint, Json> levelEntities = new();
        private readonly List<RuleField> ruleFields = new();
        private readonly Notices notices;
        private Json level;

        internal World(Core.Session session, Axes axes, Notices notices)
        {
            (Session, Axes, this.notices) = (session, axes, notices);
            Fields = new Fields(this, 0, "room");
        }

        /// <summary>Also raised for each entity that is there on joining.</summary>
        public event Action<Entity>? Spawned;

        public event Action<Entity>? Despawned;

        /// <summary>Its name, shape, tuning, colour or appearance has changed.</summary>
        public event Action<Entity>? Redefined;

        /// <summary>The game data of an entity has changed or, with null, that of the room.</summary>
        public event Action<Entity?>? DataChanged;

        /// <summary>A field has changed or first been seen. The entity is null for the room's.</summary>
        public event Action<Entity?, RuleField>? FieldChanged;

        public Axes Axes { get; }

        /// <summary>The keys of a scenario file, in Orrery's axes. Its entities may be out of date.</summary>
        public Json Scenario { get; private set; }

        /// <summary>The room's game data.</summary>
        public Json Data { get; private set; }

        /// <summary>The room's own.</summary>
        public Fields Fields { get; }

        public IReadOnlyList<RuleField> RuleFields => ruleFields;

        /// <summary>For LINQ.</summary>
        public IReadOnlyCollection<Entity> Entities => entities.Values;

        internal Core.Session Session { get; }

        internal Dictionary<string, RuleField> FieldsByName { get; } = new();

        internal string LevelDigest { get; private set; } = "";

        /// <summary>Counts the pictures drawn.</summary>
        internal long Picture { get; private set; }

        public Entity? this[uint id] => entities.TryGetValue(id, out Entity entity) ? entity : null;

        public Dictionary<uint, Entity>.ValueCollection.Enumerator GetEnumerator() => entities.Values.GetEnumerator();

        /// <summary>One with this name, or null. Players choose their own names, so they come last.</summary>
        public Entity? Find(string name)
        {
            Entity? player = null;
            foreach (Entity entity in this)
            {
                if (entity.Name != name)
                    continue;
                if (entity.Kind != EntityKind.Player)
                    return entity;
                player ??= entity;
            }
            return player;
        }

        internal void TakeWelcome(Json welcome)
        {
            Dictionary<uint, Json> present = ReadDefinitions(welcome);
            Data = welcome["scenario"]["data"];
            ruleFields.Clear();
            FieldsByName.Clear();
            foreach (Json description in welcome["rules"]["fields"])
            {
                var field = new RuleField(ruleFields.Count, description);
                ruleFields.Add(FieldsByName[field.Name] = field);
            }
            foreach (Entity entity in new List<Entity>(entities.Values))
            {
                if (!present.ContainsKey(entity.Id))
                    Remove(entity);
            }
            foreach (Json definition in present.Values)
                TakeDefinition(definition, isWhole: true);
            notices.Add(() => DataChanged?.Invoke(null));
        }

        /// <summary>Makes the change that an event tells of.</summary>
        internal void Apply(string kind, Json change)
        {
            Entity? entity = this[change["entity"].Id];
            if (kind == "despawn" && entity is not null)
                Remove(entity);
            else if (kind == "data" && (entity is not null || change["entity"].Id == 0))
                SetData(entity, change["data"].Keep());
            else if (kind != "despawn" && change["definition"].Exists)
                TakeDefinition(change["definition"].Keep(), isWhole: kind == "spawn");
        }

        internal unsafe void ShowPicture(int count)
        {
            Picture++;
            double* row = Core.orr_session_picture(Session);
            for (int i = 0; i < count; i++, row += Columns.Count)
                this[(uint)row[Columns.Id]]?.Show(new ReadOnlySpan<double>(row, Columns.Count));
        }

        internal unsafe void ReportFields()
        {
            for (int i = 0; FieldChanged is not null && i < Core.orr_session_change_count(Session); i++)
            {
                uint* change = Core.orr_session_changes(Session) + 2 * i;
                Entity? entity = this[change[0]];
                if ((entity is not null || change[0] == 0) && change[1] < ruleFields.Count)
                    FieldChanged(entity, ruleFields[(int)change[1]]);
            }
        }

        private Dictionary<uint, Json> ReadDefinitions(Json welcome)
        {
            Json named = welcome["level"];
            if (named["scenario"].Exists || !named.Exists)
            {
                (level, LevelDigest) = (named["scenario"], named["digest"].Text ?? "");
                levelEntities.Clear();
                foreach (Json definition in level["entities"])
                    levelEntities[definition["id"].Id] = definition;
            }
            if (named.Exists && !(level.Exists && named["digest"].Is(LevelDigest)))
                throw new FormatException("the welcome names a level that this client lacks");
            Scenario = level.Or(welcome["scenario"]);
            var present = new Dictionary<uint, Json>(levelEntities);
            foreach (Json id in named["removed"])
                present.Remove(id.Id);
            foreach (Json definition in welcome["scenario"]["entities"])
                present[definition["id"].Id] = definition;
            return present;
        }

        // One that is not whole leaves out the game data, and perhaps the pose.
        private void TakeDefinition(Json definition, bool isWhole)
        {
            uint id = definition["id"].Id;
            Entity? known = this[id];
            if (known is not null && !known.CanBe(definition))
            {
                Remove(known);
                known = null;
            }
            Entity entity = entities[id] = known ?? new Entity(this, id, definition);
            levelEntities.TryGetValue(id, out Json inLevel);
            bool differs = entity.Define(definition, inLevel["shape"]);
            if (known is null)
            {
                entity.Data = definition["data"];
                notices.Add(() => Spawned?.Invoke(entity));
                return;
            }
            if (differs)
                notices.Add(() => Redefined?.Invoke(entity));
            if (isWhole && !definition["data"].IsLike(entity.Data))
                SetData(entity, definition["data"]);
        }

        private void SetData(Entity? entity, Json data)
        {
            if (entity is null)
                Data = data;
            else
                entity.Data = data;
            notices.Add(() => DataChanged?.Invoke(entity));
        }

        private void Remove(Entity entity)
        {
            entities.Remove(entity.Id);
            notices.Add(() => Despawned?.Invoke(entity));
        }
    }

    /// <summary>Calls to the game, held back so that it hears them inside Update, and sees each change whole.</summary>
    internal sealed class Notices
    {
        private readonly Queue<Action> waiting = new();

        public void Add(Action call) => waiting.Enqueue(call);

        public void Deliver()
        {
            while (waiting.Count > 0)
                waiting.Dequeue()();
        }
    }
}
