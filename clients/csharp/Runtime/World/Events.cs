using System;

namespace Orrery
{
    /// <summary>
    /// The room's events. Each comes once and in order, after a resume too, when the picture reaches its tick.
    /// An entity in one is null if it has gone since, as well as where the event has none.
    /// </summary>
    public sealed class Events
    {
        private readonly World world;

        internal Events(World world) => this.world = world;

        public event Action<PlayerEvent>? Joined;
        public event Action<PlayerEvent>? Left;

        /// <summary>One that the game's rules made.</summary>
        public event Action<GameEvent>? Game;

        public event Action<HitEvent>? Hit;
        public event Action<ButtonEvent>? ButtonPressed;

        /// <summary>The other is the zone.</summary>
        public event Action<PairEvent>? ZoneEntered;
        /// <summary>The other is the zone.</summary>
        public event Action<PairEvent>? ZoneExited;
        /// <summary>The other is the car.</summary>
        public event Action<PairEvent>? CarEntered;
        /// <summary>The other is the car.</summary>
        public event Action<PairEvent>? CarExited;
        /// <summary>There was no room to get out. The other is the car.</summary>
        public event Action<PairEvent>? ExitRefused;
        /// <summary>The other is the car that did it, if one did.</summary>
        public event Action<PairEvent>? KnockedDown;
        public event Action<PairEvent>? GotUp;
        /// <summary>The other is the platform.</summary>
        public event Action<PairEvent>? Crushed;
        /// <summary>The other is the joint's first end.</summary>
        public event Action<PairEvent>? JointBroke;
        public event Action<PairEvent>? Teleported;

        /// <summary>The room has started again.</summary>
        public event Action? Reset;

        /// <summary>Every event as the server sent it, in Orrery's axes. Listening to this makes garbage.</summary>
        public event Action<Json>? Any;

        internal void Raise(string kind, Json e)
        {
            switch (kind)
            {
                case "join": Joined?.Invoke(new PlayerEvent(e)); break;
                case "leave": Left?.Invoke(new PlayerEvent(e)); break;
                case "game": Game?.Invoke(new GameEvent(world, e)); break;
                case "hit": Hit?.Invoke(new HitEvent(world, e)); break;
                case "button": ButtonPressed?.Invoke(new ButtonEvent(world, e)); break;
                case "zone_enter": ZoneEntered?.Invoke(new PairEvent(world, e, "zone")); break;
                case "zone_exit": ZoneExited?.Invoke(new PairEvent(world, e, "zone")); break;
                case "car_enter": CarEntered?.Invoke(new PairEvent(world, e, "car")); break;
                case "car_exit": CarExited?.Invoke(new PairEvent(world, e, "car")); break;
                case "exit_refused": ExitRefused?.Invoke(new PairEvent(world, e, "car")); break;
                case "knock_down": KnockedDown?.Invoke(new PairEvent(world, e, "car")); break;
                case "get_up": GotUp?.Invoke(new PairEvent(world, e, "other")); break;
                case "crushed": Crushed?.Invoke(new PairEvent(world, e, "platform")); break;
                case "joint_break": JointBroke?.Invoke(new PairEvent(world, e, "other")); break;
                case "teleport": Teleported?.Invoke(new PairEvent(world, e, "other")); break;
                case "reset": Reset?.Invoke(); break;
                default: break;
            }
            Any?.Invoke(e.Keep());
        }
    }

    public readonly struct PlayerEvent
    {
        internal PlayerEvent(Json e) =>
            (Tick, Id, Name, Reason) = ((long)e["tick"].Number(), e["entity"].Id, e["name"].Text, e["reason"].Text);

        public long Tick { get; }
        public uint Id { get; }
        public string? Name { get; }

        /// <summary>Why it left: "left", "dropped" or "kicked".</summary>
        public string? Reason { get; }
    }

    public readonly struct PairEvent
    {
        internal PairEvent(World world, Json e, string other) =>
            (Tick, Entity, Other) = ((long)e["tick"].Number(), world[e["entity"].Id], world[e[other].Id]);

        public long Tick { get; }
        public Entity? Entity { get; }
        public Entity? Other { get; }
    }

    public readonly struct GameEvent
    {
        internal GameEvent(World world, Json e)
        {
            (Tick, Entity, Other) = ((long)e["tick"].Number(), world[e["entity"].Id], world[e["other"].Id]);
            (Name, Text, Amount) = (e["event"].Word, e["text"].Word, e["amount"].Number());
            Vector = world.Axes.Vector(Vec3.Of(e["vector"]));
        }

        public long Tick { get; }

        /// <summary>As the rules declared it.</summary>
        public string Name { get; }

        public Entity? Entity { get; }
        public Entity? Other { get; }
        public double Amount { get; }

        /// <summary>It changes axes as a position does.</summary>
        public Vec3 Vector { get; }

        public string Text { get; }
    }

    public readonly struct HitEvent
    {
        internal HitEvent(World world, Json e)
        {
            (Tick, Entity, Other) = ((long)e["tick"].Number(), world[e["entity"].Id], world[e["other"].Id]);
            (Position, Normal) = (world.Axes.Vector(Vec3.Of(e["position"])), world.Axes.Vector(Vec3.Of(e["normal"])));
            Speed = e["speed"].Number();
        }

        public long Tick { get; }
        public Entity? Entity { get; }

        /// <summary>Null for a planet.</summary>
        public Entity? Other { get; }

        public Vec3 Position { get; }

        /// <summary>Toward <see cref="Entity"/>.</summary>
        public Vec3 Normal { get; }

        public double Speed { get; }
    }

    public readonly struct ButtonEvent
    {
        internal ButtonEvent(World world, Json e)
        {
            (Tick, Entity, Button) = ((long)e["tick"].Number(), world[e["entity"].Id], e["button"].Word);
            (Position, Aim) = (world.Axes.Vector(Vec3.Of(e["position"])), world.Axes.Vector(Vec3.Of(e["aim"])));
            Camera = world.Axes.Vector(Vec3.Of(e["camera"]));
        }

        public long Tick { get; }
        public Entity? Entity { get; }

        /// <summary>Its name in the scenario, or "" if it has none.</summary>
        public string Button { get; }

        public Vec3 Position { get; }
        public Vec3 Aim { get; }

        /// <summary>Where the player's camera was.</summary>
        public Vec3 Camera { get; }
    }
}
