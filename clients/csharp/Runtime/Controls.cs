using System;

namespace Orrery
{
    /// <summary>
    /// What the player is doing. Each holds until it is set again, and a tap between two frames is not lost.
    /// </summary>
    public sealed class Controls
    {
        private readonly World world;
        private readonly double[] values = new double[(int)Core.Control.Count];
        private readonly bool[] tapped = new bool[(int)Core.Control.Count];
        private double turnRight, turnUp;

        internal Controls(World world) => this.world = world;

        /// <summary>-1 to 1, relative to the camera. It steers a car.</summary>
        public double Right { get => Get(Core.Control.Right); set => Set(Core.Control.Right, value); }

        /// <summary>-1 to 1. It is a car's throttle.</summary>
        public double Forward { get => Get(Core.Control.Forward); set => Set(Core.Control.Forward, value); }

        /// <summary>0 to 1.</summary>
        public double Brake { get => Get(Core.Control.Brake); set => Set(Core.Control.Brake, value); }

        public bool Jump { get => Get(Core.Control.Jump) != 0; set => Hold(Core.Control.Jump, value); }

        /// <summary>A press gets into or out of a car.</summary>
        public bool Interact { get => Get(Core.Control.Interact) != 0; set => Hold(Core.Control.Interact, value); }

        public bool Handbrake { get => Get(Core.Control.Handbrake) != 0; set => Hold(Core.Control.Handbrake, value); }

        /// <summary>Unless zero, a direction in the world to look along, in place of turning.</summary>
        public Vec3 Aim
        {
            get => world.Axes.Vector(Vec3.At(values, (int)Core.Control.Aim));
            set
            {
                Vec3 aim = world.Axes.Vector(value.Length > 0 ? value * (1 / value.Length) : value);
                Set(Core.Control.Aim, aim.X);
                Set(Core.Control.Aim + 1, aim.Y);
                Set(Core.Control.Aim + 2, aim.Z);
            }
        }

        /// <summary>Turns the view by radians.</summary>
        public void Turn(double right, double up) =>
            (turnRight, turnUp) = (turnRight + Finite(right), turnUp + Finite(up));

        /// <summary>One of the scenario's <c>buttons</c>. Before the first welcome it does nothing.</summary>
        public void SetButton(string name, bool held)
        {
            if (world.Scenario.Exists)
                Hold(Find("buttons", name, Core.Control.FirstButton, Core.Control.FirstAxis), held);
        }

        /// <summary>
        /// One of the scenario's <c>axes</c>, from -1 to 1. Before the first welcome it does nothing.
        /// </summary>
        public void SetAxis(string name, double value)
        {
            if (world.Scenario.Exists)
                Set(Find("axes", name, Core.Control.FirstAxis, Core.Control.Count), value);
        }

        internal void HandOver()
        {
            for (int i = 0; i < values.Length; i++)
            {
                if (tapped[i])
                {
                    // The core has not heard of a release since the last press.
                    Core.orr_session_control(world.Session, i, 0);
                    Core.orr_session_control(world.Session, i, 1);
                }
                Core.orr_session_control(world.Session, i, values[i]);
                tapped[i] = false;
            }
            Core.orr_session_turn(world.Session, turnRight, turnUp);
            turnRight = turnUp = 0;
        }

        private static double Finite(double value) =>
            double.IsFinite(value) ? value : throw new ArgumentOutOfRangeException(nameof(value), "it is not finite");

        private double Get(Core.Control control) => values[(int)control];

        private void Set(Core.Control control, double value) => values[(int)control] = Finite(value);

        private void Hold(Core.Control control, bool held)
        {
            tapped[(int)control] |= held && Get(control) == 0;
            Set(control, held ? 1 : 0);
        }

        private Core.Control Find(string list, string name, Core.Control first, Core.Control end)
        {
            foreach (Json item in world.Scenario[list])
            {
                if (item.Is(name) && first < end)
                    return first;
                first++;
            }
            throw new ArgumentException($"\"{name}\" is not among the scenario's {list}: {world.Scenario[list]}",
                nameof(name));
        }
    }
}
