using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Orrery
{
    /// <summary>Text as C has it.</summary>
    internal static class Utf8
    {
        public static byte[] Of(string? text) => Encoding.UTF8.GetBytes(text + "\0");

        /// <summary>In a buffer, which grows to fit.</summary>
        public static byte[] Of(string text, ref byte[] buffer)
        {
            if (buffer.Length <= 3 * text.Length)
                buffer = new byte[3 * text.Length + 64];
            buffer[Encoding.UTF8.GetBytes(text, 0, text.Length, buffer, 0)] = 0;
            return buffer;
        }

        public static string Read(IntPtr text) => Marshal.PtrToStringUTF8(text) ?? "";
    }
}
