using System;

namespace Cuecast
{
    /// <summary>What an emitter's sounds cover.</summary>
    public enum SoundShape
    {
        /// <summary>Only its own place.</summary>
        Point = 0,
        /// <summary>Straight lines from each point to the next.</summary>
        Line = Native.SHAPE_LINE,
        /// <summary>The ground within a ring of points.</summary>
        Area = Native.SHAPE_AREA,
        /// <summary>A box between two opposite corners.</summary>
        Volume = Native.SHAPE_VOLUME,
    }

    /// <summary>
    /// What a game tells about its world: a <see cref="Machine"/>, or an <see cref="Authority"/>.
    /// A method gives false if it did nothing here, which is safe to ignore. None makes garbage.
    /// </summary>
    public abstract class Target : Handle
    {
        readonly Native.CuecastPose[] ears = new Native.CuecastPose[4];

        internal Target() { }

        /// <summary>Call it once a frame, with real time in seconds, which goes on while the game is paused.</summary>
        public void Update(double now) => Done(Native.cuecast_update(Id, now));

        /// <summary>Plays a cue. Make the same call on every machine that runs the gameplay code.</summary>
        public bool Play(Call call)
        {
            using (call.Pin()) return Done(Native.cuecast_play(Id, ref call.Raw));
        }

        /// <summary>Fades out every play of a cue on the call's emitter, or at its point.</summary>
        public bool Stop(Call call)
        {
            using (call.Pin()) return Done(Native.cuecast_stop(Id, ref call.Raw));
        }

        /// <summary>Changes every such play.</summary>
        public bool Change(Call call, Change change, double value = 0)
        {
            using (call.Pin()) return Done(Native.cuecast_change(Id, ref call.Raw, (uint)change, value));
        }

        /// <summary>Adds an emitter, under an id that all machines share. `adopting` is a provisional one's key.</summary>
        public bool Spawn(ulong emitter, SoundPose pose, ulong? owner = null, uint world = 0, ulong? adopting = null)
        {
            Native.CuecastEmitter raw = Describe(pose, owner, world, adopting);
            return Done(Native.cuecast_spawn(Id, emitter, ref raw));
        }

        internal static Native.CuecastEmitter Describe(SoundPose pose, ulong? owner, uint world, ulong? adopting) => new Native.CuecastEmitter
        {
            size = SizeOf<Native.CuecastEmitter>.Bytes,
            flags = (uint)((owner.HasValue ? Native.EMITTER_OWNED : 0) | (adopting.HasValue ? Native.EMITTER_ADOPTING : 0)),
            pose = pose.Raw,
            owner = owner ?? 0,
            adopting = adopting ?? 0,
            world = world,
        };

        /// <summary>Places a player's ears. Tell a client its own, and the server everybody's.</summary>
        public bool SetListener(ulong player, SoundPose pose)
        {
            lock (ears)
            {
                ears[0] = pose.Raw;
                return Done(Native.cuecast_set_listeners(Id, player, ears, (UIntPtr)1));
            }
        }

        /// <summary>The same with none, for a lobby, or up to four, for a split screen.</summary>
        public bool SetListeners(ulong player, SoundPose[] poses, int? count = null)
        {
            lock (ears)
            {
                UIntPtr used = Count(ears, (int)Count(poses, count));
                for (int index = 0; index < (int)used; index++) ears[index] = poses[index].Raw;
                return Done(Native.cuecast_set_listeners(Id, player, ears, used));
            }
        }

        /// <summary>Removes an emitter. Its loops fade.</summary>
        public bool Despawn(ulong emitter) => Done(Native.cuecast_despawn(Id, emitter));

        /// <summary>Moves an emitter. Its sounds glide there.</summary>
        public bool MoveEmitter(ulong emitter, SoundPose pose) => Done(Native.cuecast_move_emitter(Id, emitter, ref pose.Raw));

        /// <summary>Moves an emitter. Its sounds jump there.</summary>
        public bool TeleportEmitter(ulong emitter, SoundPose pose) => Done(Native.cuecast_teleport_emitter(Id, emitter, ref pose.Raw));

        /// <summary>Hands an emitter to a player, or to nobody.</summary>
        public bool SetOwner(ulong emitter, ulong? owner) => Done(Native.cuecast_set_owner(Id, emitter, owner ?? Native.NOBODY));

        /// <summary>Moves an emitter to another world.</summary>
        public bool SetEmitterWorld(ulong emitter, uint world) => Done(Native.cuecast_set_emitter_world(Id, emitter, world));

        /// <summary>Shapes the sounds that are played on an emitter from now on. `points` is X, Y and Z for each of up to 64, from it.</summary>
        public bool SetShape(ulong emitter, SoundShape shape, double[] points = null) => Done(Native.cuecast_set_shape(Id, emitter, (uint)shape, points, (UIntPtr)((int)Count(points) / 3)));

        /// <summary>Gives an emitter a named point, at an offset on its own axes.</summary>
        public bool SetPoint(ulong emitter, Name point, SoundPose offset) => Done(Native.cuecast_set_point(Id, emitter, point.Bytes, ref offset.Raw));

        /// <summary>Sets a signal on an emitter. One that has `values` takes their places, from 0.</summary>
        public bool SetSignal(ulong emitter, Signal signal, float value) => Done(Native.cuecast_set_signal(Id, emitter, signal.Id, value));

        /// <summary>Sets a signal for every sound whose emitter has no value of its own.</summary>
        public bool SetGlobalSignal(Signal signal, float value) => Done(Native.cuecast_set_global_signal(Id, signal.Id, value));

        /// <summary>Puts a player on a team, or on none.</summary>
        public bool SetTeam(ulong player, uint? team) => Done(Native.cuecast_set_team(Id, player, team ?? Native.NO_TEAM));

        /// <summary>Moves a player's listeners to another world.</summary>
        public bool SetPlayerWorld(ulong player, uint world) => Done(Native.cuecast_set_player_world(Id, player, world));

        /// <summary>Makes a spectator hear what another player hears, or no longer.</summary>
        public bool Follow(ulong spectator, ulong? followed) => Done(Native.cuecast_follow(Id, spectator, followed ?? Native.NOBODY));

        /// <summary>Keeps the sounds that a player owns from all others but these.</summary>
        public bool Hide(ulong player, ulong[] exceptFrom = null, int? count = null) => Done(Native.cuecast_hide(Id, player, exceptFrom, Count(exceptFrom, count)));

        /// <summary>Undoes that.</summary>
        public bool Reveal(ulong player) => Done(Native.cuecast_reveal(Id, player));

        /// <summary>Forgets a player who has left.</summary>
        public bool RemovePlayer(ulong player) => Done(Native.cuecast_remove_player(Id, player));

        /// <summary>Gives one player a budget of their own.</summary>
        public bool SetBudget(ulong player, uint bytesPerSecond) => Done(Native.cuecast_set_budget(Id, player, bytesPerSecond));

        /// <summary>For a kill cam: plays a viewer what a subject heard over up to the last 10 s.</summary>
        public bool StartReplay(ulong viewer, ulong subject, double seconds) => Done(Native.cuecast_start_replay(Id, viewer, subject, seconds));

        /// <summary>Ends that early.</summary>
        public bool StopReplay(ulong viewer) => Done(Native.cuecast_stop_replay(Id, viewer));

        /// <summary>Lets one world's sounds be heard in another, muffled. A cutoff of 0 seals it again.</summary>
        public bool SetBleed(uint from, uint to, float volumeDb, float lowpassHz) => Done(Native.cuecast_set_bleed(Id, from, to, volumeDb, lowpassHz));

        /// <summary>Stops every sound that was played in a scope.</summary>
        public bool EndScope(uint scope) => Done(Native.cuecast_end_scope(Id, scope));

        /// <summary>Sets how fast the game runs, from 0, which is paused, to 16.</summary>
        public bool SetTimeScale(float scale) => Done(Native.cuecast_set_time_scale(Id, scale));

        /// <summary>Opens a portal by a share from 0 to 1.</summary>
        public bool OpenPortal(Name portal, float open, uint world = 0) => Done(Native.cuecast_open_portal(Id, world, portal.Bytes, open));

        /// <summary>Takes a world's level away.</summary>
        public bool ClearLevel(uint world = 0) => Done(Native.cuecast_clear_level(Id, world));
    }
}
