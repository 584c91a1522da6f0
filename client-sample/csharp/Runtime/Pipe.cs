using System;
using System.Threading;

namespace Hitd
{
    /// <summary>Bytes on their way from one thread to another.</summary>
    sealed class Pipe
    {
        readonly object gate = new object();
        byte[] bytes = new byte[1 << 16];
        int start, end;
        HitdException ending;

        public int Count
        {
            get { lock (gate) return end - start; }
        }

        public void Write(ArraySegment<byte> more)
        {
            lock (gate)
            {
                if (ending != null) return;
                if (bytes.Length - end < more.Count)
                {
                    int needed = end - start + more.Count;
                    byte[] roomy = 2 * needed <= bytes.Length ? bytes : new byte[2 * needed];
                    Buffer.BlockCopy(bytes, start, roomy, 0, end - start);
                    bytes = roomy;
                    end -= start;
                    start = 0;
                }
                more.CopyTo(bytes, end);
                end += more.Count;
                Monitor.PulseAll(gate);
            }
        }

        /// <summary>Once it has ended and is empty, it throws why.</summary>
        public int Read(ArraySegment<byte> into, TimeSpan wait)
        {
            lock (gate)
            {
                if (start == end && ending == null && wait != TimeSpan.Zero) Monitor.Wait(gate, wait);
                if (start == end && ending != null) throw ending;
                int count = Math.Min(end - start, into.Count);
                Buffer.BlockCopy(bytes, start, into.Array, into.Offset, count);
                start += count;
                Monitor.PulseAll(gate);
                return count;
            }
        }

        public void WaitUntilBelow(int count)
        {
            lock (gate)
                while (end - start >= count && ending == null) Monitor.Wait(gate);
        }

        public void End(HitdException why)
        {
            lock (gate)
            {
                ending = ending ?? why;
                Monitor.PulseAll(gate);
            }
        }
    }
}
