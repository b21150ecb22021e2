using static Orrery.Checks.Support;

namespace Orrery.Checks;

internal static class Geometry
{
    private const Axes Unity = Axes.Unity;

    /// <summary>
    /// Whatever is worked out in one set of axes and then changed is what the other set would have worked out.
    /// </summary>
    public static void Properties()
    {
        var dice = new Random(1);
        Vec3 Vector() => new(dice.NextDouble() * 2 - 1, dice.NextDouble() * 2 - 1, dice.NextDouble() * 2 - 1);
        Quat Turn(Vec3 by) => Quat.About(Unit(by), by.Length);
        for (int i = 0; i < 1000; i++)
        {
            (Vec3 v, Vec3 spin, Quat a, Quat b) = (Vector(), Vector(), Turn(Vector() * 3), Turn(Vector() * 3));
            Equal((Unity.Vector(Unity.Vector(v)), Unity.Angular(Unity.Angular(v)), Unity.Rotation(Unity.Rotation(a))),
                (v, v, a));
            Equal((Axes.Orrery.Vector(v), Axes.Orrery.Angular(v), Axes.Orrery.Rotation(a)), (v, v, a));
            Near(a * b * v, a * (b * v));
            Near(Unity.Rotation(a) * Unity.Rotation(b) * Unity.Vector(v), Unity.Vector(a * b * v));
            Near(Unity.Rotation(a) * new Vec3(0, 0, 1), Unity.Vector(a * new Vec3(0, 0, -1)));
            Near(Vec3.Cross(Unity.Angular(spin), Unity.Vector(v)), Unity.Vector(Vec3.Cross(spin, v)));
            Near(Turn(Unity.Angular(spin)) * Unity.Vector(v), Unity.Vector(Turn(spin) * v));
        }
        Near(Quat.About(new Vec3(0, 1, 0), Math.PI / 2) * new Vec3(1, 0, 0), new Vec3(0, 0, -1));
    }

    /// <summary>A player in Unity's axes, as a client in Orrery's sees it.</summary>
    public static void InPlay(string address)
    {
        using OrreryClient left = Join(address, Unity, "lefty");
        using OrreryClient right = new OrreryClient(new ClientOptions { Address = address, Spectate = true }).Join();
        (Entity me, Entity seen) = (left.Player!, right.World.Find("lefty")!);
        Vec3 aim = Unit(Vec3.Cross(me.Up, new Vec3(1, 2, 3)));
        (left.Controls.Aim, left.Controls.Forward) = (aim * 7, 0.2);
        left.Until(() => Vec3.Dot(Unit(me.Velocity), aim) > 0.99 &&
            Vec3.Dot(me.Rotation * new Vec3(0, 0, 1), aim) > 0.99, "a walk", right);
        Near(left.Eye!.Value.Forward, aim, 0.1);
        (left.Controls.Forward, left.Controls.Right) = (0, 0.2);
        left.Until(() => Vec3.Dot(Unit(me.Velocity), Vec3.Cross(me.Up, aim)) > 0.99,
            "a step to the right, by the left hand", right);
        left.Controls.Right = 0;
        left.Until(() => me.Velocity.Length == 0 && (Unity.Vector(seen.Position) - me.Position).Length < 0.002,
            "the same place", right);

        (Entity top, Entity theirs) = (left.World.Find("top")!, right.World.Find("top")!);
        Near(top.AngularVelocity, Unity.Angular(theirs.AngularVelocity), 0.01);
        Vec3 before = top.Rotation * new Vec3(1, 0, 0), tangent = Vec3.Cross(top.AngularVelocity, before);
        left.Until(() => (top.Rotation * new Vec3(1, 0, 0) - before).Length > 0.02, "a turn");
        Expect(Vec3.Dot(Unit(top.Rotation * new Vec3(1, 0, 0) - before), Unit(tangent)) > 0.9,
            "a turn the way that it spins");
        Wheel wheel = left.World.Find("car")!.GetWheel(0);
        Expect(wheel.Position.X < 0 && wheel.Position.Z > 0, "the first wheel at the front left");
    }

    /// <summary>Unity's clockwise faces in left-handed axes make the same cross product point outward.</summary>
    public static void Meshes(string address)
    {
        using OrreryClient right = Join(address), left = Join(address, Unity);
        int meshes = 0;
        foreach (Entity entity in right.World.Entities.Where(entity => entity.Kind != EntityKind.Joint))
        {
            for (int level = 0; level < MeshData.Levels; level++, meshes++)
                Mirrors(MeshData.Of(entity, level)!, MeshData.Of(left.World[entity.Id]!, level)!);
        }
        Mirrors(MeshData.OfWheel(right.World.Find("car")!), MeshData.OfWheel(left.World.Find("car")!));
        Expect(meshes >= 8 * MeshData.Levels, "every shape");
        Throws<ArgumentOutOfRangeException>(() => MeshData.Of(right.Player!, MeshData.Levels));
        MeshData part = MeshData.Of(left.World.Find("compound")!)!;
        Near(new Vec3(0, 0, Enumerable.Range(0, part.Positions.Length / 3).Min(i => At(part.Positions, i).Z)),
            new Vec3(0, 0, -3.5), 1e-5);
    }

    /// <summary>The ground drawn is the ground stood on, and near the origin however large the planet.</summary>
    public static void GroundUnderfoot(string address)
    {
        using OrreryClient client = Join(address, Unity);
        using var ground = new Ground(client.World);
        int patches = 0;
        ground.PatchAdded += _ => patches++;
        ground.PatchRemoved += _ => patches--;
        client.Until(() => !ground.Update(client.Eye!.Value.Position, 64), "the ground");
        Equal(patches, ground.Patches.Count);
        Entity me = client.Player!;
        Expect((me.Position - client.Origin).Length < 2048, "an origin nearby");
        double drop = ground.Patches.Min(patch => Drop(patch.Mesh, me.Position - patch.Position, me.Up));
        Expect(Math.Abs(drop - me.Height / 2) < 0.1, $"ground under its feet, not {drop} m below its centre");
    }

    // Along -up to the nearest triangle that faces up.
    private static double Drop(MeshData mesh, Vec3 from, Vec3 up)
    {
        foreach ((Vec3 a, Vec3 b, Vec3 c, _) in Triangles(mesh))
        {
            Vec3 normal = Vec3.Cross(b - a, c - a);
            double drop = Vec3.Dot(from - a, normal) / Vec3.Dot(up, normal);
            Vec3 hit = from - up * drop;
            bool Inside(Vec3 p, Vec3 q) => Vec3.Dot(Vec3.Cross(q - p, hit - p), Unit(normal)) >= -1e-4;
            if (Vec3.Dot(up, Unit(normal)) > 0.5 && drop > 0 && Inside(a, b) && Inside(b, c) && Inside(c, a))
                return drop;
        }
        return double.PositiveInfinity;
    }

    private static void Mirrors(MeshData right, MeshData left)
    {
        Expect(right.Indices.Length > 0 && left.Indices.Length == right.Indices.Length, "as many triangles");
        for (int i = 0; i < right.Positions.Length / 3; i++)
            Near(At(left.Positions, i), Unity.Vector(At(right.Positions, i)));
        foreach ((Vec3 a, Vec3 b, Vec3 c, Vec3 normal) in Triangles(right).Concat(Triangles(left)))
            Expect(Vec3.Dot(Vec3.Cross(b - a, c - a), normal) >= 0, "a face wound as its normal says");
    }

    private static IEnumerable<(Vec3, Vec3, Vec3, Vec3)> Triangles(MeshData mesh) =>
        Enumerable.Range(0, mesh.Indices.Length / 3).Select(i => (At(mesh.Positions, mesh.Indices[3 * i]),
            At(mesh.Positions, mesh.Indices[3 * i + 1]), At(mesh.Positions, mesh.Indices[3 * i + 2]),
                At(mesh.Normals, mesh.Indices[3 * i])));

    private static Vec3 At(float[] numbers, int i) => new(numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]);

    private static Vec3 Unit(Vec3 v) => v * (1 / v.Length);
}
