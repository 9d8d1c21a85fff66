//! Traces that a game saves on machines whose clocks have nothing in common.

use std::collections::VecDeque;
use std::time::Duration;

use cuecast::trace::Writer;
use cuecast::*;

use crate::{assert_says, run};

const ANA: PlayerId = PlayerId(7);
const GUN: EmitterId = EmitterId(1);
const FRAME: Duration = Duration::from_millis(10);
/// Each way.
const LAG_FRAMES: u32 = 5;

#[test]
fn clocks_are_lined_up_across_a_restart_of_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let mut bank = Bank::new();
    let spec = CueSpec::spatial(Sound::tone(440.0, 0.5));
    let bell = bank.add("bell", spec.clone()).unwrap();
    let shot = bank.add("shot", spec.trigger(Trigger::Owner)).unwrap();
    let start = |name: &str, mut audio: Cuecast| {
        audio.set_listeners(ANA, &[[0, 0, 0].into()]);
        audio.spawn(GUN, Emitter::at([3, 0, 4]).owned_by(ANA));
        (audio, Writer::create(folder.path().join(format!("{name}.trace.jsonl")), name).unwrap())
    };
    let mut client = start("Ana", Setup::new(&bank).output(Output::Commands).client(ANA));
    // In order of name, the second server comes first.
    for (life, name, epoch_s) in [(0, "server", 500), (1, "after", 86_400)] {
        let mut server = start(name, Cuecast::dedicated(&bank));
        server.0.set_veto(|_| false);
        let mut link = VecDeque::new();
        for frame in 600 * life..600 * (life + 1) {
            let clocks =
                [9000, epoch_s].map(|epoch_s| Duration::from_secs(epoch_s) + FRAME * frame);
            while let Some((_, from, bytes)) =
                link.pop_front_if(|it: &mut (u32, Peer, Vec<u8>)| it.0 <= frame)
            {
                match from {
                    Peer::Server => client.0.handle_datagram(clocks[0], from, &bytes),
                    _ => server.0.handle_datagram(clocks[1], from, &bytes),
                }
            }
            let machines = [(&mut client, Peer::Player(ANA)), (&mut server, Peer::Server)];
            for (((audio, trace), me), now) in machines.into_iter().zip(clocks) {
                audio.update(now);
                match (me, frame % 600) {
                    (Peer::Server, 300) => drop(audio.play(bell.on(GUN))),
                    (Peer::Player(_), 400) => drop(audio.play(shot.on(GUN))),
                    _ => {}
                }
                trace.save(audio).unwrap();
                while let Some((_, bytes)) = audio.poll_datagram() {
                    link.push_back((frame + LAG_FRAMES, me, bytes));
                }
            }
        }
    }
    drop(client);

    let story = run(folder.path(), &["explain", "."], 0);
    let before = |phrase| {
        let pieces = story.rmatch_indices(phrase).map(|(at, _)| &story[..at]);
        pieces
            .map(|it| it.rsplit([' ', '\n']).next().unwrap().parse().unwrap())
            .collect::<Vec<f64>>()
    };
    let (times_s, late_ms) = (before(" s  bell"), before(" ms after the call"));
    assert!(
        matches!(times_s[..], [b, a] if (a - 3.0).abs() < 0.03 && (b - 9.0).abs() < 0.03),
        "{story}"
    );
    assert!(matches!(late_ms[..], [50.0..150.0, 50.0..150.0]), "{story}");
    let phrases = [
        "Called by Ana. Ana asked the server to relay it. The server refused it: the game vetoed it.",
        "it was cut: the server refused it.",
    ];
    assert_says(&story, &phrases);
    assert!(!story.contains("warning"), "{story}");
}
