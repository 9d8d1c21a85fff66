namespace Cuecast
{
    /// <summary>What a mixer is to do. Ignore any that you do not know.</summary>
    public enum CommandKind
    {
        /// <summary>Starts a voice at AtS, rising over OverS.</summary>
        Start = Native.COMMAND_START,
        /// <summary>Moves its Parameter in a straight line To a value, over OverS.</summary>
        Ramp = Native.COMMAND_RAMP,
        /// <summary>Moves it to Place.</summary>
        Move = Native.COMMAND_MOVE,
        /// <summary>Gives it a path, or a straight line.</summary>
        Path = Native.COMMAND_PATH,
        /// <summary>Fades it out from AtS, over OverS.</summary>
        Stop = Native.COMMAND_STOP,
        /// <summary>Puts the listener at Place, or removes it.</summary>
        Listener = Native.COMMAND_LISTENER,
        /// <summary>Makes Bus feed OtherBus.</summary>
        Route = Native.COMMAND_ROUTE,
        /// <summary>Moves Bus's gain To a value, over OverS.</summary>
        BusGain = Native.COMMAND_BUS_GAIN,
        /// <summary>The same for the gain at which it also feeds OtherBus.</summary>
        BusSend = Native.COMMAND_BUS_SEND,
        /// <summary>Clip will not be started again.</summary>
        Forget = Native.COMMAND_FORGET,
    }

    /// <summary>A number on a voice that can change.</summary>
    public enum VoiceParameter
    {
        /// <summary>The factor on its samples.</summary>
        Gain = Native.PARAMETER_GAIN,
        /// <summary>The factor on its speed.</summary>
        Pitch = Native.PARAMETER_PITCH,
        /// <summary>A cutoff. Above what can be heard, it has none.</summary>
        LowpassHz = Native.PARAMETER_LOWPASS_HZ,
        /// <summary>A cutoff. Under 10 Hz it has none.</summary>
        HighpassHz = Native.PARAMETER_HIGHPASS_HZ,
        /// <summary>Where a flat voice lies, from -1 on the left to 1.</summary>
        Pan = Native.PARAMETER_PAN,
        /// <summary>The gain at which it also feeds OtherBus.</summary>
        Send = Native.PARAMETER_SEND,
    }

    /// <summary>One instruction to the game's own mixer. Each member is the field of that name in cuecast.h.</summary>
    public struct MixerCommand
    {
        internal Native.CuecastCommand Raw;

        /// <summary>What it is.</summary>
        public CommandKind Kind => (CommandKind)Raw.kind;

        /// <summary>The voice.</summary>
        public ulong Voice => Raw.voice;

        /// <summary>Its samples, or 0 if it streams a file.</summary>
        public ulong Clip => Raw.clip;

        /// <summary>Whether this is that clip's first start.</summary>
        public bool IsNew => (Raw.flags & Native.COMMAND_IS_NEW) != 0;

        /// <summary>Its length.</summary>
        public ulong Frames => Raw.frames;

        /// <summary>How many channels it has.</summary>
        public uint Channels => Raw.channels;

        /// <summary>Frames a second.</summary>
        public double RateHz => Raw.rate_hz;

        /// <summary>Whether it repeats until it is stopped.</summary>
        public bool IsLooped => (Raw.flags & Native.COMMAND_IS_LOOPED) != 0;

        /// <summary>The first frame of what repeats.</summary>
        public ulong LoopStart => Raw.loop_start;

        /// <summary>The frame after its last.</summary>
        public ulong LoopEnd => Raw.loop_end;

        /// <summary>When, on the clock that updates are given.</summary>
        public double AtS => Raw.at_s;

        /// <summary>How far into its samples it begins.</summary>
        public double OffsetS => Raw.offset_s;

        /// <summary>How long it takes.</summary>
        public float OverS => Raw.over_s;

        /// <summary>Where it is, unless it is flat.</summary>
        public SoundPose? Place => (Raw.flags & Native.COMMAND_IS_PLACED) != 0 ? new SoundPose { Raw = Raw.pose } : (SoundPose?)null;

        /// <summary>Whether a move is a jump.</summary>
        public bool IsJump => (Raw.flags & Native.COMMAND_IS_JUMP) != 0;

        /// <summary>The bus. 0 is the master.</summary>
        public uint Bus => Raw.bus;

        /// <summary>The bus that is fed.</summary>
        public uint OtherBus => Raw.other_bus;

        /// <summary>What a ramp moves.</summary>
        public VoiceParameter Parameter => (VoiceParameter)Raw.parameter;

        /// <summary>The final value.</summary>
        public float To => Raw.to;

        /// <summary>A start's gain.</summary>
        public float Gain => Raw.gain;

        /// <summary>Its speed.</summary>
        public float Pitch => Raw.pitch;

        /// <summary>Its low-pass filter.</summary>
        public float LowpassHz => Raw.lowpass_hz;

        /// <summary>Its high-pass filter.</summary>
        public float HighpassHz => Raw.highpass_hz;

        /// <summary>Where it lies, if it is flat.</summary>
        public float Pan => Raw.pan;

        /// <summary>Multiplies its loudness when voices run short.</summary>
        public float Priority => Raw.priority;

        /// <summary>Its radius.</summary>
        public float SpreadM => Raw.spread_m;

        /// <summary>It is at its loudest within this.</summary>
        public float MinDistanceM => Raw.min_distance_m;

        /// <summary>It is silent from this.</summary>
        public float MaxDistanceM => Raw.max_distance_m;

        /// <summary>Whether it is heard by the next five, in place of a straight line.</summary>
        public bool HasPath => (Raw.flags & Native.COMMAND_HAS_PATH) != 0;

        /// <summary>Where it seems to lie from the listener.</summary>
        public SoundPose Direction => new SoundPose(Raw.direction0, Raw.direction1, Raw.direction2);

        /// <summary>The distance that its falloff uses.</summary>
        public float LengthM => Raw.length_m;

        /// <summary>A further gain under 300 Hz.</summary>
        public float BassGain => Raw.band_gains0;

        /// <summary>One for the middle.</summary>
        public float MiddleGain => Raw.band_gains1;

        /// <summary>One over 3.2 kHz.</summary>
        public float TrebleGain => Raw.band_gains2;
    }

    public sealed partial class Machine
    {
        /// <summary>With <see cref="Output.Commands"/>, takes the next thing for your mixer to do.</summary>
        public bool PollCommand(out MixerCommand command)
        {
            command = new MixerCommand { Raw = { size = SizeOf<Native.CuecastCommand>.Bytes } };
            return Done(Native.cuecast_poll_command(Id, ref command.Raw));
        }

        /// <summary>Copies the clip of the start that was just taken, interleaved, into an array of its frames times its channels.</summary>
        public void StartSamples(float[] samples) => Done(Native.cuecast_start_samples(Id, samples, Count(samples)));

        /// <summary>The file that it streams.</summary>
        public string StartFile()
        {
            lock (text)
            {
                Done(Native.cuecast_start_file(Id, text, Count(text)));
                return Decode(text);
            }
        }

        /// <summary>Its gain at a distance, if it is placed.</summary>
        public float StartFalloff(float distanceM)
        {
            Done(Native.cuecast_start_falloff(Id, distanceM, out float gain));
            return gain;
        }

        /// <summary>The bus that commands use for a group.</summary>
        public uint? Bus(SoundGroup group) => Done(Native.cuecast_bus(Id, group.Id, out uint bus)) ? bus : (uint?)null;
    }
}
