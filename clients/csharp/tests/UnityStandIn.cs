// What the conversions and the sample use of Unity, declared so that they can be compiled without it. This checks their
// use of Orrery, and nothing about Unity.
#pragma warning disable CA1051, CA1822, CA1716, CA1720, IDE0060, CS8618
namespace UnityEngine.Rendering
{
    public enum IndexFormat { UInt32 }
}

namespace UnityEngine
{
    public record struct Vector2(float x, float y);
    public record struct Vector3(float x, float y, float z);
    public record struct Color { public static Color gray => default; }
    public enum KeyCode { Space, E }

    public record struct Quaternion(float x, float y, float z, float w)
    {
        public static Quaternion identity => default;
        public static Quaternion LookRotation(Vector3 forward, Vector3 upwards) => default;
    }

    [System.AttributeUsage(System.AttributeTargets.Field)]
    public sealed class SerializeFieldAttribute : System.Attribute;
    public class Object { public static void Destroy(Object obj) { } }
    public class Transform { public void SetPositionAndRotation(Vector3 position, Quaternion rotation) { } }
    public class MonoBehaviour : Object { public Transform transform; }
    public class MeshFilter { public Mesh sharedMesh; }
    public class MeshRenderer { public Material sharedMaterial; }
    public class Material(Material source) : Object { public Color color = source.color; }
    public static class Debug { public static void Log(object message) { } }

    public static class ColorUtility
    {
        public static bool TryParseHtmlString(string text, out Color color) => (color = default) == default;
    }

    public class Mesh : Object
    {
        public Rendering.IndexFormat indexFormat;
        public Vector3[] vertices, normals;
        public Vector2[] uv, uv2;
        public int[] triangles;
    }

    public class GameObject(string name) : Object
    {
        public string name = name;
        public Transform transform;
        public void SetActive(bool value) { }
        public T AddComponent<T>() where T : new() => new();
        public T GetComponent<T>() where T : new() => new();
    }

    public static class Input
    {
        public static float GetAxisRaw(string name) => 0;
        public static bool GetKey(KeyCode key) => false;
    }
}
