using System;
using System.Net;

namespace Orrery
{
    /// <summary>Keeps the server's offer of datagrams, and tries it whenever the core says so.</summary>
    internal sealed class DatagramPath : IDisposable
    {
        private const string NoOffer = "the server has offered none";

        private readonly Core.Session session;
        private Json offer;
        private DatagramLink? link;

        public DatagramPath(Core.Session session, bool isWanted) =>
            (this.session, IsWanted, Note) = (session, isWanted, isWanted ? NoOffer : "they are turned off");

        public bool IsWanted { get; private set; }

        /// <summary>Why they might not be in use.</summary>
        public string Note { get; private set; }

        public void TakeOffer(Json message, double now)
        {
            if (!IsWanted)
                return;
            (offer, Note) = (message.Keep(), "none has got through lately");
            Core.orr_session_take_offer(session, now);
        }

        public void Open(IPAddress streamPeer)
        {
            Close();
            try
            {
                link = IsWanted && offer.Exists ? new DatagramLink(offer, streamPeer) : null;
            }
            catch (DllNotFoundException)
            {
                (IsWanted, Note) = (false, $"the library {Tls.Library} is not here");
            }
        }

        public void Receive(double now)
        {
            link?.Receive(session, now);
            if (link?.Failure is not string failure)
                return;
            Note = failure;
            Close();
        }

        public void Send(double now) => link?.Send(session, now);

        /// <summary>An offer ends with its stream.</summary>
        public void Dispose()
        {
            Close();
            (offer, Note) = (default, IsWanted ? NoOffer : Note);
        }

        private void Close()
        {
            if (link is null)
                return;
            link.Dispose();
            link = null;
            Core.orr_session_close_datagrams(session);
        }
    }
}
