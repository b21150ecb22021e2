using System;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;

namespace Orrery
{
    /// <summary>One try at a DTLS session, on a UDP socket of its own. It never blocks.</summary>
    internal sealed class DatagramLink : IDisposable
    {
        private const int MaxPacketsInUpdate = 256;

        private readonly Json offer;
        private readonly Task<IPAddress[]> addresses;
        private readonly Tls.Channel channel;
        private readonly byte[] packet = new byte[Tls.MaxPacket];
        private Socket? socket;
        private bool isOpen;

        /// <exception cref="DllNotFoundException">This platform's package has no DTLS.</exception>
        public DatagramLink(Json offer, IPAddress streamPeer)
        {
            this.offer = offer;
            channel = Tls.orr_tls_open_datagrams(Utf8.Of(offer["name"].Text), Utf8.Of(offer["sha256"].Text));
            addresses = offer["host"].Text is string host
                ? Task.Run(() => Dns.GetHostAddresses(host))
                : Task.FromResult(new[] { streamPeer });
        }

        /// <summary>Why it has ended, or null.</summary>
        public string? Failure { get; private set; }

        public void Dispose()
        {
            socket?.Dispose();
            channel.Dispose();
        }

        /// <summary>Gives the session what has arrived.</summary>
        public void Receive(Core.Session session, double now)
        {
            if (socket is null && !Open())
                return;
            for (int i = 0; i < MaxPacketsInUpdate && socket!.Poll(0, SelectMode.SelectRead); i++)
            {
                // An error is only an ICMP message about an earlier packet, and anyone can forge that.
                int size = socket.Receive(packet, 0, packet.Length, SocketFlags.None, out SocketError error);
                if (error == SocketError.Success)
                    Tls.orr_tls_feed(channel, packet, size);
                Advance(session, now);
                while (isOpen && (size = Tls.orr_tls_read(channel, packet, packet.Length)) > 0)
                    _ = Core.orr_session_take_datagram(session, now, packet, size);
            }
            Advance(session, now);
        }

        /// <summary>Sends what the session has to send.</summary>
        public void Send(Core.Session session, double now)
        {
            for (int size; isOpen && (size = Core.orr_session_next_datagram(session, now)) > 0;)
            {
                _ = Tls.orr_tls_write(channel, Core.orr_session_output(session), size);
                Flush();
            }
        }

        private bool Open()
        {
            if (!addresses.IsCompleted)
                return false;
            try
            {
                IPAddress address = addresses.GetAwaiter().GetResult()[0];
                socket = new Socket(address.AddressFamily, SocketType.Dgram, ProtocolType.Udp) { Blocking = false };
                socket.Connect(address, (int)offer["port"].Number());
            }
            catch (Exception error) when (error is SocketException or ArgumentException)
            {
                Failure = error.Message;
            }
            return Failure is null;
        }

        private void Advance(Core.Session session, double now)
        {
            Tls.State state = Tls.orr_tls_advance(channel);
            Flush();
            if (state == Tls.State.Failed)
                Failure = Utf8.Read(Tls.orr_tls_error(channel));
            if (state == Tls.State.Open && !isOpen)
                Core.orr_session_open_datagrams(session, now, Utf8.Of(offer["ticket"].Text));
            isOpen = state == Tls.State.Open;
        }

        private void Flush()
        {
            for (int size; (size = Tls.orr_tls_output(channel, packet, packet.Length)) > 0;)
                socket!.Send(packet, 0, size, SocketFlags.None, out _);
        }
    }
}
