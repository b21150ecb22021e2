#if UNITY_2021_3_OR_NEWER
using UnityEngine;
using UnityEngine.Rendering;

namespace Orrery
{
    /// <summary>
    /// For a client whose <see cref="ClientOptions.Axes"/> is <see cref="Axes.Unity"/>: these change only types.
    /// </summary>
    public static class UnityConversions
    {
        public static Vector3 ToUnity(this Vec3 v) => new((float)v.X, (float)v.Y, (float)v.Z);

        public static Quaternion ToUnity(this Quat q) => new((float)q.X, (float)q.Y, (float)q.Z, (float)q.W);

        public static Vec3 ToOrrery(this Vector3 v) => new(v.x, v.y, v.z);

        /// <summary>
        /// The second set of UVs is its <see cref="MeshData.Relief"/>. Destroy it when it is no longer drawn.
        /// </summary>
        public static Mesh ToUnity(this MeshData data) => new()
        {
            indexFormat = IndexFormat.UInt32,
            vertices = Triples(data.Positions),
            normals = Triples(data.Normals),
            uv = Pairs(data.Uvs),
            uv2 = Pairs(data.Relief),
            triangles = data.Indices,
        };

        private static Vector3[] Triples(float[] numbers)
        {
            var vectors = new Vector3[numbers.Length / 3];
            for (int i = 0; i < vectors.Length; i++)
                vectors[i] = new Vector3(numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]);
            return vectors;
        }

        private static Vector2[] Pairs(float[] numbers)
        {
            var vectors = new Vector2[numbers.Length / 2];
            for (int i = 0; i < vectors.Length; i++)
                vectors[i] = new Vector2(numbers[2 * i], numbers[2 * i + 1]);
            return vectors;
        }
    }
}
#endif
