using System;
using System.IO;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Threading;

namespace Orrery
{
    /// <summary>
    /// One TCP or TLS connection that carries lines. Its members never wait for the network. Two threads of its own
    /// do that in blocking calls, since the asynchronous ones make garbage.
    /// </summary>
    internal sealed class StreamLink : IDisposable
    {
        private const int MaxLineBytes = 512 << 20;
        private const int MaxWaitingBytes = 4 << 20; // each way
        private const int ChunkBytes = 1 << 16;
        private const int GoodbyeMs = 250;
        private const int SendTimeoutMs = 10_000;

        private readonly object gate = new();
        private readonly ByteQueue arrived = new(), lines = new(), unsent = new();
        private Socket? socket;
        private Thread? writer;
        private bool isClosing;
        private volatile OrreryException? ended;

        public StreamLink(Endpoint server, ClientOptions options) =>
            new Thread(() => Run(server, options)) { IsBackground = true, Name = "Orrery reader" }.Start();

        /// <summary>Null until it is connected.</summary>
        public IPAddress? Peer { get; private set; }

        /// <summary>When it began to send.</summary>
        public double OpenedAt { get; private set; }

        /// <summary>Why it ended, once <see cref="Collect"/> has had all that came before.</summary>
        public OrreryException? Failure { get; private set; }

        /// <summary>Once every whole line has been taken.</summary>
        public bool HasPartLine => lines.Count > 0;

        /// <summary>Takes over what has arrived, and returns how many bytes that is.</summary>
        public int Collect()
        {
            lock (gate)
            {
                int count = arrived.Count;
                lines.Add(arrived.Take(count));
                Failure = ended;
                if (count >= MaxWaitingBytes)
                    Monitor.PulseAll(gate);
                return count;
            }
        }

        public bool TakeLine(out ReadOnlySpan<byte> line)
        {
            bool isWhole = lines.TakeLine(out line);
            if (!isWhole && lines.Count > MaxLineBytes)
                throw new FormatException($"a line is over {MaxLineBytes} bytes");
            return isWhole;
        }

        public void Send(ReadOnlySpan<byte> bytes)
        {
            lock (gate)
            {
                if (unsent.Count + bytes.Length > MaxWaitingBytes)
                    ended ??= new OrreryException("disconnected", "the server does not read what it is sent");
                else
                    unsent.Add(bytes);
                Monitor.PulseAll(gate);
            }
        }

        /// <summary>Closes after what has been sent.</summary>
        public void Dispose()
        {
            lock (gate)
            {
                isClosing = true;
                Monitor.PulseAll(gate);
                if (writer is null)
                    socket?.Dispose();
            }
        }

        /// <summary>
        /// After Dispose, waits a moment for the last words to leave, since the process may be about to end.
        /// </summary>
        public void Linger() => writer?.Join(GoodbyeMs);

        private static bool IsOfNetwork(Exception error) =>
            error is IOException or SocketException or InvalidOperationException;

        private void Run(Endpoint server, ClientOptions options)
        {
            try
            {
                Stream stream = new NetworkStream(Connect(server), true);
                if (server.IsSecure)
                    stream = Secure(stream, server.Host, options);
                lock (gate)
                {
                    OpenedAt = Clock.Now;
                    writer = new Thread(() => Write(stream)) { IsBackground = true, Name = "Orrery writer" };
                    writer.Start();
                }
                Read(stream);
                End(new OrreryException("disconnected", $"{server} closed the connection"));
            }
            catch (Exception error) when (IsOfNetwork(error) || error is ArgumentException)
            {
                End(new OrreryException("disconnected", $"{server}: {error.Message}", error));
            }
            catch (AuthenticationException error)
            {
                End(new OrreryException("tls", $"{server}: {error.Message}", error));
            }
        }

        private void End(OrreryException why)
        {
            lock (gate)
            {
                ended ??= why;
                socket?.Dispose();
                Monitor.PulseAll(gate);
            }
        }

        private Socket Connect(Endpoint server)
        {
            var failure = new SocketException((int)SocketError.HostNotFound);
            foreach (IPAddress address in Dns.GetHostAddresses(server.Host))
            {
                try
                {
                    lock (gate)
                    {
                        socket?.Dispose();
                        if (isClosing)
                            break;
                        socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp);
                    }
                    socket.NoDelay = true;
                    socket.Connect(address, server.Port);
                    Peer = address;
                    return socket;
                }
                catch (SocketException error)
                {
                    failure = error;
                }
            }
            throw failure;
        }

        private static SslStream Secure(Stream stream, string host, ClientOptions options)
        {
            var secure = new SslStream(stream, false, options.ValidateCertificate);
            secure.AuthenticateAsClient(host);
            return secure;
        }

        private void Read(Stream stream)
        {
            byte[] chunk = new byte[ChunkBytes];
            for (int size; (size = stream.Read(chunk, 0, chunk.Length)) > 0;)
            {
                lock (gate)
                {
                    while (arrived.Count >= MaxWaitingBytes && !isClosing)
                        Monitor.Wait(gate);
                    if (!isClosing)
                        arrived.Add(chunk.AsSpan(0, size));
                }
            }
        }

        private void Write(Stream stream)
        {
            byte[] chunk = new byte[ChunkBytes];
            try
            {
                socket!.SendTimeout = SendTimeoutMs;
                for (int size; (size = NextToSend(chunk)) > 0;)
                    stream.Write(chunk, 0, size);
                socket.Shutdown(SocketShutdown.Send);
            }
            catch (Exception error) when (IsOfNetwork(error))
            {
                // What is left to read may say why the server closed.
            }
            lock (gate)
            {
                // Closing with bytes unread resets the connection, which can discard a goodbye.
                while (!isClosing && ended is null)
                    Monitor.Wait(gate);
                if (ended is null)
                    Monitor.Wait(gate, GoodbyeMs);
            }
            socket!.Dispose();
            stream.Dispose();
        }

        private int NextToSend(byte[] chunk)
        {
            lock (gate)
            {
                while (unsent.Count == 0 && !isClosing && ended is null)
                    Monitor.Wait(gate);
                ReadOnlySpan<byte> next = unsent.Take(chunk.Length);
                next.CopyTo(chunk);
                return next.Length;
            }
        }
    }
}
