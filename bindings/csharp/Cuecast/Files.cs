using System;
using System.IO;
using System.Runtime.InteropServices;
using Cuecast.Interop;

namespace Cuecast
{
    /// <summary>Lends the library the game's files, for the length of one load.</summary>
    internal sealed class Files : IDisposable
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate IntPtr Read(IntPtr user, IntPtr path, out UIntPtr length);

        static readonly Read Kept = OnRead;
        public static readonly IntPtr Reader = Marshal.GetFunctionPointerForDelegate(Kept);

        readonly Func<string, byte[]> read;
        GCHandle self, lent;

        public Files(Func<string, byte[]> read)
        {
            this.read = read;
            self = GCHandle.Alloc(this);
        }

        public IntPtr User => GCHandle.ToIntPtr(self);

        public void Dispose()
        {
            if (lent.IsAllocated) lent.Free();
            self.Free();
        }

        [MonoPInvokeCallback(typeof(Read))]
        static IntPtr OnRead(IntPtr user, IntPtr path, out UIntPtr length)
        {
            var files = (Files)GCHandle.FromIntPtr(user).Target;
            byte[] bytes = null;
            try { bytes = files.read(Handle.Decode(path)); }
            catch (FileNotFoundException) { }
            catch (DirectoryNotFoundException) { }
            catch (Exception error) { Callbacks.Keep(error); }
            if (files.lent.IsAllocated) files.lent.Free();
            length = Handle.Count(bytes);
            return bytes == null ? IntPtr.Zero : (files.lent = GCHandle.Alloc(bytes, GCHandleType.Pinned)).AddrOfPinnedObject();
        }
    }
}
