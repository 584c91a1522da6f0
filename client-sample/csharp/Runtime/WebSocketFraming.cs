using System;
using System.IO;
using System.Security.Cryptography;
using System.Text;

namespace Hitd
{
    /// <summary>The client's side of RFC 6455. ClientWebSocket would allocate for every frame.</summary>
    sealed class WebSocketFraming
    {
        const int Continuation = 0, Binary = 2, Close = 8, Ping = 9, Pong = 10;
        const int Final = 0x80, Masked = 0x80, Length16 = 126, Length64 = 127;
        const int MostHeaderSize = 1 << 14;

        readonly RandomNumberGenerator random = RandomNumberGenerator.Create();
        readonly MemoryStream frame = new MemoryStream();
        readonly byte[] mask = new byte[4];
        readonly Pipe outgoing;
        long payloadLeft;

        public WebSocketFraming(Pipe outgoing) => this.outgoing = outgoing;

        public void Upgrade(Stream stream, Uri address)
        {
            byte[] request = Encoding.ASCII.GetBytes(
                $"GET {(address.PathAndQuery == "/" ? "/ws" : address.PathAndQuery)} HTTP/1.1\r\n" +
                $"Host: {address.Authority}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
                $"Sec-WebSocket-Key: {Convert.ToBase64String(Guid.NewGuid().ToByteArray())}\r\n" +
                "Sec-WebSocket-Version: 13\r\n\r\n");
            stream.Write(request, 0, request.Length);

            var header = new StringBuilder();
            var one = new byte[1];
            while (header.Length < 4 || header.ToString(header.Length - 4, 4) != "\r\n\r\n")
            {
                if (header.Length > MostHeaderSize) throw HitdException.Nonsense("an endless HTTP header");
                header.Append((char)ReadInteger(stream, one, 1));
            }
            string status = header.ToString().Split('\r')[0];
            if (!status.StartsWith("HTTP/1.1 101", StringComparison.Ordinal))
                throw new IOException("no WebSocket there: " + status);
        }

        public void Send(ArraySegment<byte> payload, int opcode = Binary)
        {
            lock (frame) // the reading thread sends pongs
            {
                int lengthSize = payload.Count < Length16 ? 0 : payload.Count <= ushort.MaxValue ? 2 : 8;
                int lengthTag = lengthSize == 0 ? payload.Count : lengthSize == 2 ? Length16 : Length64;
                frame.SetLength(0);
                frame.WriteByte((byte)(Final | opcode));
                frame.WriteByte((byte)(Masked | lengthTag));
                while (lengthSize-- > 0) frame.WriteByte((byte)((long)payload.Count >> (8 * lengthSize)));
                random.GetBytes(mask);
                frame.Write(mask, 0, mask.Length);
                for (int i = 0; i < payload.Count; i++) frame.WriteByte((byte)(payload[i] ^ mask[i % 4]));
                outgoing.Write(new ArraySegment<byte>(frame.GetBuffer(), 0, (int)frame.Length));
            }
        }

        /// <summary>Reads the next bytes of payload, whatever frames they are in. 0 at the end.</summary>
        public int Read(Stream stream, byte[] into)
        {
            while (payloadLeft == 0)
            {
                long head = ReadInteger(stream, into, 2), opcode = head >> 8 & 0x7f, length = head & 0xff;
                if (opcode == Close) return 0;
                if ((opcode == Ping || opcode == Pong) && length < Length16)
                {
                    Fill(stream, into, (int)length);
                    if (opcode == Ping) Send(new ArraySegment<byte>(into, 0, (int)length), Pong);
                    continue;
                }
                bool isData = (opcode == Binary || opcode == Continuation) && length < Masked;
                if (isData && length >= Length16) length = ReadInteger(stream, into, length == Length16 ? 2 : 8);
                if (!isData || length < 0) throw HitdException.Nonsense("what is no binary WebSocket frame");
                payloadLeft = length;
            }
            int count = stream.Read(into, 0, (int)Math.Min(into.Length, payloadLeft));
            payloadLeft -= count;
            return count;
        }

        static long ReadInteger(Stream stream, byte[] scratch, int size)
        {
            Fill(stream, scratch, size);
            long integer = 0;
            for (int i = 0; i < size; i++) integer = integer << 8 | scratch[i];
            return integer;
        }

        static void Fill(Stream stream, byte[] into, int size)
        {
            for (int done = 0, count; done < size; done += count)
                if ((count = stream.Read(into, done, size - done)) == 0) throw new IOException("the server closed it");
        }
    }
}
