using System;

namespace Hitd
{
    /// <summary>Cuts the server's bytes into messages, and scans no byte twice.</summary>
    sealed class Inbox
    {
        const int ReadSize = 1 << 20, MostMessageSize = 1 << 28;

        byte[] bytes = new byte[2 * ReadSize];
        int start, scanned, end;
        long valuesOwed = 1;

        public void Fill(ITransport transport, TimeSpan wait)
        {
            if (start > 0)
            {
                Buffer.BlockCopy(bytes, start, bytes, 0, end - start);
                scanned -= start;
                end -= start;
                start = 0;
            }
            if (end > MostMessageSize) throw HitdException.Nonsense("a message that is too large");
            if (bytes.Length - end < ReadSize) Array.Resize(ref bytes, 2 * bytes.Length);
            end += transport.Receive(new ArraySegment<byte>(bytes, end, ReadSize), wait);
        }

        /// <summary>The message lasts until the next Fill.</summary>
        public bool TryTake(out Reader message)
        {
            var scan = new Reader(bytes, scanned, end);
            valuesOwed = scan.Skip(valuesOwed);
            scanned = scan.Position;
            if (valuesOwed > MostMessageSize) throw HitdException.Nonsense("a message that is too large");
            message = new Reader(bytes, start, scanned);
            if (valuesOwed > 0) return false;
            start = scanned;
            valuesOwed = 1;
            return true;
        }
    }
}
