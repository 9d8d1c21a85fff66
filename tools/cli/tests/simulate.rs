//! `cuecast simulate` and `cuecast pack`, run as a user would on a copy of the example.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const SIMULATE: [&str; 4] = ["simulate", "scenario.toml", "--out", "out"];

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/two-bugs");
        for name in ["bank.toml", "scenario.toml", "equip.wav", "throw.wav"] {
            fs::copy(example.join(name), folder.path().join(name)).unwrap();
        }
        Self(folder)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = String::from_utf8(self.read(name)).unwrap();
        assert!(text.contains(from));
        self.write(name, &text.replacen(from, to, 1));
    }

    /// The exit status, and everything printed.
    fn run(&self, arguments: &[&str]) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cuecast"));
        let output = command.args(arguments).current_dir(self.0.path()).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    /// The name and content of every output file.
    fn output(&self) -> Vec<(String, Vec<u8>)> {
        let names = fs::read_dir(self.0.path().join("out"))
            .unwrap()
            .map(|entry| entry.unwrap().file_name());
        let mut names: Vec<String> = names.map(|name| name.into_string().unwrap()).collect();
        names.sort();
        names.into_iter().map(|name| (name.clone(), self.read(&format!("out/{name}")))).collect()
    }

    fn heard(&self, player: &str) -> Vec<Value> {
        let result: Value = serde_json::from_slice(&self.read("out/result.json")).unwrap();
        result["players"][player]["heard"].as_array().unwrap().clone()
    }

    fn samples(&self, player: &str) -> Vec<f32> {
        let mut wav =
            hound::WavReader::open(self.0.path().join(format!("out/{player}.wav"))).unwrap();
        assert_eq!((wav.spec().channels, wav.spec().sample_rate), (2, 48_000));
        wav.samples().map(Result::unwrap).collect()
    }
}

#[test]
fn the_example_with_a_door_holds() {
    let project = Project::new();
    let scenario = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/door/scenario.toml");
    let (status, printed) = project.run(&["simulate", scenario, "--out", "out"]);
    assert_eq!((status, &project.heard("Guard")[0]["called_at"]), (0, &2.5.into()), "{printed}");
}

#[test]
fn the_example_holds_and_its_samples_agree_with_its_result() {
    let project = Project::new();
    let (status, printed) = project.run(&SIMULATE);
    assert_eq!(status, 0, "{printed}");
    assert!(printed.contains("throw (flat) x1") && printed.contains("4 of 4 expectations held"));

    let [equip] = &project.heard("Blue")[..] else { panic!() };
    assert_eq!(
        (&equip["on"], &equip["called_at"], &equip["as"]),
        (&"Red".into(), &0.5.into(), &"spatial".into())
    );
    let blue = project.samples("Blue");
    assert_eq!(blue.len(), 2 * 120_000);
    let onset_s =
        (blue.iter().position(|sample| sample.abs() > 1e-3).unwrap() / 2) as f64 / 48_000.0;
    assert!((onset_s - equip["at"].as_f64().unwrap()).abs() < 0.001);
    assert!(project.samples("Host").iter().all(|&sample| sample == 0.0));
}

#[test]
fn the_same_seed_gives_the_same_bytes_however_the_files_were_saved() {
    let (clean, messy) = (Project::new(), Project::new());
    messy.edit("bank.toml", "\"spatial\"", "\"Spatial\"");
    messy.edit("bank.toml", "\"throw.wav\"", r#"".\throw.wav""#);
    for name in ["bank.toml", "scenario.toml"] {
        let text = String::from_utf8(messy.read(name)).unwrap();
        messy.write(name, &format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    for project in [&clean, &messy] {
        assert_eq!(project.run(&SIMULATE).0, 0);
    }
    assert_eq!(clean.output().len(), 7);
    assert!(clean.output() == messy.output());
}

#[test]
fn a_failed_expectation_gives_status_one_and_its_line() {
    let project = Project::new();
    project.edit("scenario.toml", "count = 0", "count = 2");
    let (status, printed) =
        project.run(&[&SIMULATE[..], &["--listen", "Red", "--no-trace"]].concat());
    assert_eq!(status, 1);
    assert!(
        printed
            .contains("scenario.toml:43: Host should hear `equip` 2 times, and heard it 0 times"),
        "{printed}"
    );
    assert_eq!(
        project.output().iter().map(|(name, _)| name).collect::<Vec<_>>(),
        ["Red.wav", "result.json"]
    );
}

#[test]
fn bad_input_gives_status_two_says_where_and_leaves_earlier_output() {
    let faults = [
        ("bank.toml", "kind = \"local\"", "knid = \"local\"", ["bank.toml:9", "`kind`"]),
        ("bank.toml", "throw.wav", "missing.wav", ["bank.toml:10", "cue `throw`"]),
        ("bank.toml", "throw.wav", "scenario.toml", ["bank.toml:10", "cue `throw`"]),
        ("scenario.toml", "on = \"Red\"\n", "", ["scenario.toml:2", "equip"]),
        ("scenario.toml", "loss = 0.05", "loss = 5", ["scenario.toml:11", "loss"]),
    ];
    for (file, from, to, expected) in faults {
        let project = Project::new();
        project.run(&SIMULATE);
        let before = project.output();
        project.edit(file, from, to);
        let (status, printed) = project.run(&SIMULATE);
        assert!(status == 2 && expected.iter().all(|text| printed.contains(text)), "{printed}");
        assert!(project.output() == before);
    }
}

#[test]
fn an_output_that_cannot_be_written_changes_nothing() {
    let project = Project::new();
    project.run(&SIMULATE);
    let before = project.read("out/Blue.wav");
    project.edit("scenario.toml", "duration = 2.5", "duration = 3");
    let result = project.0.path().join("out/result.json");
    fs::remove_file(&result).and_then(|()| fs::create_dir(&result)).unwrap();
    assert_eq!(project.run(&SIMULATE).0, 2);
    assert!(project.read("out/Blue.wav") == before);
    let (status, printed) = project.run(&[&SIMULATE[..], &["--listen", "Blu"]].concat());
    assert!(status == 2 && printed.contains("did you mean `Blue`"), "{printed}");
}

#[test]
fn a_packed_bank_plays_the_same() {
    let (plain, packed) = (Project::new(), Project::new());
    assert_eq!(packed.run(&["pack", "bank.toml"]), (0, "Packed 2 cues into bank.pack\n".into()));
    packed.edit("scenario.toml", "bank.toml", "bank.pack");
    assert_eq!((plain.run(&SIMULATE).0, packed.run(&SIMULATE).0), (0, 0));
    assert!(plain.output() == packed.output());
}

#[test]
fn every_kind_of_step_does_what_it_says() {
    let project = Project::new();
    project.edit(
        "bank.toml",
        "[cue.throw]",
        "[cue.hum]\nkind = 'local'\nloop = true\nsounds = ['throw.wav']\n[cue.throw]",
    );
    project.write(
        "scenario.toml",
        r#"format = 1
        bank = "bank.toml"
        duration = 9
        player = [
            { name = "A", position = [0, 0, 0], leave = 8 },
            { name = "B", position = [200, 0, 0], join = 0.5 },
        ]
        step = [
            { at = 0, spawn = "car", position = [3, 0, 0], owner = "A" },
            { at = 0.1, play = "hum", on = "car" },
            { at = 1, give = "car", to = "B" },
            { at = 1, play = "equip", on = "car" },
            { at = 2, stop = "hum", on = "car" },
            { at = 2, move = "car", position = [200, 0, 0], over = 1 },
            { at = 3, play = "equip", on = "car" },
            { at = 4, stall = "B", over = 1 },
            { at = 4.1, play = "equip", on = "car" },
            { at = 6, despawn = "car" },
            { at = 6.1, play = "equip", on = "car" },
            { at = 7, move = "A", position = [201, 0, 0] },
            { at = 7.5, play = "equip", on = "A", repeat = 2, every = 1 },
        ]"#,
    );
    let (status, printed) = project.run(&SIMULATE);
    assert!(
        status == 0 && printed.contains("Refused by the server: no such emitter x2"),
        "{printed}"
    );
    let heard = |player| {
        project
            .heard(player)
            .iter()
            .map(|sound| sound["called_at"].as_f64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!((heard("A"), heard("B")), (vec![0.1, 1.0, 7.5], vec![0.1, 3.0, 7.5]));
    assert!(project.samples("B")[96_000 * 23 / 10..96_000 * 3].iter().all(|&sample| sample == 0.0));
}

#[test]
fn a_recorded_match_plays_from_a_spreadsheet_s_files() {
    let project = Project::new();
    project.write("scenario.toml", "format = 1\nbank = 'bank.toml'\nduration = 3\nrecording = { positions = 'p.csv', events = 'e.csv' }");
    project.write("p.csv", "Match one\n\nPlayer;Time_s;Team;X;Y;Z;Yaw\np0;0;a;0;0;0;0\np1;0;b;5,5;0;0;0\np1;1,5;b;300;0;0;0\n");
    project.write(
        "e.csv",
        "time_s,player,kind,x,y,z,note\n0.25,p1,equip,5.5,0,0,\n,,,,,,\n2,,equip,301,0,0,far\n",
    );
    assert_eq!(project.run(&SIMULATE).0, 0);
    let heard =
        |player| project.heard(player).iter().map(|sound| sound["on"].clone()).collect::<Vec<_>>();
    assert_eq!((heard("p0"), heard("p1")), (vec!["p1".into()], vec!["p1".into(), Value::Null]));
}
