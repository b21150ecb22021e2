using System;

namespace Orrery
{
    /// <summary>In doubles, since a float resolves only half a metre at Earth's radius.</summary>
    public readonly struct Vec3 : IEquatable<Vec3>
    {
        public Vec3(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        public double X { get; }
        public double Y { get; }
        public double Z { get; }

        public double Length => Math.Sqrt(Dot(this, this));

        public static Vec3 operator +(Vec3 a, Vec3 b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vec3 operator -(Vec3 a, Vec3 b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Vec3 operator *(Vec3 a, double scale) => new(a.X * scale, a.Y * scale, a.Z * scale);
        public static bool operator ==(Vec3 a, Vec3 b) => a.Equals(b);
        public static bool operator !=(Vec3 a, Vec3 b) => !a.Equals(b);

        public static double Dot(Vec3 a, Vec3 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;

        public static Vec3 Cross(Vec3 a, Vec3 b) =>
            new(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);

        public bool Equals(Vec3 other) => X == other.X && Y == other.Y && Z == other.Z;
        public override bool Equals(object? obj) => obj is Vec3 other && Equals(other);
        public override int GetHashCode() => HashCode.Combine(X, Y, Z);
        public override string ToString() => FormattableString.Invariant($"({X:F3}, {Y:F3}, {Z:F3})");

        internal static Vec3 At(Span<double> row, int at) => new(row[at], row[at + 1], row[at + 2]);

        internal static Vec3 Of(Json list) => new(list[0].Number(), list[1].Number(), list[2].Number());
    }

    /// <summary>A rotation, as a unit quaternion.</summary>
    public readonly struct Quat
    {
        public Quat(double x, double y, double z, double w) => (X, Y, Z, W) = (x, y, z, w);

        public double X { get; }
        public double Y { get; }
        public double Z { get; }
        public double W { get; }

        /// <summary>Turns by <paramref name="b"/>, and then by <paramref name="a"/>.</summary>
        public static Quat operator *(Quat a, Quat b)
        {
            Vec3 v = b.Vector * a.W + a.Vector * b.W + Vec3.Cross(a.Vector, b.Vector);
            return new Quat(v.X, v.Y, v.Z, a.W * b.W - Vec3.Dot(a.Vector, b.Vector));
        }

        public static Vec3 operator *(Quat q, Vec3 v) =>
            v + Vec3.Cross(q.Vector, Vec3.Cross(q.Vector, v) + v * q.W) * 2;

        /// <summary>By radians about an axis of length 1.</summary>
        public static Quat About(Vec3 axis, double angle)
        {
            Vec3 v = axis * Math.Sin(angle / 2);
            return new Quat(v.X, v.Y, v.Z, Math.Cos(angle / 2));
        }

        public override string ToString() => FormattableString.Invariant($"({X:F4}, {Y:F4}, {Z:F4}, {W:F4})");

        internal static Quat At(Span<double> row, int at) =>
            new(row[at], row[at + 1], row[at + 2], row[at + 3]);

        internal static Quat Of(Json list) =>
            new(list[0].Number(), list[1].Number(), list[2].Number(), list[3].Number(1));

        private Vec3 Vector => new(X, Y, Z);
    }

    public enum Axes
    {
        /// <summary>Right-handed: +Y is up and -Z forward. Front faces are counter-clockwise.</summary>
        Orrery,
        /// <summary>Left-handed: +Y is up and +Z forward. Front faces are clockwise.</summary>
        Unity,
    }

    /// <summary>Changes between Orrery's axes and these. Each is its own inverse.</summary>
    public static class AxesExtensions
    {
        /// <summary>A position, direction, velocity or force.</summary>
        public static Vec3 Vector(this Axes axes, Vec3 v) => axes == Axes.Unity ? new Vec3(v.X, v.Y, -v.Z) : v;

        /// <summary>An angular velocity or a torque, which a mirror also reverses.</summary>
        public static Vec3 Angular(this Axes axes, Vec3 v) => axes == Axes.Unity ? new Vec3(-v.X, -v.Y, v.Z) : v;

        public static Quat Rotation(this Axes axes, Quat q) => axes == Axes.Unity ? new Quat(-q.X, -q.Y, q.Z, q.W) : q;
    }

    /// <summary>Where the camera is, and how it is turned.</summary>
    public readonly struct Eye
    {
        internal Eye(Vec3 position, Vec3 forward, Vec3 up) => (Position, Forward, Up) = (position, forward, up);

        public Vec3 Position { get; }
        public Vec3 Forward { get; }
        public Vec3 Up { get; }
    }
}
