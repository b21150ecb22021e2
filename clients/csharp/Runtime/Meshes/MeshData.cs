using System;
using System.Collections.Generic;

namespace Orrery
{
    /// <summary>Triangles to draw, in the client's axes.</summary>
    public sealed class MeshData
    {
        /// <summary>Level 0 is the finest.</summary>
        public const int Levels = 4;

        internal unsafe MeshData(IntPtr mesh)
        {
            int vertices = Meshes.orr_mesh_vertex_count(mesh);
            Positions = new ReadOnlySpan<float>(Meshes.orr_mesh_positions(mesh), 3 * vertices).ToArray();
            Normals = new ReadOnlySpan<float>(Meshes.orr_mesh_normals(mesh), 3 * vertices).ToArray();
            Uvs = new ReadOnlySpan<float>(Meshes.orr_mesh_uvs(mesh), 2 * vertices).ToArray();
            Relief = new ReadOnlySpan<float>(Meshes.orr_mesh_relief(mesh), 2 * vertices).ToArray();
            Indices = new ReadOnlySpan<int>(Meshes.orr_mesh_indices(mesh), Meshes.orr_mesh_index_count(mesh)).ToArray();
            Distance = Meshes.orr_mesh_distance(mesh);
        }

        /// <summary>Three numbers for each vertex.</summary>
        public float[] Positions { get; }

        /// <summary>Three for each vertex.</summary>
        public float[] Normals { get; }

        /// <summary>Two for each vertex, in metres.</summary>
        public float[] Uvs { get; }

        /// <summary>
        /// Two for each vertex of terrain, from 0 to 1: its share of the terrain's height, and 1 - cos(slope).
        /// </summary>
        public float[] Relief { get; }

        /// <summary>Three for each triangle.</summary>
        public int[] Indices { get; }

        /// <summary>From this far away it may take over from the level before. 0 if it is exact.</summary>
        public double Distance { get; }

        /// <summary>
        /// Its shape, a player's capsule or a car's chassis, in its own axes. Null if it has none, as a joint.
        /// </summary>
        public static MeshData? Of(Entity entity, int level = 0)
        {
            using var mesh = new Builder(entity.Axes, level);
            if (entity.Shape.Exists)
                mesh.AddShape(entity.Shape, null, entity.SharedMeshes);
            else if (entity.Kind == EntityKind.Player)
                mesh.Add(Meshes.Solid.Capsule, entity.Tuning("radius"), entity.Tuning("height"));
            else if (entity.Kind == EntityKind.Car)
                mesh.Add(Meshes.Solid.Box, entity.Tuning("size"));
            else
                return null;
            return mesh.Finish();
        }

        /// <summary>For each <see cref="Entity.GetWheel"/> of a car.</summary>
        public static MeshData OfWheel(Entity car, int level = 0)
        {
            using var mesh = new Builder(car.Axes, level);
            mesh.Add(Meshes.Solid.Wheel, car.Tuning("wheel_radius"));
            return mesh.Finish();
        }

        /// <summary>For that <see cref="Entity.GetBone"/> of a player.</summary>
        public static MeshData OfBone(Entity player, int index, int level = 0)
        {
            using var mesh = new Builder(player.Axes, level);
            mesh.Add(Meshes.Solid.Capsule, player.BoneShapes[index]["radius"], player.BoneShapes[index]["height"]);
            return mesh.Finish();
        }

        private sealed class Builder : IDisposable
        {
            private readonly IntPtr mesh;

            public Builder(Axes axes, int level)
            {
                mesh = Meshes.orr_mesh_create(Meshes.ConventionOf(axes), level);
                if (mesh == IntPtr.Zero)
                    throw new ArgumentOutOfRangeException(nameof(level), $"a level is from 0 to {Levels - 1}");
            }

            public void Dispose() => Meshes.orr_mesh_destroy(mesh);

            public MeshData Finish() => new(mesh);

            public void Add(Meshes.Solid solid, params Json[] numbers) => Add(solid, Flatten(numbers), default, null);

            // A shape of a later release adds nothing.
            public void AddShape(Json shape, double[]? pose, Json shared)
            {
                foreach (Json part in shape["compound"])
                    AddShape(part["shape"], Pose(part), shared);
                for (Meshes.Solid solid = Meshes.Solid.Box; solid <= Meshes.Solid.Hull; solid++)
                {
                    Json numbers = shape[solid.ToString().ToLowerInvariant()];
                    if (numbers.Exists)
                        Add(solid, Flatten(numbers), default, pose);
                }
                Json triangles = shape["mesh"].Text is string key ? shared[key] : shape["mesh"];
                if (triangles.Exists)
                    Add(Meshes.Solid.Mesh, Flatten(triangles["points"]), triangles["triangles"], pose);
            }

            private static double[] Pose(Json part)
            {
                (Vec3 p, Quat q) = (Vec3.Of(part["position"]), Quat.Of(part["rotation"]));
                return new[] { p.X, p.Y, p.Z, q.X, q.Y, q.Z, q.W };
            }

            private static double[] Flatten(params Json[] values)
            {
                var numbers = new List<double>();
                void Gather(Json value)
                {
                    if (value.Type == JsonType.Number)
                        numbers.Add(value.Number());
                    foreach (Json item in value)
                        Gather(item);
                }
                Array.ForEach(values, Gather);
                return numbers.ToArray();
            }

            private void Add(Meshes.Solid solid, double[] numbers, Json triangles, double[]? pose)
            {
                uint[] corners = Array.ConvertAll(Flatten(triangles), corner => (uint)corner);
                Meshes.Check(Meshes.orr_mesh_add(mesh, solid, numbers, numbers.Length, corners, corners.Length, pose));
            }
        }
    }
}
