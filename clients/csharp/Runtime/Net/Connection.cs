using System;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Orrery
{
    /// <summary>Joins a room and stays in it, over as many streams as that takes.</summary>
    internal sealed class Connection : IDisposable
    {
        private const int MaxKeptBytes = 1 << 20; // a welcome can be far larger than anything after it

        private readonly ClientOptions options;
        private readonly Endpoint server;
        private readonly World world;
        private readonly Core.Session session;
        private readonly Feed feed;
        private readonly Action<string, Json> heard;
        private readonly JsonDocument message = new();
        private readonly CancellationTokenSource closing = new();
        private StreamLink? link;
        private Task<string?>? newToken;
        private double heardAt, retryAt, giveUpAt;

        /// <param name="heard">Given each message that is JSON, with its type. It lasts only for the call.</param>
        public Connection(ClientOptions options, World world, Feed feed, Action<string, Json> heard)
        {
            (this.options, this.world, this.feed, this.heard, session) = (options, world, feed, heard, world.Session);
            server = new Endpoint(options.Address);
            Datagrams = new DatagramPath(session, options.Datagrams);
        }

        public ClientStatus Status { get; private set; }

        public OrreryException? Failure { get; private set; }

        public Json Welcome { get; private set; }

        public DatagramPath Datagrams { get; }

        public bool IsSecure => server.IsSecure;

        /// <summary>The entity that a spectator's view is centred on.</summary>
        public double? Followed { get; set; }

        public void Start() => Status = ClientStatus.Connecting;

        /// <summary>Takes in all that has arrived, and connects again if that is due.</summary>
        public void Receive(double now)
        {
            if (Status == ClientStatus.Closed)
                return;
            if (newToken is { IsCompleted: true })
                TakeToken(newToken);
            if (link is null && newToken is null && Status != ClientStatus.Closed && now >= retryAt)
                Open(now);
            try
            {
                if (link is not null)
                    Read(link, now);
            }
            catch (FormatException error)
            {
                End(new OrreryException("bad_message",
                    $"{server} sent something that is not of this protocol: {error.Message}"), now);
            }
            if (Status == ClientStatus.Open)
                TendDatagrams(now);
        }

        /// <summary>Sends what the core has to send.</summary>
        public unsafe void Flush(double now)
        {
            for (int size; Status == ClientStatus.Open && (size = Core.orr_session_next_message(session)) > 0;)
                link!.Send(new ReadOnlySpan<byte>((void*)Core.orr_session_output(session), size));
            Datagrams.Send(now);
        }

        public bool Send(JsonBuilder json)
        {
            if (Status == ClientStatus.Open)
                Write(json);
            return Status == ClientStatus.Open;
        }

        public void Reconnect()
        {
            if (Status == ClientStatus.Open)
                End(new OrreryException("disconnected", "the game asked for a new connection"), Clock.Now);
        }

        public void Dispose()
        {
            if (Status == ClientStatus.Closed)
                return;
            StreamLink? last = link;
            if (last is not null)
                Write(new JsonBuilder().Add("type", "bye"));
            End(new OrreryException("closed", "the client was closed"), Clock.Now);
            last?.Linger();
        }

        private void Write(JsonBuilder json) => link!.Send(Encoding.UTF8.GetBytes($"{json}\n"));

        private void Open(double now)
        {
            (link, heardAt) = (new StreamLink(server, options), now);
            double since = Core.orr_session_get(session, Core.Key.Since);
            bool predicts = options.Predict && !options.Spectate;
            Write(new JsonBuilder().Add("type", "hello").Add("protocol", 1)
                .Add("name", options.Name).Add("role", options.Spectate ? "spectator" : null)
                .Add("token", options.Token).Add("room", options.Room).Add("scenario", options.Scenario)
                .Add("resume", options.ResumeSecret).Add("since", since >= 0 ? since : null)
                .Add("deltas", true).Add("compact", true).Add("datagrams", Datagrams.IsWanted)
                .Add("cameras", false).Add("view_radius", options.ViewRadius).Add("follow", Followed)
                .Add("image", predicts).Add("exact", predicts)
                .Add("have_level", world.LevelDigest)
                .Add("have_image", Utf8.Read(Core.orr_session_level_digest(session))));
        }

        private void Read(StreamLink from, double now)
        {
            if (from.Collect() > 0)
                heardAt = now;
            while (link == from && from.TakeLine(out ReadOnlySpan<byte> line))
            {
                if (Status != ClientStatus.Open || !feed.TakeCompact(line, now))
                    Take(line.Length <= MaxKeptBytes ? message.Load(line) : Json.Parse(line), now);
            }
            if (link == from && from.Failure is not null)
                End(from.Failure, now);
            else if (link == from && Status != ClientStatus.Open && now - heardAt > options.Timeout.TotalSeconds)
                End(new OrreryException("timeout", $"{server} is silent"), now);
        }

        private void Take(Json json, double now)
        {
            string type = json["type"].Word;
            if (type == "error" && json["fatal"].IsTrue)
            {
                End(new OrreryException(json["code"].Word, json["message"].Word), now);
                return;
            }
            if (type == "welcome")
                Greet(json.Keep(), now);
            else if (Status != ClientStatus.Open)
                throw new FormatException("no welcome came");
            else if (type == "datagrams")
                Datagrams.TakeOffer(json, now);
            else
                feed.Take(type, json, now);
            heard(type, json);
        }

        private void Greet(Json welcome, double now)
        {
            feed.TakeWelcome(welcome, now, Status == ClientStatus.Open ? 0 : Math.Max(now - link!.OpenedAt, 1e-6));
            options.ResumeSecret = welcome["resume"].Text;
            (Welcome, Status) = (welcome, ClientStatus.Open);
        }

        private void TendDatagrams(double now)
        {
            Datagrams.Receive(now);
            Core.Advice advice = Core.orr_session_advice(session, now);
            bool isMidMessage = link!.HasPartLine && now - heardAt < 1; // the core takes that for silence
            if (advice == Core.Advice.Open)
                Datagrams.Open(link.Peer!);
            else if (advice == Core.Advice.Reconnect && !isMidMessage)
                End(new OrreryException("timeout", $"{server} is silent"), now);
        }

        private void End(OrreryException why, double now)
        {
            link?.Dispose();
            Datagrams.Dispose();
            (link, Failure, retryAt) = (null, why, now);
            if (Status == ClientStatus.Open)
                (Status, giveUpAt) = (ClientStatus.Reconnecting, now + options.ResumeTimeout.TotalSeconds);
            Core.Closed next =
                Core.orr_session_closed(session, now, Utf8.Of(why.Code == "disconnected" ? "" : why.Code));
            if (next == Core.Closed.Retry && now < giveUpAt)
                retryAt += Core.orr_session_get(session, Core.Key.RetryDelay);
            else if (next == Core.Closed.JoinAnew && options.Rejoin && options.ResumeSecret is not null)
                (options.ResumeSecret, options.Name) = (null, world[Welcome["entity"].Id]?.Name ?? options.Name);
            else if (next == Core.Closed.NewToken && options.RenewToken is not null)
                newToken = AskForTokenAsync(options.RenewToken);
            else
                Stop();
        }

        // As an async method, it turns what the game throws into the task's fault.
        private async Task<string?> AskForTokenAsync(Func<CancellationToken, Task<string?>> renew) =>
            await renew(closing.Token);

        private void TakeToken(Task<string?> answer)
        {
            newToken = null;
            options.Token = answer.IsCompletedSuccessfully ? answer.Result : null;
            if (answer.Exception?.InnerException is Exception fault)
                Failure = new OrreryException("unauthorized", $"no new token came: {fault.Message}", fault);
            if (string.IsNullOrEmpty(options.Token))
                Stop();
        }

        private void Stop()
        {
            Status = ClientStatus.Closed;
            closing.Cancel();
            closing.Dispose();
        }
    }
}
