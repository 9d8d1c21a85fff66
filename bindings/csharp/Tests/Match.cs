// Plays a two-client match, and checks what both players hear and that no frame makes garbage.
// Run it in the folder of the C library's test, whose bank it shares.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Text;
using System.Threading;
using Cuecast;

static class Match
{
    const int Frames = 960, Second = 50;
    const ulong Car = 100;

    static Machine server;
    static Authority authority;
    static readonly Stopwatch clock = new Stopwatch();
    static SoundSocket listener;
    static readonly Machine[] clients = new Machine[2];
    static readonly SoundSocket[] sockets = new SoundSocket[2];
    static readonly SoundRenderer[] renderers = new SoundRenderer[2];
    static readonly float[][] heard = { new float[2 * Frames * Second], new float[2 * Frames * Second] };
    static readonly float[] block = new float[2 * Frames];
    static readonly ArraySegment<byte> buffer = new ArraySegment<byte>(new byte[2000], 7, Machine.MaxDatagramBytes);
    static double now;
    static int joins;

    static void Check(bool holds, string what)
    {
        if (!holds) throw new Exception("failed: " + what);
    }

    static void Throws(Action act, string part)
    {
        try { act(); }
        catch (Exception error)
        {
            Check(error.Message.Contains(part), error.Message);
            return;
        }
        Check(false, "nothing said " + part);
    }

    // Runs for a second.
    static void Run(Action eachTick = null)
    {
        for (int tick = 0; tick < Second; tick++, now += 0.02)
        {
            eachTick?.Invoke();
            if (authority != null)
            {
                // The other process keeps real time.
                while (clock.Elapsed.TotalSeconds < now) Thread.Sleep(1);
                authority.Update(now);
                while (authority.PollEvent(out NetEvent news)) joins += news.Kind == NetEventKind.Joined ? 1 : 0;
            }
            else if (listener != null)
            {
                listener.Update(now);
                while (listener.PollEvent(out NetEvent news)) joins += news.Kind == NetEventKind.Joined ? 1 : 0;
            }
            else
            {
                server.Update(now);
                while (server.PollDatagram(buffer, out ArraySegment<byte> datagram, out ulong? to)) clients[to.Value].HandleDatagram(now, null, datagram);
            }
            for (ulong id = 0; id < 2; id++)
            {
                if (sockets[id] != null) sockets[id].Update(now);
                else clients[id].Update(now);
                while (sockets[id] == null && clients[id].PollDatagram(buffer, out ArraySegment<byte> datagram, out ulong? _)) server.HandleDatagram(now, id, datagram);
                renderers[id].Render(block, 2);
                block.CopyTo(heard[id], tick * block.Length);
            }
        }
    }

    // For how many hundredths of the latest second a tone was in one of a player's ears.
    static int Sounded(int id, int ear, double hz)
    {
        int count = 0;
        for (int start = 0; start < 48000; start += 480)
        {
            double real = 0, imaginary = 0;
            for (int frame = 0; frame < 480; frame++)
            {
                double sample = heard[id][2 * (start + frame) + ear] * (1 - Math.Cos(2 * Math.PI * frame / 480));
                real += sample * Math.Cos(2 * Math.PI * hz * frame / 48000);
                imaginary += sample * Math.Sin(2 * Math.PI * hz * frame / 48000);
            }
            count += Math.Sqrt(real * real + imaginary * imaginary) / 240 > 0.02 ? 1 : 0;
        }
        return count;
    }

    // The server's side is this process's own, or else the authority of the one at `address`.
    static void Play(Bank bank, Level level, string key, string address = null)
    {
        joins = 0;
        if (authority == null)
        {
            server = new Machine(bank, new Setup { Role = Role.Dedicated });
            listener = key == null ? null : SoundSocket.Listen(server, "127.0.0.1:0", key);
            address = key == null ? null : "127.0.0.1:" + listener.Port;
            server.SetLevel(level);
        }
        Target game = authority ?? (Target)server;
        for (ulong id = 0; id < 2; id++)
        {
            clients[id] = new Machine(bank, new Setup { Role = Role.Client, Player = id, Output = Output.Offline });
            renderers[id] = clients[id].TakeRenderer();
            clients[id].SetLevel(level);
            sockets[id] = key == null ? null : SoundSocket.Connect(clients[id], address, Tokens.Issue(key, id, DateTimeOffset.UtcNow.AddMinutes(5)));
        }
        Run();
        for (ulong id = 0; id < 2; id++)
        {
            // Player 1 is ten metres to the right, and has turned right: the shot is behind, and the shed ahead.
            SoundPose pose = id == 0 ? new SoundPose(0, 0, 0) : SoundPose.FromUnity(10, 0, 0, 0, 0.7071f, 0, 0.7071f);
            foreach (Target target in new[] { game, clients[id] })
            {
                target.Spawn(id, pose, owner: id);
                target.SetListener(id, pose);
            }
        }
        Run();
        Check(clients[0].Status == Status.Connected && joins == (key == null ? 0 : 2), "both have joined");

        SpatialCue shot = bank.Spatial("shot"), engine = bank.Spatial("engine");
        GlobalCue radio = bank.Global("radio");
        Signal revs = bank.Signal("revs");
        ulong[] first = { 0 };
        clients[0].Play(shot.On(0).Key(7));
        game.Play(shot.On(0).Key(7));
        game.Play(radio.Everywhere().Except(first));
        Run();
        Check(Math.Abs(Sounded(0, 0, 3000) - 20) < 3 && Sounded(0, 0, 1000) < 3 && Sounded(0, 0, 1500) < 3, "the shooter hears it once, first-person");
        Check(Math.Abs(Sounded(1, 0, 1000) - 20) < 3 && Math.Abs(Sounded(1, 0, 1500) - 20) < 3, "the other hears it and the radio once");
        Check(clients[1].TryGetSubtitle(0, out Subtitle caption) && caption.Text == "Knall, \u00fcbel" && Math.Abs(caption.BearingDeg) > 179, "its caption is behind");

        // In Unity, forward is to the left of somebody who has turned right.
        Setting[] settings = { new Setting { Signal = revs, Value = 1 } };
        game.Spawn(Car, SoundPose.FromUnity(10, 0, 10));
        game.Play(engine.On(Car).With(settings));
        Run();
        Check(Sounded(1, 0, 2000) > 70 && Sounded(1, 1, 2000) == 0, "the engine is revving, on the left");

        if (authority == null) CheckOwnServer(bank);

        foreach (Handle handle in new Handle[] { sockets[0], sockets[1], listener, game, clients[0], clients[1], renderers[0], renderers[1] }) handle?.Dispose();
        Throws(() => game.Update(now), "no living");
        Check(!renderers[0].Render(block, 2) && Array.TrueForAll(block, sample => sample == 0), "a renderer that is gone is silent");
    }

    static void CheckOwnServer(Bank bank)
    {
        SpatialCue shot = bank.Spatial("shot"), engine = bank.Spatial("engine");
        server.SetFilter(query => !(query.Is(engine) && query.Player == 1));
        Run();
        Run();
        Check(Sounded(1, 0, 2000) == 0 && Sounded(0, 1, 2000) > 95, "the filter keeps the engine from one player");
        server.SetFilter(query => server.Despawn(Car));
        Throws(() => Run(), "a callback cannot");

        server.SetFilter(query => query.Place.HasValue);
        var wall = new SoundMaterial("soundproof");
        clients[1].SetObstacles((ref SoundRay ray) => ray.Hit(ray.MaxM / 2, ray.Direction, wall));
        Run();
        Run();
        Check(clients[1].IsPlaying(engine.On(Car), out Playing playing) && !playing.IsPaused && Sounded(1, 0, 2000) == 0, "the game's wall is in the way");

        Signal revs = bank.Signal("revs");
        Setting[] settings = { new Setting { Signal = revs, Value = 1 }, default(Setting) };
        var counts = new Dictionary<SpatialCue, int> { { shot, 0 } };
        Feed feed = clients[0].PlayFeed(bank.Spatial("chat").On(0), 48000, 1);
        var speech = new float[Frames];
        for (int frame = 0; frame < Frames; frame++) speech[frame] = 0.25f * (float)Math.Sin(2 * Math.PI * 900 * frame / 48000);
        ulong[] first = { 0, 1 };
        var door = new Name("door");
        ulong tick = 0;
        Action busy = () =>
        {
            server.MoveEmitter(Car, SoundPose.FromUnity(10, 0, 10 + tick % 2 * 0.01));
            server.SetSignal(Car, revs, tick % 2);
            server.OpenPortal(door, tick % 2);
            server.Play(shot.On(0).Key(100 + tick++).With(settings, 1).ToPlayers(first, 1));
            server.Play(shot.On(999));
            counts[shot] += feed.Push(speech);
            clients[0].SetListener(0, new SoundPose(0, 0, 0));
            clients[0].IsPlaying(engine.On(Car), out playing);
            for (int index = 0; clients[0].TryGetSubtitle(index, out Subtitle subtitle); index++) { }
            Library.PollWarning(out string warning);
        };
        Run(busy);
        long before = GC.GetAllocatedBytesForCurrentThread();
        Run(busy);
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        GC.KeepAlive(new byte[100]);
        Check(GC.GetAllocatedBytesForCurrentThread() - before > garbage, "garbage can be seen");
        Check(garbage == 0 && clients[0].Played > 50, garbage + " bytes of garbage");
        Check(Sounded(0, 0, 900) > 90, "the feed is heard");
        Check(!server.Despawn(999) && Library.Reason == "unknown_emitter", "a refusal says why");
        Check(server.TryGetLink(1, out Link link) && link.BytesSent > 0 && !link.BankDiffers, "a link has carried something");
        Throws(() => shot.On(0).Except(first).Except(first), "one list");
        feed.Dispose();
    }

    static void CheckOwnMixer()
    {
        const string text = "format = 1\ncue.hum = { kind = 'spatial', loop = true, graph = { oscillator = 'sine', hz = 100 } }";
        using (var bank = new Bank("made.toml", path => path == "made.toml" ? Encoding.UTF8.GetBytes(text) : null))
        using (var machine = new Machine(bank, new Setup { Output = Output.Commands }))
        {
            machine.SetListener(0, new SoundPose(0, 0, 0));
            machine.Update(7);
            machine.Play(bank.Spatial("hum").At(SoundPose.FromUnity(0, 0, 3)));
            MixerCommand command;
            while (machine.PollCommand(out command) && command.Kind != CommandKind.Start) { }
            Check(command.IsNew && command.IsLooped && command.AtS == 7 && command.Place.Value.Z == -3, "a start says when and where");
            var samples = new float[command.Frames * command.Channels];
            machine.StartSamples(samples);
            Check(Array.Exists(samples, sample => sample > 0.1) && machine.StartFalloff(command.MaxDistanceM) == 0, "it has samples and a falloff");
        }
    }

    // It may be given the addresses of a `cuecast serve`, as the C library's test is.
    static void Main(string[] addresses)
    {
        using (var bank = new Bank("bank.toml", File.ReadAllBytes))
        using (var level = new Level("level.toml"))
        {
            Play(bank, level, null);
            Console.WriteLine("ok: over the game's own netcode");
            Play(bank, level, Tokens.GenerateKey());
            Console.WriteLine("ok: over UDP, with tokens");
            if (addresses.Length == 2)
            {
                string key = Environment.GetEnvironmentVariable("CUECAST_KEY");
                DateTimeOffset expires = DateTimeOffset.UtcNow.AddMinutes(5);
                Throws(() => new Authority(addresses[1], Tokens.Issue(key, 1, expires), bank), "token");
                authority = new Authority(addresses[1], Tokens.Issue(key, null, expires), bank);
                now = 0;
                clock.Start();
                Play(bank, level, key, addresses[0]);
                Console.WriteLine("ok: as the authority of a dedicated server");
            }
            CheckOwnMixer();
            Throws(() => bank.Spatial("shoot"), "did you mean `shot`?");
            Throws(() => new Bank("gr\u00fc\u00df.toml"), "gr\u00fc\u00df.toml");
            Console.WriteLine("ok: the game's own files and mixer, and mistakes");
        }
    }
}
