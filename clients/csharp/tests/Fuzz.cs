using System.Globalization;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Text.Json;
using System.Text.RegularExpressions;
using static Orrery.Checks.Support;

namespace Orrery.Checks;

/// <summary>Seeded mutations of what real servers sent.</summary>
internal static partial class Fuzz
{
    private static readonly string[] Values =
    [
        "null",
        "true",
        "0",
        "-0",
        "-1",
        "0.5",
        "1E+2",
        "4294967296",
        "1e308",
        "-1e999",
        "2147483647",
        "\"\"",
        "[]",
        "{}",
        "[[1]]",
        "01",
        "\"\\u00e9\\n\\ud83d\\ude00\\/\"",
        "\"é\"",
        "\"\\u12\"",
        "\"player\"",
        "\"spawn\"",
        "\"welcome\"",
        "\"datagrams\"",
        new('[', 65),
    ];

    /// <summary>It must take what .NET's own parser takes, and read the same values.</summary>
    public static void Parser(string transcript, string runs)
    {
        string[] lines = [.. File.ReadAllLines(transcript).Where(line => line.Length < 9000), .. Values];
        (var dice, int valid) = (new Random(1), 0);
        int count = int.Parse(runs, CultureInfo.InvariantCulture);
        for (int run = 0; run < count; run++)
        {
            string text = Mutate(lines[dice.Next(lines.Length)], dice, 0.5);
            using JsonDocument? wanted = Attempt<JsonDocument, JsonException>(() => JsonDocument.Parse(text));
            object? found = Attempt<object, FormatException>(() => Json.Parse(text));
            Expect(found is null == wanted is null, $"the same verdict on {text}");
            if (found is Json value)
                Compare(value, wanted!.RootElement);
            valid += found is null ? 0 : 1;
        }
        Console.WriteLine($"{count} texts, of which {valid} were JSON");
        Expect(valid > count / 10 && valid < count * 9 / 10, "both verdicts");
    }

    /// <summary>Whatever a server sends, the client plays on or closes, and throws nothing of its own.</summary>
    public static void Messages(string transcript, string runs)
    {
        (string[] lines, var dice, var ends) =
            (File.ReadAllLines(transcript), new Random(1), new SortedDictionary<string, int>());
        using var server = new TcpListener(IPAddress.Loopback, 0);
        server.Start();
        for (int run = int.Parse(runs, CultureInfo.InvariantCulture); run > 0; run--)
        {
            string[] sent = [.. lines];
            for (int changes = dice.Next(1, 4); changes > 0; changes--)
            {
                int at = dice.Next(2) * dice.Next(lines.Length);
                sent[at] = dice.Next(8) == 0 ? lines[dice.Next(lines.Length)] : Mutate(sent[at], dice, 0.05);
            }
            string end = Serve(server, sent);
            ends[end] = ends.GetValueOrDefault(end) + 1;
        }
        Console.WriteLine(string.Join(", ", ends.Select(end => $"{end.Value} ended with {end.Key}")));
        Expect(ends.ContainsKey("bad_message") && ends.ContainsKey("disconnected"),
            "some refused, and some played to the end");
    }

    private static string Serve(TcpListener server, string[] lines)
    {
        var options = new ClientOptions { Address = $"{server.LocalEndpoint}", ResumeTimeout = default };
        options.Datagrams = false; // a mutated offer must not be dialled
        using var client = new OrreryClient(options);
        using var ground = new Ground(client.World);
        client.Events.Game += _ => { };
        client.Events.ButtonPressed += _ => { };
        client.Events.Any += _ => { };
        client.World.FieldChanged += (_, _) => { };
        client.World.Spawned += entity => Attempt<MeshData?, OrreryException>(() => MeshData.Of(entity, 3));
        Task joining = client.ConnectAsync();
        using Socket socket = server.AcceptSocket();
        socket.Send(Encoding.UTF8.GetBytes(string.Join("\n", lines) + "\n"), SocketFlags.None, out _);
        socket.Shutdown(SocketShutdown.Send);
        Attempt<object, OrreryException>(() => Task.Run(async () => { await joining; return client; }).Await());
        client.Until(() => client.Status == ClientStatus.Closed, "the end");
        Attempt<object, OrreryException>(() => ground.Update(default));
        return client.Failure!.Code;
    }

    private static T? Attempt<T, TError>(Func<T> action) where T : class? where TError : Exception
    {
        try
        {
            return action();
        }
        catch (TError)
        {
            return null;
        }
    }

    // Either a few characters change, or a value gives way to another.
    private static string Mutate(string text, Random dice, double shareOfCharacters)
    {
        MatchCollection tokens = Token().Matches(text);
        if (dice.NextDouble() > shareOfCharacters && tokens.Count > 0)
        {
            Match token = tokens[dice.Next(tokens.Count)];
            string other = dice.Next(3) == 0 ? tokens[dice.Next(tokens.Count)].Value : Values[dice.Next(Values.Length)];
            return text.Remove(token.Index, token.Length).Insert(token.Index, other);
        }
        const string Characters = "{}[],:\"\\ \t\r\0-+.0123456789eEuAftné";
        int at = dice.Next(text.Length + 1);
        string added = new(Characters[dice.Next(Characters.Length)], dice.Next(3));
        return text.Remove(at, Math.Min(dice.Next(3), text.Length - at)).Insert(at, added);
    }

    private static void Compare(Json found, JsonElement wanted)
    {
        Equal(found.ToString(), wanted.GetRawText());
        if (wanted.ValueKind == JsonValueKind.Number)
            Equal(found.Number(double.NaN), wanted.GetDouble());
        // .NET refuses to decode half a surrogate pair.
        if (wanted.ValueKind == JsonValueKind.String && Attempt<string?,
            InvalidOperationException>(wanted.GetString) is string text)
            Expect(found.Text == text && found.Is(text) && Json.Parse(Json.Quote(text)).Text == text,
                $"the text {text}");
        JsonElement[] children = wanted.ValueKind == JsonValueKind.Array ? [.. wanted.EnumerateArray()]
            : wanted.ValueKind == JsonValueKind.Object ? [.. wanted.EnumerateObject().Select(member =>
                member.Value)] : [];
        int count = 0;
        foreach (Json child in found)
        {
            Expect(child.Key is null ? found[count].Type == child.Type : found[child.Key].Exists,
                "each child to be found");
            Compare(child, children[count++]);
        }
        Equal((count, found.Count), (children.Length, children.Length));
    }

    [GeneratedRegex("""(?<=[:,\[])("[^"]*"(?!:)|[-\d.]+|true|false|null|\[[-\d.,]*\])""")]
    private static partial Regex Token();
}
