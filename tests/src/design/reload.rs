//! Editing a bank while a game runs.

use std::time::Duration;
use std::{fs, thread};

use super::speech::write_tone;
use super::*;

fn next(watcher: &mut Watcher) -> Result<Bank, Error> {
    let mut polls = (0..2000).map(|_| {
        thread::sleep(Duration::from_millis(10));
        watcher.poll()
    });
    polls.find_map(|it| it).expect("the change was never noticed")
}

#[test]
fn an_edit_reaches_a_running_loop_and_a_broken_one_leaves_it_playing() {
    let folder = tempfile::tempdir().unwrap();
    let (path, sound) = (folder.path().join("bank.toml"), folder.path().join("hum.wav"));
    let save = |keys: &str| {
        fs::write(&path, format!("format = 1\n[cue.hum]\nkind = 'global'\nloop = true\n{keys}"))
            .unwrap()
    };
    write_tone(&sound, 500.0, 0.5);
    save("sounds = 'hum.wav'");
    let (bank, mut watcher) = Watcher::start(&path, Bank::load).unwrap();
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(bank.global("hum").unwrap());
    sim.until(1.0);

    save("graph.layer = ['hum.wav']");
    let error = next(&mut watcher).unwrap_err();
    assert!(error.line() == Some(5) && error.to_string().contains("`layers`"), "{error}");
    sim.until(2.0);

    save("graph.layers = ['hum.wav', { sound = 'hum.wav', pitch = 3 }]");
    let edited = next(&mut watcher).unwrap();
    sim.everywhere(|audio| audio.replace_bank(&edited));
    sim.until(3.0);

    write_tone(&sound, 1000.0, 0.25);
    let edited = next(&mut watcher).unwrap();
    sim.client(A).replace_bank(&edited);
    let tape = sim.tape(A, 4.0);
    assert!(tape.holds(500.0, 0.5, 3.0) && tape.lacks(1500.0, 0.5, 2.0));
    assert!(
        tape.holds(1500.0, 2.3, 3.0) && tape.holds(3000.0, 3.3, 4.0) && tape.lacks(500.0, 3.3, 4.0)
    );
}

#[test]
fn a_packed_bank_sounds_as_its_source_does() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/speech/bank.toml");
    let folder = tempfile::tempdir().unwrap();
    let packed = folder.path().join("bank.pack");
    Bank::pack(source, &packed).unwrap();
    let [first, second] = [Bank::load(source), Bank::load(packed)].map(|bank| {
        let bank = bank.unwrap();
        let mut sim = scene(&bank, &[2.0]);
        sim.server().play(bank.global("wins").unwrap());
        sim.server().play(bank.spatial("briefing").unwrap().on(THING));
        sim.until(0.6);
        (texts(sim.client(A)), sim.tape(A, 3.0).0)
    });
    assert!(first.0.len() == 2 && first == second, "{:?}", first.0);
}
