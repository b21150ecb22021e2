using System;
using System.Threading;
using Orrery;

string address = args.Length > 0 ? args[0] : "127.0.0.1:7777";
using var client = new OrreryClient(new ClientOptions { Address = address, Name = "ada" });
client.Events.Joined += player => Console.WriteLine($"{player.Name} joined");
await client.ConnectAsync();

client.Controls.Forward = 1;
while (client.Snapshots < 40 && client.Status != ClientStatus.Closed)
{
    client.Update();
    Thread.Sleep(16);
}
Console.WriteLine($"walked to {client.Player?.Position} on {client.Transport}, with prediction {client.Prediction}");
