using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Cuecast
{
    /// <summary>Something could not be done. The message says what, where and why.</summary>
    public sealed class CuecastException : Exception
    {
        internal CuecastException(string message, bool isBug) : base(message) { IsBug = isBug; }

        /// <summary>Whether the fault is Cuecast's. What was in use can then only be disposed of.</summary>
        public bool IsBug { get; }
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
        ~Handle()
        {
            if (Id != 0) Native.cuecast_destroy(Id);
        }

        /// <summary>Frees it. What was made from it lives on.</summary>
        public void Dispose()
        {
            int result = Native.cuecast_destroy(Id);
            if (result != Native.BAD_HANDLE) Check(result);
            GC.SuppressFinalize(this);
        }

        /// <summary>False for a refusal or for nothing to give. An error is thrown, and so is a callback's.</summary>
        internal static bool Check(int result)
        {
            Callbacks.Rethrow();
            if (result < 0) throw new CuecastException(Library.Message, result == Native.PANICKED);
            return result == Native.OK;
        }

        /// <summary>The same, and keeps it and any other from being collected while the library is using it.</summary>
        internal bool Done(int result, Handle other = null)
        {
            GC.KeepAlive(this);
            GC.KeepAlive(other);
            return Check(result);
        }

        internal static byte[] Encode(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        internal static string Decode(byte[] text) => Encoding.UTF8.GetString(text, 0, Array.IndexOf(text, (byte)0));

        internal static string Decode(IntPtr text)
        {
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, length);
            return Encoding.UTF8.GetString(bytes);
        }

        /// <summary>How many of an array's items are meant, which is all of them unless it is said.</summary>
        internal static UIntPtr Count(Array items, int? count = null)
        {
            int all = items == null ? 0 : items.Length;
            if (count < 0 || count > all) throw new ArgumentOutOfRangeException(nameof(count));
            return (UIntPtr)(count ?? all);
        }

        static readonly byte[] NoBytes = new byte[1];

        internal static ref byte First(ArraySegment<byte> bytes)
        {
            if (bytes.Count == 0) return ref NoBytes[0];
            return ref bytes.Array[bytes.Offset];
        }
    }

    /// <summary>What belongs to no one machine.</summary>
    public static class Library
    {
        static readonly byte[] Warning = new byte[4096];

        /// <summary>The native library's version: 10,000 times the major, 100 times the minor, and the patch.</summary>
        public static uint Version => Native.cuecast_version();

        /// <summary>Explains this thread's latest refusal.</summary>
        public static string Message => Handle.Decode(Native.cuecast_message());

        /// <summary>The same as a trace names it, such as "unknown_emitter". A name never changes.</summary>
        public static string Reason => Handle.Decode(Native.cuecast_reason());

        /// <summary>Takes the oldest warning, such as of a damaged sound, for the game's log.</summary>
        public static bool PollWarning(out string warning)
        {
            lock (Warning)
            {
                bool isThere = Handle.Check(Native.cuecast_poll_warning(Warning, Handle.Count(Warning)));
                warning = isThere ? Handle.Decode(Warning) : null;
                return isThere;
            }
        }

        /// <summary>Each sound card's name, by its id. It can take a good part of a second.</summary>
        public static Dictionary<string, string> Devices()
        {
            var devices = new Dictionary<string, string>();
            byte[] id = new byte[1024], name = new byte[1024];
            for (int index = 0; Handle.Check(Native.cuecast_device((UIntPtr)index, id, name, Handle.Count(id))); index++) devices[Handle.Decode(id)] = Handle.Decode(name);
            return devices;
        }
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
