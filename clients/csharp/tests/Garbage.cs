using static Orrery.Checks.Support;

namespace Orrery.Checks;

internal static class Garbage
{
    private const int WarmUpFrames = 400, Frames = 600;

    /// <summary>
    /// It walks, presses a button that makes events and changes fields, and reads all that a game would.
    /// </summary>
    public static void SteadyFrames(string address, string transport, string thumbprint)
    {
        var wanted = Enum.Parse<Transport>(transport);
        using OrreryClient client = new OrreryClient(new ClientOptions
        {
            Address = wanted == Transport.Tls ? $"tls://{address}" : address,
            Datagrams = wanted == Transport.Datagrams,
            ValidateCertificate = Connecting.Pin(thumbprint),
            Axes = Axes.Unity,
        }).Join();
        using var ground = new Ground(client.World);
        Vec3 camera = client.Eye!.Value.Position;
        client.Until(() => !ground.Update(camera, 1000) && client.Transport == wanted, "the ground");
        (long events, long changes, double sum) = (0, 0, 0);
        client.Events.ButtonPressed += press => events += press.Button == "speak" ? 1 : 0;
        client.Events.Game += e => sum += e.Text.Length + e.Name.Length;
        client.World.FieldChanged += (_, _) => changes++;
        bool hasRules = client.World.RuleFields.Count > 0;

        void Run(int frames)
        {
            for (int frame = 0; frame < frames; frame++, Thread.Sleep(4))
            {
                client.Controls.Right = Math.Sin(frame / 20.0);
                client.Controls.Turn(0.001, 0);
                client.Controls.SetButton("speak", frame % 50 < 10);
                client.Update();
                ground.Update(camera);
                foreach (Entity entity in client.World)
                    sum += entity.Position.X + entity.Rotation.W + entity.Height +
                        (entity.WheelCount > 0 ? entity.GetWheel(0).Load : 0);
                sum += client.Eye!.Value.Forward.X + (hasRules ? client.Player!.Fields.GetInt("hand") : 0);
            }
        }

        Run(WarmUpFrames);
        (events, changes, long snapshots) = (0, 0, client.Snapshots);
        (long own, long all) = (GC.GetAllocatedBytesForCurrentThread(), GC.GetTotalAllocatedBytes(true));
        Run(Frames);
        (own, all) = (GC.GetAllocatedBytesForCurrentThread() - own, GC.GetTotalAllocatedBytes(true) - all);
        snapshots = client.Snapshots - snapshots;
        Console.WriteLine($"{own} bytes on this thread, {all} on all; {Frames} frames, {snapshots} snapshots");
        Expect(snapshots > 20 && events > 5 && (changes > 5 || !hasRules) && client.Transport == wanted,
            "play meanwhile");
        Equal((own, all), (0, 0));
    }
}
