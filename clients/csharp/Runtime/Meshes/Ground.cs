using System;
using System.Collections.Generic;

namespace Orrery
{
    /// <summary>A piece of a planet's surface. It is never rotated.</summary>
    public sealed class Patch
    {
        internal Patch(int planet, Json definition, Vec3 position, MeshData mesh) =>
            (Planet, PlanetDefinition, Position, Mesh) = (planet, definition, position, mesh);

        /// <summary>An index of the scenario's <c>planets</c>.</summary>
        public int Planet { get; }

        /// <summary>With its <c>name</c>, <c>color</c> and <c>appearance</c>.</summary>
        public Json PlanetDefinition { get; }

        public Vec3 Position { get; }

        public MeshData Mesh { get; }

        /// <summary>For the game's own use.</summary>
        public object? Tag { get; set; }
    }

    /// <summary>
    /// A world's planets, as patches that are finest near the eye. It follows the world to another scenario.
    /// </summary>
    public sealed class Ground : IDisposable
    {
        private static readonly string[] TerrainKeys =
            { "height", "cell_size", "seed", "octaves", "wavelength", "roughness" };

        private readonly World world;
        private readonly Dictionary<uint, Patch> patches = new();
        private readonly Notices notices = new();
        private Meshes.Ground? ground;
        private Json scenario;

        public Ground(World world) => this.world = world;

        public event Action<Patch>? PatchAdded;

        public event Action<Patch>? PatchRemoved;

        public IReadOnlyCollection<Patch> Patches => patches.Values;

        /// <summary>
        /// Call it each frame. It meshes at most <paramref name="budget"/> patches, or 8 if that is less, and returns
        /// false once the ground suits the eye. Only new patches allocate.
        /// </summary>
        public bool Update(Vec3 eye, int budget = 8)
        {
            if (!scenario.IsSame(world.Scenario))
                Follow(world.Scenario);
            Vec3 at = world.Axes.Vector(eye);
            int count = ground is null ? 0 : Meshes.orr_ground_update(ground, at.X, at.Y, at.Z, Math.Max(budget, 0));
            for (int change = 0; change < count; change++)
                Apply(ground!, change);
            notices.Deliver();
            return count > 0;
        }

        public void Dispose() => ground?.Dispose();

        private static void AddPlanet(Meshes.Ground ground, Json planet)
        {
            (Vec3 center, Json terrain) = (Vec3.Of(planet["center"]), planet["terrain"]);
            var numbers = new List<double> { center.X, center.Y, center.Z, planet["radius"].Number() };
            if (terrain.Exists)
            {
                numbers.AddRange(Array.ConvertAll(TerrainKeys, key => terrain[key].Number()));
                numbers.Add(terrain["height_map"]["columns"].Number());
            }
            byte[] samples = Array.Empty<byte>();
            int size = terrain["height_map"]["samples"].Decode(ref samples).Length;
            Meshes.Check(Meshes.orr_ground_add_planet(ground, numbers.ToArray(), numbers.Count, samples, size));
        }

        private void Follow(Json next)
        {
            Json before = scenario;
            scenario = next;
            if (before["seed"].IsLike(next["seed"]) && before["planets"].IsLike(next["planets"]))
                return;
            foreach (uint id in new List<uint>(patches.Keys))
                Remove(id);
            ground?.Dispose();
            ground = Meshes.orr_ground_create(Meshes.ConventionOf(world.Axes), next["seed"].Id);
            foreach (Json planet in next["planets"])
                AddPlanet(ground, planet);
        }

        private unsafe void Apply(Meshes.Ground from, int change)
        {
            uint id = Meshes.orr_ground_patch(from, change);
            IntPtr mesh = Meshes.orr_ground_mesh(from, change);
            if (mesh == IntPtr.Zero)
            {
                Remove(id);
                return;
            }
            int planet = Meshes.orr_ground_planet(from, change);
            var position = Vec3.At(new Span<double>(Meshes.orr_ground_position(from, change), 3), 0);
            Patch patch = patches[id] =
                new Patch(planet, scenario["planets"][planet], world.Axes.Vector(position), new MeshData(mesh));
            notices.Add(() => PatchAdded?.Invoke(patch));
        }

        private void Remove(uint id)
        {
            if (patches.Remove(id, out Patch patch))
                notices.Add(() => PatchRemoved?.Invoke(patch));
        }
    }
}
