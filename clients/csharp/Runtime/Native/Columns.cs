using System.Linq;

namespace Orrery
{
    /// <summary>Where each field is in a row of the core's picture.</summary>
    internal static class Columns
    {
        public static readonly int Count = Core.orr_core_columns();
        public static readonly int Id = Find("id"), Mode = Find("mode"), Predicted = Find("predicted");
        public static readonly int Position = Find("position"), Rotation = Find("rotation"), Up = Find("up");
        public static readonly int Velocity = Find("velocity"), AngularVelocity = Find("angular_velocity");
        public static readonly int Height = Find("height"), Grounded = Find("grounded"), Carrier = Find("carrier");
        public static readonly int Car = Find("car"), Seat = Find("seat"), Driver = Find("driver");
        public static readonly Wheel[] Wheels = Items("wheels", "hub").Select(item => new Wheel(item)).ToArray();

        public static readonly (int Position, int Rotation)[] Bones =
            Items("bones", "position").Select(item => (Find(item + "position"), Find(item + "rotation"))).ToArray();

        private static int Find(string name) => Core.orr_core_column(Utf8.Of(name));

        private static string[] Items(string list, string member) =>
            Enumerable.Range(0, Count).Select(i => $"{list}.{i}.")
                .TakeWhile(item => Find(item + member) >= 0).ToArray();

        public readonly struct Wheel
        {
            public readonly int Hub, Steer, Spin, Contact, Load;

            public Wheel(string item) => (Hub, Steer, Spin, Contact, Load) =
                (Find(item + "hub"), Find(item + "steer"), Find(item + "spin"), Find(item + "contact"),
                    Find(item + "load"));
        }
    }
}
