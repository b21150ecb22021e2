using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using static Orrery.Checks.Support;

namespace Orrery.Checks;

internal static class Connecting
{
    public static void Resume(string address)
    {
        using OrreryClient client = Join(address);
        Entity me = client.Player!;
        var heard = new List<string>();
        client.StatusChanged += status => heard.Add($"{status}");
        client.Welcomed += resumed => heard.Add($"{resumed}");
        client.World.Spawned += entity => heard.Add($"+{entity}");
        client.World.Despawned += entity => heard.Add($"-{entity}");
        client.World.Redefined += entity => heard.Add($"~{entity}");
        client.Reconnect();
        client.Until(() => heard.Contains("Open") && client.Prediction == Prediction.On, "a resume");
        Equal((string.Join(" ", heard), client.Player), ("Reconnecting True Open", me));
        Expect(!client.Welcome["level"]["scenario"].Exists, "the level to be sent only once");
        client.Walk(1);

        using OrreryClient heir =
            new OrreryClient(new ClientOptions { Address = address, ResumeSecret = client.ResumeSecret }).Join();
        client.Until(() => client.Status == ClientStatus.Closed, "the end");
        Equal((heir.Player!.Id, client.Failure!.Code), (me.Id, "replaced"));
    }

    public static void Rooms(string address)
    {
        var options = new ClientOptions { Address = address };
        options.Room = Lobby.FindRoomAsync(options, "duel", maxPlayers: 2).Await();
        Equal(Lobby.FindRoomAsync(options, "duel").Await(), options.Room);
        Expect(Lobby.CreateRoomAsync(options).Await() != options.Room, "another room");
        using OrreryClient client = new OrreryClient(options).Join();
        Equal(client.Welcome["room"].Text, options.Room);
        options.Scenario = "absent";
        Equal(Throws<OrreryException>(() => Lobby.CreateRoomAsync(options).Await()).Code, "no_room");
    }

    public static void NoServer()
    {
        foreach (string address in new[] { "", "127.0.0.1", ":7777", "127.0.0.1:77777", "ws://127.0.0.1:7777/",
            "127.0.0.1:-1" })
            Throws<ArgumentException>(() => _ = new OrreryClient(new ClientOptions { Address = address }));
        var mute = new TcpListener(IPAddress.Loopback, 0);
        mute.Start();
        var options = new ClientOptions { Address = $"{mute.LocalEndpoint}", Timeout = TimeSpan.FromHours(1) };

        using var cancel = new CancellationTokenSource();
        using var cancelled = new OrreryClient(options);
        Task joining = cancelled.ConnectAsync(cancel.Token);
        using Socket first = mute.AcceptSocket();
        cancelled.Update();
        cancel.Cancel();
        Throws<OperationCanceledException>(joining.Await);
        Equal(cancelled.Status, ClientStatus.Closed);
        Throws<InvalidOperationException>(() => cancelled.ConnectAsync().Await());
        new StreamReader(new NetworkStream(first)).ReadToEnd(); // it ends only if the client closes its socket

        var disposed = new OrreryClient(options);
        joining = disposed.ConnectAsync();
        disposed.Dispose();
        Equal(Throws<OrreryException>(joining.Await).Code, "closed");

        options.Timeout = TimeSpan.FromSeconds(0.1);
        Equal(Refusal(options).Code, "timeout");
        mute.Stop();

        using var deaf = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        deaf.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        Equal(Refusal(new ClientOptions { Address = $"{deaf.LocalEndPoint}" }).Code, "disconnected");
    }

    public static void Handlers(string address)
    {
        var client = new OrreryClient(new ClientOptions { Address = address });
        int thread = Environment.CurrentManagedThreadId, spawned = 0;
        client.World.Spawned += _ =>
        {
            Equal(Environment.CurrentManagedThreadId, thread);
            Throws<InvalidOperationException>(client.Update);
            if (spawned++ == 0)
                throw new IOException("the game's own fault");
        };
        client.ConnectAsync().Await();
        Equal(spawned, 0);
        Throws<IOException>(client.Update);
        client.Update();
        Equal(spawned, client.World.Entities.Count);
        client.FrameDue += _ => client.Dispose();
        client.Until(() => client.Status == ClientStatus.Closed, "a frame");
        client.Update();
        client.Dispose();
    }

    public static void Tls(string address, string thumbprint)
    {
        var options = new ClientOptions { Address = $"tls://{address}", Datagrams = false };
        Equal(Refusal(options).Code, "tls");
        options.ValidateCertificate = Pin(thumbprint);
        options.Room = Lobby.CreateRoomAsync(options).Await();
        using OrreryClient client = new OrreryClient(options).Join();
        client.Walk(1);
        Equal((client.Transport, client.WhyNoDatagrams), (Transport.Tls, "they are turned off"));
    }

    public static RemoteCertificateValidationCallback Pin(string thumbprint) =>
        (_, certificate, _, _) => certificate?.GetCertHashString() == thumbprint;

    public static void Datagrams(string address)
    {
        using var client = new OrreryClient(new ClientOptions { Address = address });
        (Transport told, int welcomes) = (Transport.Tcp, 0);
        client.TransportChanged += transport => told = transport;
        client.Welcomed += _ => welcomes++;
        client.Join();
        foreach (bool blocked in new[] { false, true, false })
        {
            Console.WriteLine(blocked ? "> block" : "> unblock");
            client.Until(() => told == (blocked ? Transport.Tcp : Transport.Datagrams), $"UDP blocked: {blocked}");
            Equal(client.WhyNoDatagrams is not null, blocked);
            long snapshots = client.Snapshots;
            client.Walk(2);
            client.Until(() => client.Snapshots > snapshots + 5, "snapshots");
        }
        Equal(welcomes, 1);
        client.Reconnect();
        client.Until(() => welcomes == 2 && client.Transport == Transport.Datagrams, "datagrams after a resume");
    }

    public static void NoDatagrams(string address, string why)
    {
        using OrreryClient client = Join(address);
        client.Until(() => client.WhyNoDatagrams == why, why);
        client.Walk(1);
        Equal(client.Transport, Transport.Tcp);
    }

    private static OrreryException Refusal(ClientOptions options)
    {
        using var client = new OrreryClient(options);
        return Throws<OrreryException>(() => client.ConnectAsync().Await());
    }
}
