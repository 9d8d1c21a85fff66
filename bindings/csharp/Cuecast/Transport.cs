using System;
using System.Text;

namespace Cuecast
{
    /// <summary>What has happened.</summary>
    public enum NetEventKind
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
        /// <summary>A client's socket has been let in.</summary>
        Connected = Native.EVENT_CONNECTED,
        /// <summary>It has lost its server. Its machine's status says why.</summary>
        Disconnected = Native.EVENT_DISCONNECTED,
        /// <summary>The game at the other end has sent some bytes. Trust nothing in a player's.</summary>
        Message = Native.EVENT_MESSAGE,
    }

    /// <summary>Something that a socket or an authority has learnt.</summary>
    public struct NetEvent
    {
        /// <summary>What it is. Ignore any that you do not know.</summary>
        public NetEventKind Kind;

        /// <summary>Whom it concerns.</summary>
        public ulong? Player;

        /// <summary>A message's bytes, until the next event is taken.</summary>
        public ArraySegment<byte> Bytes;

        /// <summary>For any other event, why, for a log. It may be empty.</summary>
        public string Text => Encoding.UTF8.GetString(Bytes.Array, 0, Bytes.Count);

        internal static bool Poll(Handle source, byte[] buffer, out NetEvent news)
        {
            var raw = new Native.CuecastEvent { size = SizeOf<Native.CuecastEvent>.Bytes };
            news = default(NetEvent);
            if (!source.Done(Native.cuecast_poll_event(source.Id, ref raw, ref buffer[0], Handle.Count(buffer)))) return false;
            news.Bytes = new ArraySegment<byte>(buffer, 0, Math.Min((int)raw.length, buffer.Length - 1));
            news.Kind = (NetEventKind)raw.kind;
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
    public sealed class SoundSocket : Handle
    {
        readonly byte[] message = new byte[Machine.MaxDatagramBytes + 1];

        // Kept from being collected while this can update it.
        readonly Machine machine;

        SoundSocket(Machine machine) { this.machine = machine; }

        /// <summary>
        /// Opens a server's, at an address such as "0.0.0.0:7450". With no key it trusts anybody. If it keeps
        /// players, one who has gone keeps their listeners, team and emitters until they are removed.
        /// </summary>
        public static SoundSocket Listen(Machine server, string address, string key, bool keepPlayers = false)
        {
            var socket = new SoundSocket(server);
            Check(Native.cuecast_listen(server.Id, Encode(address), Encode(key), keepPlayers ? Native.LISTEN_KEEP_PLAYERS : 0u, out socket.Id));
            return socket;
        }

        /// <summary>Starts to join a client to a server. The token is null if that has no key.</summary>
        public static SoundSocket Connect(Machine client, string address, string token)
        {
            var socket = new SoundSocket(client);
            Check(Native.cuecast_connect(client.Id, Encode(address), Encode(token), out socket.Id));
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

        /// <summary>Receives, updates its machine and sends. Call it in place of the machine's own update.</summary>
        public void Update(double now) => Done(Native.cuecast_update(Id, now), machine);

        /// <summary>Queues one of the game's own messages for a player, or with null for the server. It may be lost or overtaken.</summary>
        public bool Send(ulong? player, ArraySegment<byte> bytes) => Done(Native.cuecast_send(Id, player ?? Native.NOBODY, ref First(bytes), (UIntPtr)bytes.Count));

        /// <summary>Takes the oldest event.</summary>
        public bool PollEvent(out NetEvent news) => NetEvent.Poll(this, message, out news);

        /// <summary>Closes a player's connection.</summary>
        public void Kick(ulong player) => Done(Native.cuecast_kick(Id, player));
    }

    /// <summary>A game server's connection to `cuecast serve`. Describe the game anew each time that it attaches.</summary>
    public sealed class Authority : Target
    {
        readonly byte[] message = new byte[Machine.MaxDatagramBytes + 1];

        /// <summary>Starts to attach. Calls are dropped until it has.</summary>
        public Authority(string address, string token, Bank bank)
        {
            bank.Done(Native.cuecast_attach(Encode(address), Encode(token), bank.Id, out Id));
        }

        /// <summary>Takes the oldest event.</summary>
        public bool PollEvent(out NetEvent news) => NetEvent.Poll(this, message, out news);

        /// <summary>Closes a player's connection.</summary>
        public void Kick(ulong player) => Done(Native.cuecast_kick(Id, player));

        /// <summary>Gives a world one of the levels that the server was started with.</summary>
        public void SetLevel(string name, uint world = 0) => Done(Native.cuecast_set_level_by_name(Id, world, Encode(name)));
    }
}
