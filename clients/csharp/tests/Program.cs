using System.Reflection;

namespace Orrery.Checks;

/// <summary>Usage: Checks CLASS.METHOD [ARGUMENT]... A check fails by throwing.</summary>
internal static class Program
{
    private static void Main(string[] args)
    {
        string[] name = args[0].Split('.');
        MethodInfo check = Type.GetType($"Orrery.Checks.{name[0]}", true)!.GetMethod(name[1])!;
        check.Invoke(null, args.Skip(1).Cast<object>().ToArray());
    }
}
