using System;

namespace Hitd
{
    /// <summary>The client's own codes, each of which ends the connection. The server's are 400 and up.</summary>
    public static class ErrorCode
    {
        public const int Connection = 2, Timeout = 3, Protocol = 4;
    }

    public sealed class HitdException : Exception
    {
        public HitdException(int code, string message, Exception cause = null) : base(message, cause)
        {
            Code = code;
            Subject = message.Split(':')[0];
        }

        public int Code { get; }

        /// <summary>The field or state at fault, such as "hitboxes[0].radius" or "cooldown".</summary>
        public string Subject { get; }

        internal static HitdException Nonsense(string what, Exception cause = null) =>
            new HitdException(ErrorCode.Protocol, "protocol: the server sent " + what, cause);
    }
}
