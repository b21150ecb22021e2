namespace Orrery.Checks;

/// <summary>See tests/clients/README.md.</summary>
internal static class Driver
{
    public static void Run()
    {
        Json settings = Json.Parse(Environment.GetEnvironmentVariable("ORRERY_CASE")!);
        Task<string?> Renew(CancellationToken cancel)
        {
            Console.WriteLine("< token");
            return Task.FromResult(settings["next_token"].Is("") ? null : settings["next_token"].Text);
        }
        using var client = new OrreryClient(new ClientOptions
        {
            Address = settings["address"].Text!,
            Name = "ada",
            Token = settings["token"].Text,
            Rejoin = settings["rejoin"].IsTrue,
            RenewToken = settings["next_token"].Exists ? Renew : null,
        });
        try
        {
            Walk(client);
            Console.WriteLine($"< closed {client.Failure!.Code}");
        }
        catch (OrreryException error)
        {
            Console.WriteLine($"< closed {error.Code}");
        }
    }

    private static void Walk(OrreryClient client)
    {
        (Vec3? start, bool walked, Prediction told) = (null, false, Prediction.Loading);
        client.PredictionChanged += state => told = state;
        client.Welcomed += resumed =>
        {
            Console.WriteLine(resumed ? "< welcome resumed" : "< welcome new");
            (start, walked) = (null, false);
        };
        client.Events.Joined += player => Console.Write(player.Name == "ada" ? "" : $"< joined {player.Name}\n");
        client.Controls.Forward = 1;
        client.ConnectAsync().Await();
        for (; client.Status != ClientStatus.Closed; Thread.Sleep(8))
        {
            client.Update();
            if (walked || client.Snapshots == 0 || client.Player is not { IsVisible: true } player ||
                told == Prediction.Loading)
                continue;
            start ??= player.Position;
            walked = (player.Position - start.Value).Length > 1;
            string how =
                told == Prediction.On ? "predicted" : told == Prediction.OtherRevision ? "unpredicted" : "amiss";
            if (walked)
                Console.WriteLine($"< walked {how}");
        }
    }
}
