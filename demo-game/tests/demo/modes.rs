//! The modes that need no display.

use std::net::UdpSocket;

use crate::process::{Running, demo, peak, read_wav};

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_records_a_bot_match() {
    let folder = tempfile::tempdir().unwrap();
    let output = demo(&[]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(!String::from_utf8_lossy(&output.stderr).contains("panic"), "{output:?}");

    let out = folder.path().join("demo-out");
    let mut recordings = Vec::new();
    for name in ["Alpha", "Bravo", "Delta", "Echo", "Foxtrot", "Golf"] {
        let samples = read_wav(&out.join(format!("{name}.wav")));
        assert!(samples.len().abs_diff(45 * 96_000) < 1000, "{name} has {}", samples.len());
        // There is music throughout, and gunfire over it.
        assert!(samples.chunks(96_000).all(|second| peak(second) > 0.005), "{name} has a gap");
        assert!(peak(&samples) > 0.3 && !recordings.contains(&samples));
        recordings.push(samples);
        assert!(out.join(format!("{name}.trace.jsonl")).is_file());
    }
    let trace = std::fs::read_to_string(out.join("server.trace.jsonl")).unwrap();
    assert!(trace.contains("not_in_audience"));
    let report = std::fs::read_to_string(out.join("report.html")).unwrap();
    assert!(report.contains("generator room") && report.contains("id=\"recording-5\""));
}

#[test]
fn a_recording_replaces_an_earlier_matchs_files_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    std::fs::write(file("Zulu.wav"), "the user's own").unwrap();
    for bots in ["3", "2"] {
        let mut command = demo(&["record", "--seconds", "1", "--bots", bots, "--out"]);
        assert!(command.arg(folder.path()).output().unwrap().status.success());
        assert_eq!(file("Delta.trace.jsonl").exists(), bots == "3");
        assert_eq!(file("Delta.wav").exists(), bots == "3");
    }
    assert!(file("Bravo.wav").exists() && file("Zulu.wav").exists());
}

#[cfg(unix)]
#[test]
fn a_dedicated_server_takes_a_player_and_tells_them_when_it_is_stopped() {
    use cuecast_demo_game::net::{Clock, Session};

    use crate::process::{Running, wait_until};
    use crate::rig::{SOUNDS, plays};

    let mut server = Running::start(&mut demo(&["dedicated", "127.0.0.1:0", "--bots", "1"]));
    let address = server.says("listening on ").parse().unwrap();
    let (mut session, me) = Session::join(&SOUNDS, address, cuecast::Output::Commands).unwrap();
    let (mut clock, mut has_music) = (Clock::start(), false);
    wait_until("the music plays", || {
        for now in clock.due() {
            session.tick(now, &[]).unwrap();
            has_music |= !plays(&session.machine(me).records, "music").is_empty();
        }
        has_music
    });
    assert_eq!(server.says("2 playing: "), "Alpha, Bravo");

    server.terminate();
    assert_eq!(server.ends(), Some(0));
    let mut ended = None;
    wait_until("the client is told", || {
        ended = clock.due().into_iter().find_map(|now| session.tick(now, &[]).err());
        ended.is_some()
    });
    assert!(ended.unwrap().to_string().contains("the server has closed"));
}

#[test]
fn what_cannot_be_done_is_said_with_status_two() {
    let (file, busy) =
        (tempfile::NamedTempFile::new().unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (path, address) = (file.path().to_str().unwrap(), busy.local_addr().unwrap().to_string());
    let cases: [(&[&str], &str); 4] = [
        (&["record", "--out", path], "cannot write to"),
        (&["dedicated", &address], "cannot open 127.0.0.1"),
        (&["join", "127.0.0.1"], "it should be like 127.0.0.1:7450"),
        (&["--bots", "12"], "12 is not in"),
    ];
    for (arguments, message) in cases {
        let output = demo(arguments).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(message), "{arguments:?}: {said}");
    }
}

#[test]
fn a_saved_bank_is_reloaded_and_a_broken_one_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("bank.toml"), include_str!("../../src/bank.toml"));
    std::fs::write(&path, text).unwrap();
    let server =
        Running::start(demo(&["dedicated", "127.0.0.1:0", "--bots", "0", "--bank"]).arg(&path));
    server.says("listening on");
    std::fs::write(&path, text.replace("say F AY T", "say F QQ T")).unwrap();
    assert!(server.says("kept the old bank").contains("no such sound"));
    std::fs::write(&path, text.replace("volume_db = -9", "volume_db = -20")).unwrap();
    server.says("reloaded the bank");
}
