//! `cuecast lint`, run as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use cuecast::trace::Writer;
use cuecast::{Bank, CueSpec, Emitter, EmitterId, Output, Peer, PlayerId, Setup, Sound, Trigger};
use serde_json::{Value, json};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The exit status, the output and the errors of a run in a folder.
fn lint(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cuecast"));
    let output = command.current_dir(folder).arg("lint").args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn faulty_project() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let bank = "format = 1\n[cue.radio]\nkind = \"global\"\nfeed = true\n";
    fs::write(folder.path().join("bank.toml"), bank).unwrap();
    let code = "fn f(bank: &cuecast::Bank) {\n    bank.local(\"radio\").unwrap();\n}\n";
    fs::write(folder.path().join("audio.rs"), code).unwrap();
    folder
}

#[test]
fn every_format_fails_on_a_fault_and_writes_nothing() {
    let folder = faulty_project();
    for format in ["text", "json", "sarif", "github", "markdown"] {
        let (status, output, _) = lint(folder.path(), &["--format", format]);
        assert!(status == 1 && output.contains("wrong-cue-kind"), "{output}");
        assert!(!output.contains('\u{1b}'), "a pipe gets no colours");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn json_has_findings_sites_and_unread_files() {
    let output = lint(faulty_project().path(), &[".", "--format", "json"]).1;
    let report: Value = serde_json::from_str(&output).unwrap();
    let pick =
        |value: &Value, keys: &[&str]| Value::from_iter(keys.iter().map(|&it| value[it].clone()));
    let (finding, site) = (&report["findings"][0], &report["sites"][0]);
    assert_eq!(pick(finding, &["severity", "path", "line"]), json!(["error", "audio.rs", 2]));
    assert_eq!(pick(&finding["related"][0], &["path", "line"]), json!(["bank.toml", 3]));
    assert_eq!(pick(site, &["line", "verdict", "sound"]), json!([2, "fault", "radio"]));
    assert_eq!(report["unread"], json!([]));
}

#[test]
fn what_cannot_run_exits_with_2() {
    let folder = faulty_project();
    let mistakes: [(&[&str], &str); 4] = [
        (&["nowhere"], "nowhere: no such file or folder"),
        (&["--config", "bank.toml"], "unknown key `cue`"),
        (&["--baseline", "old.toml"], "old.toml: no such file"),
        (&["--explain", "cliping"], "did you mean `clipping`?"),
    ];
    for (arguments, message) in mistakes {
        let (status, output, errors) = lint(folder.path(), arguments);
        assert!(status == 2 && output.is_empty() && errors.contains(message), "{errors}");
    }
}

#[test]
fn an_empty_folder_says_so_even_beside_json() {
    let (status, output, errors) = lint(tempfile::tempdir().unwrap().path(), &["--format", "json"]);
    assert!(status == 0 && errors.starts_with("Nothing to audit"), "{errors}");
    assert_eq!(serde_json::from_str::<Value>(&output).unwrap()["audited"], json!([]));
}

#[test]
fn a_written_baseline_lets_the_project_pass() {
    let folder = faulty_project();
    assert_eq!(lint(folder.path(), &["--write-baseline", "old.toml"]).0, 0);
    let printed = lint(folder.path(), &["--write-baseline", "-"]).1;
    assert_eq!(fs::read_to_string(folder.path().join("old.toml")).unwrap(), printed);
    assert_eq!(lint(folder.path(), &["--baseline", "old.toml"]).0, 0);
}

#[test]
fn every_listed_rule_is_explained() {
    let list = lint(&repository(), &["--rules"]).1;
    assert_eq!(list.lines().count(), cuecast_lint::rules().count());
    for name in list.lines().filter_map(|line| line.split(' ').next()) {
        let (status, output, _) = lint(&repository(), &["--explain", name]);
        assert!(status == 0 && output.starts_with(&format!("# {name} (")), "{output}");
    }
}

#[cfg(feature = "full")]
#[test]
fn our_own_examples_and_demo_are_clean() {
    // The demo's bank names sounds that it synthesises.
    for (folder, verdict) in
        [("examples", "No findings."), ("demo-game", "No findings, "), (".", "No findings, ")]
    {
        let (status, output, _) = lint(&repository(), &[folder]);
        assert!(status == 0 && output.contains(verdict), "{output}");
    }
}

/// A real server and client play a game with three right uses and four wrong ones.
#[test]
fn the_traces_of_a_playtest_give_away_its_bugs() {
    let mut bank = Bank::new();
    let spec = || CueSpec::spatial(Sound::tone(440.0, 0.05));
    let step = bank.add("step", spec().trigger(Trigger::Each)).unwrap();
    let shout = bank.add("shout", spec().trigger(Trigger::Owner)).unwrap();
    let reload = bank.add("reload", CueSpec::spatial(Sound::tone(440.0, 1.5))).unwrap();
    let [jump, rifle, impact, door] =
        ["jump", "rifle", "impact", "door"].map(|name| bank.add(name, spec()).unwrap());
    let (me, body, here) = (PlayerId(1), EmitterId(1), [3.0, 0.0, 0.0]);
    let setup = || Setup::new(&bank).output(Output::Commands).trace(true);
    let mut machines = [setup().dedicated(), setup().client(me)];

    for tick in 0..500 {
        let now = Duration::from_millis(20 * tick);
        for (is_client, audio) in [false, true].into_iter().zip(&mut machines) {
            audio.update(now);
            if tick == 0 {
                audio.spawn(body, Emitter::at(here).owned_by(me));
            }
            audio.set_listeners(me, &[here.into()]);
            if tick % 100 == 50 {
                audio.play(step.on(body));
                audio.play(jump.on(body).key(tick));
                audio.play(rifle.on(body).key(tick + u64::from(is_client)));
                if is_client {
                    audio.play(shout.on(body));
                    audio.play(reload.on(body));
                } else {
                    audio.play(impact.at([0.0; 3]));
                    audio.play(door.at([4000.0, 0.0, 0.0]));
                }
            }
        }
        let [server, client] = &mut machines;
        while let Some((_, bytes)) = client.poll_datagram() {
            server.handle_datagram(now, Peer::Player(me), &bytes);
        }
        while let Some((_, bytes)) = server.poll_datagram() {
            client.handle_datagram(now, Peer::Server, &bytes);
        }
    }
    let folder = tempfile::tempdir().unwrap();
    for (name, mut audio) in ["server", "client"].into_iter().zip(machines) {
        let mut writer = Writer::create(folder.path().join(format!("{name}.jsonl")), name).unwrap();
        writer.save(&mut audio).unwrap();
    }

    let report: Value =
        serde_json::from_str(&lint(folder.path(), &["--format", "json"]).1).unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    let cue = |it: &Value| it["message"].as_str().unwrap().split('`').nth(1).unwrap().to_owned();
    let mut found: Vec<_> =
        findings.map(|it| format!("{} {}", cue(it), it["rule"].as_str().unwrap())).collect();
    found.sort();
    let bugs = [
        "door cue-nobody-heard",
        "impact origin-pileup",
        "reload unmatched-prediction",
        "rifle unmatched-prediction",
    ];
    assert_eq!(found, bugs, "{report:#}");
}
