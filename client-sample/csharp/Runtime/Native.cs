#if !UNITY_WEBGL || UNITY_EDITOR
using System;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

namespace Hitd
{
    /// <summary>What the transports over hitd's C libraries share.</summary>
    static class Native
    {
        const string Version = "0.2"; // of the libraries, less the patch number
        const int MessageOffset = 132, MessageSize = 512; // in a hitd_error

        public static byte[] NewError() => new byte[MessageOffset + MessageSize];

        public static HitdException ReadError(byte[] error) => new HitdException(BitConverter.ToInt32(error, 0),
            Encoding.UTF8.GetString(error, MessageOffset, MessageSize).Split('\0')[0]);

        public static byte[] Text(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + '\0');

        public static double Seconds(TimeSpan time) =>
            time == Timeout.InfiniteTimeSpan ? double.PositiveInfinity : time.TotalSeconds;

        public static void Require(string library, string scheme, Func<IntPtr> readVersion)
        {
            string found;
            try { found = Marshal.PtrToStringAnsi(readVersion()); }
            catch (Exception cause) when (cause is TypeLoadException || cause is BadImageFormatException)
            {
                throw new HitdException(ErrorCode.Connection,
                    $"library: {scheme} needs the shared library {library}, which cannot be loaded", cause);
            }
            if (!found.StartsWith(Version + ".", StringComparison.Ordinal))
                throw new HitdException(ErrorCode.Connection,
                    $"library: {library} is version {found}, and {Version} is needed");
        }
    }
}
#endif
