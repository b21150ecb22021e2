using System.Diagnostics;

namespace Orrery
{
    internal static class Clock
    {
        private static readonly Stopwatch Watch = Stopwatch.StartNew();

        /// <summary>Steady seconds.</summary>
        public static double Now => Watch.Elapsed.TotalSeconds;
    }
}
