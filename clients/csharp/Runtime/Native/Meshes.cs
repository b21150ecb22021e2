using System;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Orrery
{
    /// <summary>orrery_mesh.h</summary>
    internal static unsafe class Meshes
    {
        private const string Library = Core.Library;

        public enum Convention { OpenGl, Godot, Unity }

        public enum Solid { Box, Sphere, Capsule, Hull, Mesh, Cylinder, Wheel }

        public static Convention ConventionOf(Axes axes) => axes == Axes.Unity ? Convention.Unity : Convention.OpenGl;

        public static void Check(IntPtr refusal)
        {
            if (refusal != IntPtr.Zero)
                throw new OrreryException("bad_message", $"it cannot be meshed: {Utf8.Read(refusal)}");
        }

        [DllImport(Library)] public static extern IntPtr orr_mesh_create(Convention convention, int level);
        [DllImport(Library)] public static extern void orr_mesh_destroy(IntPtr mesh);
        [DllImport(Library)]
        public static extern IntPtr orr_mesh_add(IntPtr mesh, Solid solid, double[] numbers, int count, uint[] corners,
            int cornerCount, double[]? pose);
        [DllImport(Library)] public static extern int orr_mesh_vertex_count(IntPtr mesh);
        [DllImport(Library)] public static extern float* orr_mesh_positions(IntPtr mesh);
        [DllImport(Library)] public static extern float* orr_mesh_normals(IntPtr mesh);
        [DllImport(Library)] public static extern float* orr_mesh_uvs(IntPtr mesh);
        [DllImport(Library)] public static extern float* orr_mesh_relief(IntPtr mesh);
        [DllImport(Library)] public static extern int orr_mesh_index_count(IntPtr mesh);
        [DllImport(Library)] public static extern int* orr_mesh_indices(IntPtr mesh);
        [DllImport(Library)] public static extern double orr_mesh_distance(IntPtr mesh);

        [DllImport(Library)] public static extern Ground orr_ground_create(Convention convention, uint seed);
        [DllImport(Library)] public static extern void orr_ground_destroy(IntPtr ground);
        [DllImport(Library)]
        public static extern IntPtr orr_ground_add_planet(Ground ground, double[] numbers, int count, byte[] samples,
            int size);
        [DllImport(Library)]
        public static extern int orr_ground_update(Ground ground, double x, double y, double z, int budget);
        [DllImport(Library)] public static extern uint orr_ground_patch(Ground ground, int change);
        [DllImport(Library)] public static extern int orr_ground_planet(Ground ground, int change);
        [DllImport(Library)] public static extern IntPtr orr_ground_mesh(Ground ground, int change);
        [DllImport(Library)] public static extern double* orr_ground_position(Ground ground, int change);

        [DllImport(Library)] public static extern byte orr_origin_follow(double[] origin, double x, double y, double z);

        public sealed class Ground : SafeHandleZeroOrMinusOneIsInvalid
        {
            public Ground() : base(true) { }

            protected override bool ReleaseHandle()
            {
                orr_ground_destroy(handle);
                return true;
            }
        }
    }
}
