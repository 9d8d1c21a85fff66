using System;

namespace Cuecast
{
    /// <summary>Makes the samples, on the audio thread.</summary>
    public sealed class SoundRenderer : Handle
    {
        readonly uint ownChannels;

        internal SoundRenderer(uint channels) { ownChannels = channels; }

        /// <summary>
        /// Fills a buffer with interleaved samples. It never waits or throws. It gives silence and false once it is
        /// disposed of, or if these are not the channels that its machine was set up with.
        /// </summary>
        public bool Render(float[] samples, int channels)
        {
            bool isDone = Native.cuecast_render(channels == ownChannels ? Id : 0, samples, Count(samples)) == Native.OK;
            GC.KeepAlive(this);
            return isDone;
        }
    }

    /// <summary>Takes a feed cue's samples, such as voice chat, from any thread. Its sound ends once it is disposed of and has played out.</summary>
    public sealed class Feed : Handle
    {
        internal Feed() { }

        /// <summary>Appends interleaved samples, and gives how many frames fitted within a second ahead. It never waits.</summary>
        public int Push(float[] samples, int? count = null)
        {
            Native.cuecast_push(Id, samples, Count(samples, count), out UIntPtr frames);
            GC.KeepAlive(this);
            return (int)frames;
        }
    }
}
