using System;

namespace Orrery
{
    /// <summary>A refusal by the server, or the reason why a connection ended.</summary>
    public sealed class OrreryException : Exception
    {
        public OrreryException(string code, string message, Exception? cause = null)
            : base($"{code}: {message}", cause) => Code = code;

        /// <summary>
        /// One of the protocol's, or <c>disconnected</c>, <c>tls</c>, <c>bad_message</c> or <c>closed</c>.
        /// </summary>
        public string Code { get; }
    }
}
