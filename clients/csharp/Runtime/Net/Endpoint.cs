using System;
using System.Globalization;

namespace Orrery
{
    internal readonly struct Endpoint
    {
        private const string SecurePrefix = "tls://";

        public Endpoint(string address)
        {
            IsSecure = address.StartsWith(SecurePrefix, StringComparison.Ordinal);
            string rest = address[(IsSecure ? SecurePrefix.Length : 0)..];
            int colon = rest.LastIndexOf(':');
            Host = rest[..Math.Max(colon, 0)].Trim('[', ']');
            if (Uri.CheckHostName(Host) == UriHostNameType.Unknown ||
                !ushort.TryParse(rest[(colon + 1)..], NumberStyles.None, CultureInfo.InvariantCulture, out ushort port))
            {
                throw new ArgumentException($"\"{address}\" is not HOST:PORT or tls://HOST:PORT", nameof(address));
            }
            Port = port;
        }

        public string Host { get; }

        public int Port { get; }

        public bool IsSecure { get; }

        public override string ToString() => Host.Contains(':') ? $"[{Host}]:{Port}" : $"{Host}:{Port}";
    }
}
