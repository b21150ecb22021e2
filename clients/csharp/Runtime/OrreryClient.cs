using System;
using System.Threading;
using System.Threading.Tasks;

namespace Orrery
{
    /// <summary>
    /// A player or spectator. Listen to its events, await <see cref="ConnectAsync"/>, and call <see cref="Update"/>
    /// each frame. Every event is raised inside Update, and one thread at a time may use the client and what it gives.
    /// </summary>
    public sealed partial class OrreryClient : IDisposable
    {
        private const int JoiningPollMs = 2;

        private readonly object gate = new(); // ConnectAsync may go on in another thread than the game's
        private readonly Notices notices = new();
        private readonly Core.Session session = Core.orr_session_create();
        private readonly double[] origin = new double[3];
        private readonly Feed feed;
        private readonly Connection connection;
        private (ClientStatus Status, Prediction Prediction, Transport Transport) reported;
        private bool isJoining, isUpdating, isDisposed;

        /// <exception cref="ArgumentException">The address is malformed.</exception>
        /// <exception cref="DllNotFoundException">The package has no native core for this platform.</exception>
        public OrreryClient(ClientOptions options)
        {
            World = new World(session, options.Axes, notices);
            (Events, Controls, feed) = (new Events(World), new Controls(World), new Feed(World));
            connection = new Connection(options.Copy(), World, feed, Hear);
            _ = Core.orr_session_set(session, Core.Key.Predict, options.Predict ? 1 : 0);
            reported = (Status, Prediction, Transport);
        }

        /// <summary>Joins the room. If this fails or is cancelled, the client is closed.</summary>
        /// <exception cref="OrreryException">The server refused, or could not be reached.</exception>
        public async Task ConnectAsync(CancellationToken cancel = default)
        {
            if (Status != ClientStatus.New)
                throw new InvalidOperationException("a client connects only once, and then resumes by itself");
            isJoining = true;
            connection.Start();
            try
            {
                cancel.ThrowIfCancellationRequested();
                while (IsStillJoining())
                    await Task.Delay(JoiningPollMs, cancel);
            }
            catch (OperationCanceledException)
            {
                lock (gate)
                    connection.Dispose();
                throw;
            }
            finally
            {
                lock (gate)
                    isJoining = false;
            }
            if (!Welcome.Exists)
                throw Failure!;
        }

        /// <summary>
        /// Takes in what has arrived, sends the frames that are due, moves every entity to where it should be drawn,
        /// and raises events. It never waits for the network, and does nothing until ConnectAsync has ended.
        /// </summary>
        public void Update()
        {
            lock (gate)
            {
                if (isUpdating)
                    throw new InvalidOperationException("Update was called from one of its own events");
                if (isJoining || isDisposed || Status == ClientStatus.New)
                    return;
                try
                {
                    isUpdating = true;
                    Advance(Clock.Now);
                }
                finally
                {
                    isUpdating = false;
                    if (isDisposed)
                        session.Dispose();
                }
            }
        }

        /// <summary>Writes to the referees. False unless the client is open.</summary>
        public bool SendMessage(Json data) =>
            connection.Send(new JsonBuilder().Add("type", "message").Add("data", data));

        /// <summary>Changes the player's name. False unless the client is open.</summary>
        public bool Rename(string name) => connection.Send(new JsonBuilder().Add("type", "rename").Add("name", name));

        /// <summary>
        /// For a spectator: centres its view on an entity, or on none. A player followed gives the <see cref="Eye"/>.
        /// </summary>
        public void Follow(Entity? entity)
        {
            connection.Followed = entity?.Id ?? 0;
            _ = Core.orr_session_set(session, Core.Key.Follow, entity?.Id ?? 0);
            connection.Send(new JsonBuilder().Add("type", "view").Add("follow", connection.Followed));
        }

        /// <summary>
        /// Update does this for the <see cref="Eye"/>. A spectator with a camera of its own calls it each frame.
        /// </summary>
        public void KeepOriginNear(Vec3 camera)
        {
            if (Meshes.orr_origin_follow(origin, camera.X, camera.Y, camera.Z) != 0)
                OriginMoved?.Invoke();
        }

        /// <summary>Drops the connection and resumes on a new one, for example when the network has changed.</summary>
        public void Reconnect() => connection.Reconnect();

        /// <summary>Leaves the room at once, with no grace period.</summary>
        public void Dispose()
        {
            lock (gate)
            {
                connection.Dispose();
                isDisposed = true;
                if (!isUpdating)
                    session.Dispose();
            }
        }

        private bool IsStillJoining()
        {
            lock (gate)
            {
                connection.Receive(Clock.Now);
                return Status == ClientStatus.Connecting;
            }
        }

        private void Advance(double now)
        {
            connection.Receive(now);
            Controls.HandOver();
            for (double tick; FrameDue is not null && (tick = Core.orr_session_due(session, now)) > 0;)
            {
                FrameDue((long)tick);
                Controls.HandOver();
                Core.orr_session_step(session);
            }
            int rows = Core.orr_session_draw(session, now);
            connection.Flush(now);
            World.ShowPicture(rows);
            MoveEye();
            notices.Deliver();
            ReportState();
            for (Json e; (e = feed.NextEvent()).Exists;)
            {
                notices.Deliver();
                Events.Raise(e["kind"].Word, e);
            }
            World.ReportFields();
        }

        private unsafe void MoveEye()
        {
            double* numbers = Core.orr_session_eye(session);
            if (numbers is null)
                return;
            var seen = new Span<double>(numbers, 9);
            Axes axes = World.Axes;
            Eye = new Eye(axes.Vector(Vec3.At(seen, 0)), axes.Vector(Vec3.At(seen, 3)), axes.Vector(Vec3.At(seen, 6)));
            KeepOriginNear(Eye.Value.Position);
        }

        private void ReportState()
        {
            (ClientStatus Status, Prediction Prediction, Transport Transport) before = reported;
            reported = (Status, Prediction, Transport);
            if (reported.Prediction != before.Prediction)
                PredictionChanged?.Invoke(reported.Prediction);
            if (reported.Transport != before.Transport)
                TransportChanged?.Invoke(reported.Transport);
            if (reported.Status != before.Status)
                StatusChanged?.Invoke(reported.Status);
        }

        private void Hear(string type, Json message)
        {
            if (type is "welcome" or "message" or "private" or "error")
                Announce(type, type == "welcome" ? Welcome : message.Keep());
        }

        // Apart from Hear, since a method with a closure allocates on every call.
        private void Announce(string type, Json message)
        {
            if (type is "welcome" or "private")
                Private = type == "welcome" ? message["private"] : message;
            notices.Add(type switch
            {
                "welcome" => () => Welcomed?.Invoke(message["resumed"].IsTrue),
                "message" => () => MessageReceived?.Invoke(message["data"]),
                "private" => () => PrivateChanged?.Invoke(message),
                _ => () => Refused?.Invoke(new OrreryException(message["code"].Word, message["message"].Word)),
            });
        }
    }
}
