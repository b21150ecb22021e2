using System.Diagnostics;
using System.Net.Sockets;

namespace Orrery.Checks;

internal static class Support
{
    private const int TimeoutSeconds = 60; // only a failing check waits this long

    public static void Expect(bool holds, string what)
    {
        if (!holds)
            throw new InvalidOperationException($"expected {what}");
    }

    public static void Equal<T>(T found, T wanted) => Expect(Equals(found, wanted), $"{wanted}, not {found}");

    public static void Near(Vec3 found, Vec3 wanted, double within = 1e-9) =>
        Expect((found - wanted).Length <= within, $"{wanted}, not {found}");

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            return error;
        }
        throw new InvalidOperationException($"expected {typeof(T).Name}");
    }

    public static void Await(this Task task) => task.GetAwaiter().GetResult();

    public static T Await<T>(this Task<T> task) => task.GetAwaiter().GetResult();

    /// <summary>Connects, and plays until the player stands on the ground and prediction has settled.</summary>
    public static OrreryClient Join(this OrreryClient client)
    {
        client.ConnectAsync().Await();
        client.Until(() => client.Prediction != Prediction.Loading && client.Player is null or { IsGrounded: true },
            "it to stand");
        return client;
    }

    public static OrreryClient Join(string address, Axes axes = Axes.Orrery, string name = "ada") =>
        new OrreryClient(new ClientOptions { Address = address, Name = name, Axes = axes }).Join();

    public static void Until(this OrreryClient client, Func<bool> condition, string what, OrreryClient? other = null)
    {
        long start = Stopwatch.GetTimestamp();
        for (client.Update(); !condition(); client.Update())
        {
            if (client.Status == ClientStatus.Closed ||
                Stopwatch.GetTimestamp() - start > TimeoutSeconds * Stopwatch.Frequency)
                throw new InvalidOperationException(
                    $"waited in vain for {what}: {client.Status}, {client.Prediction}, {client.Failure}");
            other?.Update();
            Thread.Sleep(4);
        }
    }

    public static void Walk(this OrreryClient client, double metres)
    {
        Vec3 start = client.Player!.Position;
        client.Controls.Forward = 1;
        client.Until(() => (client.Player.Position - start).Length > metres, "a walk");
        client.Controls.Forward = 0;
    }

    public static void Tap(this OrreryClient client, string button)
    {
        client.Controls.SetButton(button, true);
        client.Controls.SetButton(button, false);
    }
}

internal sealed class Referee : IDisposable
{
    private readonly TcpClient socket;
    private readonly StreamReader reader;
    private readonly StreamWriter writer;

    public Referee(string address, string token)
    {
        socket = new TcpClient("127.0.0.1", new Uri($"tcp://{address}").Port) { ReceiveTimeout = 60_000 };
        (reader, writer) =
            (new StreamReader(socket.GetStream()), new StreamWriter(socket.GetStream()) { AutoFlush = true });
        writer.WriteLine($$"""{"type":"hello","protocol":1,"token":"{{token}}","snapshots":false}""");
        Next("welcome");
    }

    /// <summary>Its members, with ' for ".</summary>
    public void Command(string members)
    {
        writer.WriteLine($$"""{"type":"command","id":1,{{members.Replace('\'', '"').Replace('\n', ' ')}}}""");
        Json result = Next("result");
        Support.Expect(result["ok"].IsTrue, $"a good result, not {result}");
    }

    public Json Next(string type)
    {
        Json message;
        while (!(message = Json.Parse(reader.ReadLine()!))["type"].Is(type))
            Support.Expect(!message["type"].Is("error"), $"no {message}");
        return message;
    }

    public void Dispose() => socket.Dispose();
}
