using System;
using System.Net.Security;
using System.Threading;
using System.Threading.Tasks;

namespace Orrery
{
    /// <summary>A client takes a copy, so later changes don't reach it.</summary>
    public sealed class ClientOptions
    {
        /// <summary><c>HOST:PORT</c>, or <c>tls://HOST:PORT</c>. An IPv6 host goes in brackets.</summary>
        public string Address { get; set; } = "127.0.0.1:7777";

        public string? Name { get; set; }

        /// <summary>The server's default room unless given.</summary>
        public string? Room { get; set; }

        /// <summary>Which of the server's scenarios to make the room from, if it is new.</summary>
        public string? Scenario { get; set; }

        public string? Token { get; set; }

        /// <summary>
        /// Asked for another token when the server refuses one. If it gives null or throws, the client closes.
        /// </summary>
        public Func<CancellationToken, Task<string?>>? RenewToken { get; set; }

        /// <summary>An earlier client's <see cref="OrreryClient.ResumeSecret"/>, to take over its player.</summary>
        public string? ResumeSecret { get; set; }

        /// <summary>Whether to join as a new player if a resume is refused.</summary>
        public bool Rejoin { get; set; } = true;

        /// <summary>Join with no player.</summary>
        public bool Spectate { get; set; }

        /// <summary>Of all that the client gives and takes.</summary>
        public Axes Axes { get; set; }

        public bool Predict { get; set; } = true;

        /// <summary>Whether to move to datagrams if the server offers them.</summary>
        public bool Datagrams { get; set; } = true;

        /// <summary>In metres; the room's unless given.</summary>
        public double? ViewRadius { get; set; }

        /// <summary>For how long to wait for a silent server's welcome, or for the lobby.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>For how long to try to come back after a drop.</summary>
        public TimeSpan ResumeTimeout { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>In place of the system's check of a TLS certificate. It is called on another thread.</summary>
        public RemoteCertificateValidationCallback? ValidateCertificate { get; set; }

        internal ClientOptions Copy() => (ClientOptions)MemberwiseClone();
    }
}
