// Plays a two-client match, and checks what both players hear and that no frame makes garbage.
// Run it in the folder of the C library's test, whose bank it shares.
using System;
using Cuecast;

static class Match
{
    const int Frames = 960, Second = 50;
    const ulong Car = 100;

    static Machine server;
    static Socket listener;
    static readonly Machine[] clients = new Machine[2];
    static readonly Socket[] sockets = new Socket[2];
    static readonly Renderer[] renderers = new Renderer[2];
    static readonly float[][] heard = { new float[2 * Frames * Second], new float[2 * Frames * Second] };
    static readonly float[] block = new float[2 * Frames];
    static readonly byte[] datagram = new byte[Machine.MaxDatagramBytes];
    static double now;
    static int joins;

    static void Check(bool holds, string what)
    {
        if (!holds) throw new Exception("failed: " + what);
    }

    static void Throws(Action act, string part)
    {
        try { act(); }
        catch (CuecastException error)
        {
            Check(error.Message.Contains(part), error.Message);
            return;
        }
        Check(false, "nothing said " + part);
    }

    // Runs for a second, through sockets if there is a listener.
    static void Run(Action eachTick = null)
    {
        for (int tick = 0; tick < Second; tick++, now += 0.02)
        {
            eachTick?.Invoke();
            if (listener != null)
            {
                listener.Update(server, now);
                while (listener.PollEvent(out Event news)) joins += news.Kind == EventKind.Joined ? 1 : 0;
            }
            else
            {
                server.Update(now);
                while (server.PollDatagram(datagram, out int length, out ulong? to)) clients[to.Value].HandleDatagram(now, null, datagram, length);
            }
            for (ulong id = 0; id < 2; id++)
            {
                if (listener != null) sockets[id].Update(clients[id], now);
                else clients[id].Update(now);
                while (listener == null && clients[id].PollDatagram(datagram, out int length, out ulong? _)) server.HandleDatagram(now, id, datagram, length);
                renderers[id].Render(block);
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

    static void Play(Bank bank, Level level, string key)
    {
        server = new Machine(bank, new Setup { Role = Role.Dedicated });
        listener = key == null ? null : Socket.Listen("127.0.0.1:0", key);
        server.SetLevel(level);
        for (ulong id = 0; id < 2; id++)
        {
            clients[id] = new Machine(bank, new Setup { Role = Role.Client, Player = id, Output = Output.Offline });
            renderers[id] = clients[id].TakeRenderer();
            clients[id].SetLevel(level);
            if (key != null) sockets[id] = Socket.Connect("127.0.0.1:" + listener.Port, id, Tokens.Issue(key, id, DateTimeOffset.UtcNow.AddMinutes(5)), now);
            // Player 1 is ten metres to the right, and has turned right: the shot is behind, and the shed ahead.
            Pose pose = id == 0 ? new Pose(0, 0, 0) : Pose.FromUnity(10, 0, 0, 0, 0.7071f, 0, 0.7071f);
            foreach (Machine machine in new[] { server, clients[id] })
            {
                machine.Spawn(id, pose, owner: id);
                machine.SetListener(id, pose);
            }
        }
        Run();
        Run();
        Check(clients[0].Status == Status.Connected && joins == (key == null ? 0 : 2), "both have joined");

        SpatialCue shot = bank.Spatial("shot"), engine = bank.Spatial("engine");
        GlobalCue radio = bank.Global("radio");
        Signal revs = bank.Signal("revs");
        ulong[] first = { 0 };
        clients[0].Play(shot.On(0).Key(7));
        server.Play(shot.On(0).Key(7));
        server.Play(radio.Everywhere().Except(first));
        Run();
        Check(Math.Abs(Sounded(0, 0, 3000) - 20) < 3 && Sounded(0, 0, 1000) < 3 && Sounded(0, 0, 1500) < 3, "the shooter hears it once, first-person");
        Check(Math.Abs(Sounded(1, 0, 1000) - 20) < 3 && Math.Abs(Sounded(1, 0, 1500) - 20) < 3, "the other hears it and the radio once");
        Check(clients[1].TryGetSubtitle(0, out Subtitle caption) && caption.Text == "Knall, \u00fcbel" && Math.Abs(caption.BearingDeg) > 179, "its caption is behind");

        // In Unity, forward is to the left of somebody who has turned right.
        Setting[] settings = { new Setting { Signal = revs, Value = 1 } };
        server.Spawn(Car, Pose.FromUnity(10, 0, 10));
        server.Play(engine.On(Car).With(settings));
        Run();
        Check(Sounded(1, 0, 2000) > 70 && Sounded(1, 1, 2000) == 0, "the engine is revving, on the left");

        var door = new Name("door");
        ulong tick = 0;
        Action busy = () =>
        {
            server.MoveEmitter(Car, Pose.FromUnity(10, 0, 10 + tick % 2 * 0.01));
            server.SetSignal(Car, revs, tick % 2);
            server.OpenPortal(door, tick % 2);
            server.Play(shot.On(0).Key(100 + tick++).With(settings).ToPlayers(first));
            server.Play(shot.On(999));
            clients[0].SetListener(0, new Pose(0, 0, 0));
            clients[0].IsPlaying(engine.On(Car), out double position, out double length);
            for (int index = 0; clients[0].TryGetSubtitle(index, out Subtitle subtitle); index++) { }
        };
        Run(busy);
        long before = GC.GetAllocatedBytesForCurrentThread();
        Run(busy);
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        GC.KeepAlive(new byte[100]);
        Check(GC.GetAllocatedBytesForCurrentThread() - before > garbage, "garbage can be seen");
        Check(garbage == 0 && clients[0].Played > 50, garbage + " bytes of garbage");
        Check(!server.Despawn(999) && Handle.Message.Contains("emitter"), "a refusal says why");

        foreach (Handle handle in new Handle[] { sockets[0], sockets[1], listener, server, clients[0], clients[1], renderers[0], renderers[1] }) handle?.Dispose();
        Throws(() => server.Update(now), "no living machine");
        renderers[0].Render(block);
        Check(Array.TrueForAll(block, sample => sample == 0), "a renderer that is gone is silent");
    }

    static void Main()
    {
        using (var bank = new Bank("bank.toml"))
        using (var level = new Level("level.toml"))
        {
            Play(bank, level, null);
            Console.WriteLine("ok: over the game's own netcode");
            string key = Tokens.GenerateKey();
            Play(bank, level, key);
            Console.WriteLine("ok: over UDP, with tokens");
            Throws(() => bank.Spatial("shoot"), "did you mean `shot`?");
            Throws(() => new Bank("gr\u00fc\u00df.toml"), "gr\u00fc\u00df.toml");
            Throws(() => new Authority("127.0.0.1:1", Tokens.Issue(key, 1, DateTimeOffset.UtcNow), bank), "token");
            Console.WriteLine("ok: mistakes");
        }
    }
}
