using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Cuecast
{
    /// <summary>Something could not be done. The message says what, where and why.</summary>
    public sealed class CuecastException : Exception
    {
        internal CuecastException(string message) : base(message) { }
    }

    /// <summary>
    /// Something that the library holds. Dispose of them in any order, from any thread. Using one
    /// afterwards throws a <see cref="CuecastException"/>.
    /// </summary>
    public abstract class Handle : IDisposable
    {
        internal ulong Id;

        internal Handle() { }

        /// <summary>Frees it, if it was never disposed of.</summary>
        ~Handle() { Release(); }

        /// <summary>Frees it. What was made from it lives on.</summary>
        public void Dispose()
        {
            Release();
            GC.SuppressFinalize(this);
        }

        void Release()
        {
            if (Id != 0) Native.cuecast_destroy(Id);
        }

        /// <summary>Explains this thread's latest refusal.</summary>
        public static string Message
        {
            get
            {
                IntPtr text = Native.cuecast_message();
                int length = 0;
                while (Marshal.ReadByte(text, length) != 0) length++;
                var bytes = new byte[length];
                Marshal.Copy(text, bytes, 0, length);
                return Encoding.UTF8.GetString(bytes);
            }
        }

        /// <summary>False for a refusal or for nothing to give. An error is thrown.</summary>
        internal static bool Check(int result)
        {
            if (result < 0) throw new CuecastException(Message);
            return result == Native.OK;
        }

        /// <summary>The same, and keeps it from being collected while the library is using it.</summary>
        internal bool Done(int result)
        {
            GC.KeepAlive(this);
            return Check(result);
        }

        internal static byte[] Encode(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        internal static string Decode(byte[] text) => Encoding.UTF8.GetString(text, 0, Array.IndexOf(text, (byte)0));

        internal static UIntPtr Count(Array items, int count)
        {
            if (count < 0 || count > (items == null ? 0 : items.Length)) throw new ArgumentOutOfRangeException(nameof(count));
            return (UIntPtr)count;
        }

        internal static UIntPtr Count(Array items) => (UIntPtr)(items == null ? 0 : items.Length);
    }

    /// <summary>A struct's size, which the library asks for so that the struct can grow.</summary>
    internal static class SizeOf<T> where T : struct
    {
        public static readonly uint Bytes = (uint)Marshal.SizeOf(typeof(T));
    }

    /// <summary>The name of a portal, a part or a point. Make it once, since that allocates.</summary>
    public struct Name
    {
        internal readonly byte[] Bytes;

        /// <summary>Encodes it.</summary>
        public Name(string text) { Bytes = Handle.Encode(text); }

        /// <summary>The id by which the point of this name on an emitter is an emitter itself.</summary>
        public ulong On(ulong emitter)
        {
            Handle.Check(Native.cuecast_point(emitter, Bytes, out ulong point));
            return point;
        }
    }
}
