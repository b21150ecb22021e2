using System;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Orrery
{
    /// <summary>orrery_tls.h, for DTLS, which .NET lacks.</summary>
    internal static class Tls
    {
        public const string Library = "orrery-tls";
        public const int MaxPacket = 1500;

        public enum State { Failed = -1, Handshaking, Open }

        [DllImport(Library)] public static extern Channel orr_tls_open_datagrams(byte[] name, byte[] sha256);
        [DllImport(Library)] public static extern void orr_tls_close(IntPtr channel);
        [DllImport(Library)] public static extern State orr_tls_advance(Channel channel);
        [DllImport(Library)] public static extern IntPtr orr_tls_error(Channel channel);
        [DllImport(Library)] public static extern void orr_tls_feed(Channel channel, byte[] bytes, int size);
        [DllImport(Library)] public static extern int orr_tls_read(Channel channel, byte[] bytes, int capacity);
        [DllImport(Library)] public static extern int orr_tls_write(Channel channel, IntPtr bytes, int size);
        [DllImport(Library)] public static extern int orr_tls_output(Channel channel, byte[] bytes, int capacity);

        public sealed class Channel : SafeHandleZeroOrMinusOneIsInvalid
        {
            public Channel() : base(true) { }

            protected override bool ReleaseHandle()
            {
                orr_tls_close(handle);
                return true;
            }
        }
    }
}
