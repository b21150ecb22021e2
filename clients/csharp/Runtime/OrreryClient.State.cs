using System;

namespace Orrery
{
    public enum ClientStatus { New, Connecting, Open, Reconnecting, Closed }

    public enum Prediction
    {
        /// <summary>It waits for the welcome, the level or the first exact state.</summary>
        Loading,
        On,
        /// <summary>By choice, or there is no player.</summary>
        Off,
        /// <summary>
        /// The server has another physics revision. Play goes on, a round trip late: tell the player.
        /// </summary>
        OtherRevision,
        /// <summary>What the server sent for it could not be read. Play goes on.</summary>
        Failed,
    }

    /// <summary>What carries frames and snapshots.</summary>
    public enum Transport { Tcp, Tls, Datagrams }

    // What a game reads and listens to.
    public sealed partial class OrreryClient
    {
        /// <summary>
        /// After each connection, and each save under <c>serve --watch</c>, with whether the player kept its entity.
        /// </summary>
        public event Action<bool>? Welcomed;

        public event Action<ClientStatus>? StatusChanged;

        public event Action<Prediction>? PredictionChanged;

        public event Action<Transport>? TransportChanged;

        /// <summary>Before the frame for this tick is sent, for a game that sets its controls tick by tick.</summary>
        public event Action<long>? FrameDue;

        /// <summary>Place again what stands still, such as the ground.</summary>
        public event Action? OriginMoved;

        /// <summary>From a referee.</summary>
        public event Action<Json>? MessageReceived;

        public event Action<Json>? PrivateChanged;

        /// <summary>The server refused one message, and play goes on.</summary>
        public event Action<OrreryException>? Refused;

        public World World { get; }

        public Events Events { get; }

        public Controls Controls { get; }

        /// <summary>Null for a spectator.</summary>
        public Entity? Player => World[Welcome["entity"].Id];

        /// <summary>The player's camera; null until it has first been in the picture.</summary>
        public Eye? Eye { get; private set; }

        /// <summary>A point near the camera. Subtract it from positions before they become floats.</summary>
        public Vec3 Origin => Vec3.At(origin, 0);

        public ClientStatus Status => connection.Status;

        /// <summary>Why the last connection ended.</summary>
        public OrreryException? Failure => connection.Failure;

        /// <summary>The newest, as it was sent.</summary>
        public Json Welcome => connection.Welcome;

        /// <summary>With it, another client can take over this player.</summary>
        public string? ResumeSecret => Welcome["resume"].Text;

        /// <summary>The player's private <c>data</c>, <c>team</c> and <c>team_data</c>.</summary>
        public Json Private { get; private set; }

        public Prediction Prediction => (Prediction)Get(Core.Key.Prediction);

        public Transport Transport =>
            Get(Core.Key.OnDatagrams) != 0 ? Transport.Datagrams : connection.IsSecure ? Transport.Tls : Transport.Tcp;

        /// <summary>Null while they are in use.</summary>
        public string? WhyNoDatagrams => Transport == Transport.Datagrams ? null : connection.Datagrams.Note;

        /// <summary>In seconds.</summary>
        public double RoundTrip => Get(Core.Key.RoundTrip);

        /// <summary>The tick at which other players are drawn.</summary>
        public double PictureTick => Get(Core.Key.PictureTick);

        /// <summary>Since the last welcome.</summary>
        public long Snapshots => (long)Get(Core.Key.Snapshots);

        /// <summary>Those that moved the predicted player at all.</summary>
        public long Corrections => (long)Get(Core.Key.Corrections);

        /// <summary>Frames that missed their tick since the last welcome.</summary>
        public long LateFrames => (long)Get(Core.Key.LateFrames);

        /// <summary>Ticks for which the server had no frame.</summary>
        public long RepeatedTicks => (long)Get(Core.Key.RepeatedTicks);

        private double Get(Core.Key key) => session.IsClosed ? 0 : Core.orr_session_get(session, key);
    }
}
