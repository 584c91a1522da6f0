using System;
using System.Collections;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text;

namespace Hitd
{
    /// <summary>Writes MessagePack.</summary>
    sealed class Packer
    {
        const int MostDepth = 16; // the server's limit

        readonly MemoryStream output = new MemoryStream();

        /// <summary>The bytes last until the next call.</summary>
        public ArraySegment<byte> Pack(params object[] message)
        {
            output.SetLength(0);
            Write(message, 0);
            return new ArraySegment<byte>(output.GetBuffer(), 0, (int)output.Length);
        }

        void Write(object value, int depth)
        {
            if (depth > MostDepth) throw new ArgumentException($"fields: nest more than {MostDepth} deep");
            if (value == null) Put(0xc0);
            else if (value is bool truth) Put(truth ? 0xc3 : 0xc2);
            else if (value is float single) Put(0xca, BitConverter.SingleToInt32Bits(single), 4);
            else if (value is double number) Put(0xcb, BitConverter.DoubleToInt64Bits(number), 8);
            else if (value is string text) WriteBytes(Encoding.UTF8.GetBytes(text), 0xa0, 32, 0xdb);
            else if (value is byte[] bytes) WriteBytes(bytes, 0, 0, 0xc6);
            else if (value is Vector3 v) Write(new[] { v.X, v.Y, v.Z }, depth);
            else if (value is Quaternion q) Write(new[] { q.X, q.Y, q.Z, q.W }, depth);
            else if (value is Moment at) Write(new object[] { at.From, at.To, at.Fraction }, depth);
            else if (value is IDictionary map) WriteMap(map, depth);
            else if (value is IEnumerable items) WriteArray(items, depth);
            else if (IsInteger(value)) WriteInteger(Convert.ToInt64(value));
            else throw new ArgumentException($"fields: {value} is of a type that cannot be sent");
        }

        static bool IsInteger(object value) =>
            Convert.GetTypeCode(value) >= TypeCode.SByte && Convert.GetTypeCode(value) <= TypeCode.UInt64;

        void WriteInteger(long integer)
        {
            if (integer >= -32 && integer < 128) Put((int)integer);
            else if (integer == (int)integer) Put(0xd2, integer, 4);
            else Put(0xd3, integer, 8);
        }

        void WriteBytes(byte[] bytes, int shortTag, int shortLimit, int longTag)
        {
            WriteLength(bytes.Length, shortTag, shortLimit, longTag);
            output.Write(bytes, 0, bytes.Length);
        }

        void WriteMap(IDictionary map, int depth)
        {
            WriteLength(map.Count, 0x80, 16, 0xdf);
            foreach (DictionaryEntry field in map)
            {
                Write(field.Key, depth + 1);
                Write(field.Value, depth + 1);
            }
        }

        void WriteArray(IEnumerable items, int depth)
        {
            ICollection counted = items as ICollection ?? items.Cast<object>().ToList();
            WriteLength(counted.Count, 0x90, 16, 0xdd);
            foreach (object item in counted) Write(item, depth + 1);
        }

        void WriteLength(int length, int shortTag, int shortLimit, int longTag)
        {
            if (length < shortLimit) Put(shortTag + length);
            else Put(longTag, length, 4);
        }

        void Put(int tag, long bits = 0, int size = 0)
        {
            output.WriteByte((byte)tag);
            while (size-- > 0) output.WriteByte((byte)(bits >> (8 * size)));
        }
    }
}
