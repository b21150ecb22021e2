using System;

namespace Orrery
{
    /// <summary><see cref="Unknown"/> is of a later release.</summary>
    public enum EntityKind { Unknown = -1, Player, Car, Body, Static, Platform, Zone, Joint }

    public enum PlayerMode { None = -1, Walking, Driving, Ragdoll }

    /// <summary>
    /// Something in the room, as it should be drawn now. It is the same object from its spawn to its despawn.
    /// </summary>
    public sealed class Entity
    {
        private static readonly string[] Looks = { "name", "color", "appearance", "tuning", "bones" };

        private readonly World world;
        private readonly double[] row = new double[Columns.Count];

        internal Entity(World world, uint id, Json definition)
        {
            (this.world, Id) = (world, id);
            Kind = (EntityKind)Array.IndexOf(KindNames, definition["kind"].Text);
            Fields = new Fields(world, id, KindName);
            row[Columns.Mode] = (double)(Kind == EntityKind.Player ? PlayerMode.Walking : PlayerMode.None);
        }

        public uint Id { get; }

        public EntityKind Kind { get; }

        /// <summary>Whatever its player typed: treat it as untrusted text.</summary>
        public string? Name { get; private set; }

        /// <summary>For the game's own use, such as the object that shows it.</summary>
        public object? Tag { get; set; }

        /// <summary>As the server sent it, in Orrery's axes.</summary>
        public Json Definition { get; private set; }

        /// <summary>As "#e07a3f" or "#e73", or null.</summary>
        public string? Color => Setting("color").Text;

        public Json Appearance => Setting("appearance");

        /// <summary>Its game data.</summary>
        public Json Data { get; internal set; }

        public Fields Fields { get; }

        /// <summary>False for what moves and is out of view. Its pose is then the last that was known.</summary>
        public bool IsVisible => Kind is EntityKind.Static or EntityKind.Zone || Picture == world.Picture;

        /// <summary>Whether it is drawn in the predicted present, rather than the interpolated past.</summary>
        public bool IsPredicted => row[Columns.Predicted] != 0;

        public Vec3 Position => Vector(Columns.Position);

        public Quat Rotation => world.Axes.Rotation(Quat.At(row, Columns.Rotation));

        public Vec3 Velocity => Vector(Columns.Velocity);

        /// <summary>In radians a second, about the world's axes.</summary>
        public Vec3 AngularVelocity => world.Axes.Angular(Vec3.At(row, Columns.AngularVelocity));

        public PlayerMode Mode => (PlayerMode)row[Columns.Mode];

        /// <summary>A player's own up, which follows gravity.</summary>
        public Vec3 Up => Vector(Columns.Up);

        public bool IsGrounded => row[Columns.Grounded] != 0;

        /// <summary>A player's, which is less while it crouches.</summary>
        public double Height => row[Columns.Height] > 0 ? row[Columns.Height] : Tuning("height").Number();

        /// <summary>The car that a player sits in.</summary>
        public Entity? Car => world[(uint)row[Columns.Car]];

        /// <summary>Which of its seats; 0 is the driver's.</summary>
        public int Seat => (int)row[Columns.Seat];

        public Entity? Driver => world[(uint)row[Columns.Driver]];

        /// <summary>What a body is attached to.</summary>
        public Entity? Carrier => world[(uint)row[Columns.Carrier]];

        /// <summary>Front left, front right, rear left and rear right.</summary>
        public int WheelCount => Kind == EntityKind.Car ? Columns.Wheels.Length : 0;

        public int BoneCount => Mode == PlayerMode.Ragdoll ? Columns.Bones.Length : 0;

        internal static string[] KindNames { get; } =
            { "player", "car", "body", "static", "platform", "zone", "joint" };

        internal long Picture { get; private set; } = -1;

        internal Json BoneShapes => Definition["bones"].Or(world.Scenario["player"]["bones"]);

        /// <summary>Its own, or else the one that it has in the level.</summary>
        internal Json Shape { get; private set; }

        internal Json SharedMeshes => world.Scenario["meshes"];

        internal Axes Axes => world.Axes;

        private string KindName => Kind == EntityKind.Unknown ? "" : KindNames[(int)Kind];

        /// <summary>A key of its definition, or else the scenario's default for its kind.</summary>
        public Json Setting(string key) => Definition[key].Or(world.Scenario["defaults"][KindName][key]);

        /// <summary>The same for a player's or car's tuning.</summary>
        public Json Tuning(string key) => Definition["tuning"][key].Or(world.Scenario[KindName][key]);

        public Wheel GetWheel(int index)
        {
            Columns.Wheel at = Columns.Wheels[index];
            Quat turn = Quat.About(new Vec3(0, 1, 0), -row[at.Steer]) * Quat.About(new Vec3(1, 0, 0), -row[at.Spin]);
            return new Wheel(Vector(at.Hub), world.Axes.Rotation(turn), row[at.Contact] != 0, row[at.Load]);
        }

        /// <summary>A ragdoll's bone, in the world. It lies along its own Y.</summary>
        public (Vec3 Position, Quat Rotation) GetBone(int index) =>
            (Vector(Columns.Bones[index].Position), world.Axes.Rotation(Quat.At(row, Columns.Bones[index].Rotation)));

        public override string ToString() => Name is null ? $"{Kind} {Id}" : $"{Kind} {Id} ({Name})";

        /// <summary>An id may be given to something else after a reset, or by another server.</summary>
        internal bool CanBe(Json definition) => definition["kind"].Text == Definition["kind"].Text;

        /// <summary>Returns whether it now looks different.</summary>
        internal bool Define(Json definition, Json levelShape)
        {
            (Json before, Json shapeBefore) = (Definition, Shape);
            (Definition, Name) = (definition, definition["name"].Text);
            Shape = definition["shape"].Or(levelShape);
            if (definition["position"].Exists && Picture != world.Picture)
            {
                (Vec3 p, Quat q) = (Vec3.Of(definition["position"]), Quat.Of(definition["rotation"]));
                stackalloc[] { p.X, p.Y, p.Z }.CopyTo(row.AsSpan(Columns.Position));
                stackalloc[] { q.X, q.Y, q.Z, q.W }.CopyTo(row.AsSpan(Columns.Rotation));
            }
            return !Shape.IsLike(shapeBefore) || !Array.TrueForAll(Looks, key => definition[key].IsLike(before[key]));
        }

        internal void Show(ReadOnlySpan<double> drawn)
        {
            drawn.CopyTo(row);
            Picture = world.Picture;
        }

        private Vec3 Vector(int column) => world.Axes.Vector(Vec3.At(row, column));
    }

    /// <summary>Its pose is in the axes of its car.</summary>
    public readonly struct Wheel
    {
        internal Wheel(Vec3 position, Quat rotation, bool touches, double load) =>
            (Position, Rotation, Touches, Load) = (position, rotation, touches, load);

        public Vec3 Position { get; }

        /// <summary>Steered and rolled. Its axle is its own X.</summary>
        public Quat Rotation { get; }

        public bool Touches { get; }

        /// <summary>The force that presses it down, in newtons.</summary>
        public double Load { get; }
    }
}
