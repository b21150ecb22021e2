using static Orrery.Checks.Support;

namespace Orrery.Checks;

/// <summary>
/// The page's trials of prediction, over a slow link. The controls change often, since a steady key is predicted too
/// easily.
/// </summary>
internal static class Trials
{
    private const int WarmUpFrames = 60;
    private const int Snapshots = 200; // with frames in time
    private const int Evidence = 40; // of those, that show the trial's subject

    public static void Walking(string address) => ExpectNone(Run(address, Walk, me => me.Velocity.Length > 3));

    public static void Driving(string address) => ExpectNone(Run(address, (controls, n) =>
    {
        controls.Interact = n is > 10 and < 40;
        if (n >= 40)
            (controls.Right, controls.Forward, controls.Handbrake) = (Wave(n, 130) / 2, 0.8, n % 200 > 185);
    }, me => me.Mode == PlayerMode.Driving && me.Velocity.Length > 3));

    public static void ChangingPlanets(string address)
    {
        var planets = new HashSet<bool>();
        static void Leap(Controls controls, int n) =>
            (controls.Right, controls.Jump) = (Wave(n, 20) / 10, n % 100 is 20 or 40);
        ExpectNone(Run(address, Leap, me =>
        {
            if (me.IsGrounded)
                planets.Add(me.Position.Y > 7.75);
            return planets.Count == 2 && me.Position.Y is > 7 and < 8.5;
        }));
    }

    /// <summary>The control: a referee's pushes can't be predicted, and must be counted.</summary>
    public static void Pushed(string address, string direct, string token)
    {
        using var referee = new Referee(direct, token);
        int seen = 0;
        Expect(Run(address, Walk, me =>
        {
            if (seen++ % 10 == 0)
                Task.Run(() => referee.Command($"'command':'impulse','entity':{me.Id},'impulse':[200,0,0]"));
            return true;
        }) > 0, "corrections");
    }

    private static void Walk(Controls controls, int n)
    {
        (controls.Right, controls.Forward, controls.Jump) = (Wave(n, 70), 1, n % 80 < 5);
        controls.Turn(Wave(n, 110) / 50, Wave(n, 50) / 100);
    }

    private static double Wave(int n, int period) => Math.Sin(2 * Math.PI * n / period);

    private static void ExpectNone(long corrected) => Equal(corrected, 0);

    // A snapshot counts only if the server had every frame in time since the one before last.
    private static long Run(string address, Action<Controls, int> frame, Func<Entity, bool> shows)
    {
        using OrreryClient client = Join(address);
        client.Until(() => client.WhyNoDatagrams is null or "the server has offered none", "datagrams, if offered");
        int frames = 0;
        client.FrameDue += _ => frame(client.Controls, frames++);
        client.Until(() => frames > WarmUpFrames, "a start");
        (long inTime, long apart, long corrected, long evidence) = (0, 0, 0, 0);
        (long older, long old) = (-1, -1);
        while (evidence < Evidence || inTime < Snapshots)
        {
            (long snapshots, long corrections) = (client.Snapshots, client.Corrections);
            client.Until(() => client.Snapshots > snapshots, "a snapshot");
            Expect(client.Prediction == Prediction.On && frames < 60 * 180,
                "prediction, and evidence within three minutes");
            long mishaps = client.LateFrames + client.RepeatedTicks;
            if (mishaps == older)
            {
                (inTime, corrected) =
                    (inTime + client.Snapshots - snapshots, corrected + client.Corrections - corrections);
                evidence += shows(client.Player!) ? 1 : 0;
            }
            else
            {
                apart += client.Snapshots - snapshots;
            }
            (older, old) = (old, mishaps);
        }
        Console.Write($"{corrected} of {inTime} snapshots corrected, and {apart} more followed a late frame; ");
        Console.WriteLine($"{client.Transport}, {client.RoundTrip * 1000:F0} ms");
        return corrected;
    }
}
