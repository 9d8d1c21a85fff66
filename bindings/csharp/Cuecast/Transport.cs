using System;

namespace Cuecast
{
    /// <summary>What has happened.</summary>
    public enum EventKind
    {
        /// <summary>A player has connected.</summary>
        Joined = Native.EVENT_JOINED,
        /// <summary>A player has gone.</summary>
        Left = Native.EVENT_LEFT,
        /// <summary>A player's bank has other names or rules.</summary>
        BankDiffers = Native.EVENT_BANK_DIFFERS,
        /// <summary>Somebody was not let in, or an authority's call did nothing.</summary>
        Refused = Native.EVENT_REFUSED,
        /// <summary>An authority's server knows nothing of the game: describe it now. A join follows for each player.</summary>
        Attached = Native.EVENT_ATTACHED,
        /// <summary>It has lost its server, and tries again by itself.</summary>
        Detached = Native.EVENT_DETACHED,
    }

    /// <summary>Something that a server's socket or an authority has learnt.</summary>
    public struct Event
    {
        /// <summary>What it is. Ignore any that you do not know.</summary>
        public EventKind Kind;

        /// <summary>Whom it concerns.</summary>
        public ulong? Player;

        /// <summary>Why, for a log. It may be empty.</summary>
        public string Message;

        internal static bool Poll(Handle source, byte[] buffer, out Event news)
        {
            var raw = new Native.CuecastEvent { size = SizeOf<Native.CuecastEvent>.Bytes };
            news = default(Event);
            lock (buffer)
            {
                if (!source.Done(Native.cuecast_poll_event(source.Id, ref raw, buffer, Handle.Count(buffer)))) return false;
                news.Message = Handle.Decode(buffer);
            }
            news.Kind = (EventKind)raw.kind;
            news.Player = raw.player == Native.NOBODY ? (ulong?)null : raw.player;
            return true;
        }
    }

    /// <summary>Keys, and the tokens that they issue. Never give a player the key.</summary>
    public static class Tokens
    {
        /// <summary>Makes a key, which a server and whoever issues its tokens share.</summary>
        public static string GenerateKey()
        {
            var key = new byte[Native.MAX_SECRET_BYTES];
            Handle.Check(Native.cuecast_generate_key(key, Handle.Count(key)));
            return Handle.Decode(key);
        }

        /// <summary>Issues a token for a player, or with null for the authority.</summary>
        public static string Issue(string key, ulong? player, DateTimeOffset expires, string matchId = null)
        {
            var token = new byte[Native.MAX_SECRET_BYTES];
            ulong seconds = (ulong)Math.Max(0, expires.ToUnixTimeSeconds());
            Handle.Check(Native.cuecast_issue_token(Handle.Encode(key), Handle.Encode(matchId), player ?? Native.NOBODY, seconds, token, Handle.Count(token)));
            return Handle.Decode(token);
        }
    }

    /// <summary>A ready transport, for a game that does not carry the datagrams itself.</summary>
    public sealed class Socket : Handle
    {
        readonly byte[] message = new byte[1024];

        Socket() { }

        /// <summary>Opens a server's, at an address such as "0.0.0.0:7450". With no key it trusts anybody.</summary>
        public static Socket Listen(string address, string key)
        {
            var socket = new Socket();
            Check(Native.cuecast_listen(Encode(address), Encode(key), out socket.Id));
            return socket;
        }

        /// <summary>Starts to join a server. The token is null if that has no key.</summary>
        public static Socket Connect(string address, ulong player, string token, double now)
        {
            var socket = new Socket();
            Check(Native.cuecast_connect(Encode(address), player, Encode(token), now, out socket.Id));
            return socket;
        }

        /// <summary>The port that a server's listens on.</summary>
        public int Port
        {
            get
            {
                Done(Native.cuecast_port(Id, out ushort port));
                return port;
            }
        }

        /// <summary>Receives, updates a machine and sends. Call it in place of the machine's own update.</summary>
        public void Update(Machine machine, double now)
        {
            Done(Native.cuecast_update_socket(Id, machine.Id, now));
            GC.KeepAlive(machine);
        }

        /// <summary>Takes the oldest event.</summary>
        public bool PollEvent(out Event news) => Event.Poll(this, message, out news);

        /// <summary>Closes a player's connection.</summary>
        public void Kick(ulong player) => Done(Native.cuecast_kick(Id, player));
    }

    /// <summary>A game server's connection to `cuecast serve`. Describe the game anew each time that it attaches.</summary>
    public sealed class Authority : Target
    {
        readonly byte[] message = new byte[1024];

        /// <summary>Starts to attach. Calls are dropped until it has.</summary>
        public Authority(string address, string token, Bank bank)
        {
            bank.Done(Native.cuecast_attach(Encode(address), Encode(token), bank.Id, out Id));
        }

        /// <summary>Call it once a tick. It sends what the game has said since the last.</summary>
        public void Update(double now) => Done(Native.cuecast_update_authority(Id, now));

        /// <summary>Takes the oldest event.</summary>
        public bool PollEvent(out Event news) => Event.Poll(this, message, out news);

        /// <summary>Closes a player's connection.</summary>
        public void Kick(ulong player) => Done(Native.cuecast_kick(Id, player));

        /// <summary>Gives a world one of the levels that the server was started with.</summary>
        public void SetLevel(string name, uint world = 0) => Done(Native.cuecast_set_level_by_name(Id, world, Encode(name)));
    }
}
