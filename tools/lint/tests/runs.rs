//! Whole runs through the crate's API: what a path means, the config, the baseline, and bad input.

use std::fs;
use std::path::{Path, PathBuf};

use cuecast_lint::{Error, Format, Options, Report};
use cuecast_shared::Clip;
use cuecast_shared::bank::{Bank, Cue, Kind, Take, Trigger};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A feed has no sound file, so this bank reads the same with or without the decoder.
const BANK: &str = "format = 1\n[cue.radio]\nkind = \"global\"\nfeed = true\n";
const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n";
const FAULT: &str = "bank.local(\"radio\")?;";

struct Project(TempDir);

impl Project {
    /// A bank, and one function of these lines from line 2 on.
    fn with_code(lines: &[&str]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("game/bank.toml", BANK);
        project.write("game/Cargo.toml", "");
        project.set_code(lines);
        project
    }

    fn set_code(&self, lines: &[&str]) {
        let code = format!("fn f(bank: &cuecast::Bank) {{\n{}\n}}\n", lines.join("\n"));
        self.write("game/src/audio.rs", code);
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    fn configure(&self, keys: &str) {
        self.write("game/cuecast-lint.toml", format!("format = 1\n{keys}"));
    }

    fn try_lint(&self, path: &str) -> Result<Report, Error> {
        let baseline = Some(self.path("baseline.toml")).filter(|path| path.exists());
        cuecast_lint::lint(&self.path(path), &Options { baseline, ..Options::default() })
    }

    fn lint(&self, path: &str) -> Report {
        self.try_lint(path).unwrap()
    }

    fn adopt(&self) {
        self.lint("game").write_baseline(&self.path("baseline.toml")).unwrap();
    }
}

fn json(report: &Report) -> Value {
    serde_json::from_str(&report.render(Format::Json, Path::new("."))).unwrap()
}

/// Each finding, as `rule path:line`.
fn found(report: &Report) -> Vec<String> {
    let word = |it: &Value, key: &str| it[key].as_str().unwrap().to_owned();
    let brief = |it| format!("{} {}:{}", word(it, "rule"), word(it, "path"), it["line"]);
    json(report)["findings"].as_array().unwrap().iter().map(brief).collect()
}

fn packed(names: &[&str]) -> Vec<u8> {
    let mut bank = Bank::default();
    for name in names {
        let take = Take::new("a.wav", Clip::new(48_000.0, 1, &[0.0]).unwrap());
        bank.add(Cue { trigger: Trigger::Owner, ..Cue::new(*name, Kind::Global, vec![take]) })
            .unwrap();
    }
    cuecast_assets::pack(&bank)
}

#[test]
fn one_source_file_is_judged_with_its_project_and_reported_alone() {
    let project = Project::with_code(&[FAULT]);
    project.write("game/src/other.rs", format!("fn g() {{ {FAULT} }}"));
    assert_eq!(found(&project.lint("game/Cargo.toml")).len(), 2);
    assert_eq!(found(&project.lint("game/src/audio.rs")), ["wrong-cue-kind src/audio.rs:2"]);
}

#[test]
fn a_file_of_no_known_kind_is_refused_and_an_empty_folder_says_so() {
    let project = Project::with_code(&[]);
    project.write("docs/notes.md", "Nothing.");
    assert!(project.try_lint("docs/notes.md").unwrap_err().message().contains("is not a bank"));
    project.write("loose/Silent.cs", "class Silent {}");
    assert!(project.lint("loose/Silent.cs").is_empty());
    let text = project.lint("docs").render(Format::Text { color: false }, Path::new("."));
    assert!(text.starts_with("Nothing to audit"), "{text}");
}

#[test]
fn paths_start_from_the_reader_except_in_json() {
    let project = Project::with_code(&[FAULT]);
    let output = |format| project.lint("game").render(format, project.0.path());
    assert!(output(Format::Github).starts_with("::error file=game/src/audio.rs,line=2,"));
    assert!(output(Format::Sarif).contains("\"uri\": \"game/src/audio.rs\""));
    assert!(output(Format::Json).contains("\"path\": \"src/audio.rs\""));
}

#[test]
fn the_config_sets_severities() {
    let project = Project::with_code(&[FAULT]);
    assert!(!project.lint("game").passes());
    project.configure("[rules]\nwrong-cue-kind = \"note\"");
    assert!(project.lint("game").passes());
    assert_eq!(json(&project.lint("game"))["findings"][0]["severity"], "note");
    project.configure("[rules]\nwrong-cue-kind = \"off\"");
    assert_eq!(found(&project.lint("game")), [""; 0]);
}

#[test]
fn a_config_higher_in_the_repository_keeps_its_own_paths() {
    let project = Project::with_code(&[FAULT]);
    project.write("cuecast-lint.toml", "format = 1\nexclude = ['.\\game\\src']");
    assert!(!project.lint("game").passes(), "outside a repository, it is a stranger's");
    project.write(".git/HEAD", "");
    assert!(project.lint("game").passes());
    project.write("cuecast-lint.toml", "format = 1\nexclude = ['game']");
    assert!(project.lint("").is_empty());
    assert!(!project.lint("game").passes(), "what is asked for by name is not excluded");
}

#[test]
fn an_unread_file_fails_the_run_unless_it_is_allowed() {
    let project = Project::with_code(&["bank.global(\"radio\")?;"]);
    project.write("game/src/table.rs", POINTER);
    assert!(!project.lint("game").passes());
    project.configure("allow_unread = [\"table.*\"]");
    let report = project.lint("game");
    let unread =
        json!([{ "path": "src/table.rs", "reason": "large-file pointer", "allowed": true }]);
    assert!(report.passes());
    assert_eq!(json(&report)["unread"], unread);
}

#[test]
fn a_mistake_in_the_config_stops_the_run_at_its_line() {
    let project = Project::with_code(&[]);
    let mistakes = [
        ("exclud = []", 2, "did you mean `exclude`?"),
        ("exclude = [\"[a\"]", 2, "unclosed"),
        ("[rules]\nunused-cues = \"off\"", 3, "did you mean `unused-cue`?"),
        ("[rules]\nunused-cue = \"warn\"", 3, "did you mean `warning`?"),
        ("[[suppress]]\nrule = \"clipping\"\npath = \"a\"", 2, "`reason` is missing"),
        ("[[suppress]]\nrule = \"clipping\"\npath = \"a\"\nreason = \" \"", 5, "must say why"),
    ];
    for (keys, line, advice) in mistakes {
        project.configure(keys);
        let error = project.try_lint("game").unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(advice), "{error}");
    }
    project.write("game/cuecast-lint.toml", "format = 2\nfuture = true");
    assert!(project.try_lint("game").unwrap_err().message().contains("newer"));
}

#[test]
fn a_finding_in_a_binary_file_is_suppressed_by_graph_and_node() {
    let project = Project::with_code(&[]);
    project.write("game/server.pack", packed(&["Events/Horn", "Events/Bell", "Setup/Horn"]));
    let left = |names: &str| {
        let rule = "rule = \"owner-triggered-global-cue\"";
        project.configure(&format!(
            "[[suppress]]\n{rule}\npath = '*.pack'\nreason = 'Meant'\n{names}"
        ));
        let findings = json(&project.lint("game/server.pack"))["findings"].take();
        findings.as_array().unwrap().iter().map(|it| it["node"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(left("graph = 'Events'\nnode = 'Horn'"), ["Events/Bell", "Setup/Horn"]);
    assert_eq!(left("graph = 'Events'"), ["Setup/Horn"]);
    assert_eq!(left("node = 'Horn'"), ["Events/Bell"]);
}

#[test]
fn a_bank_alone_keeps_a_suppression_that_needs_its_code() {
    let project = Project::with_code(&[FAULT]);
    let comment = "\"global\" # cuecast-lint: allow(wrong-cue-kind) A mod makes it local.";
    project.write("game/bank.toml", BANK.replace("\"global\"", comment));
    assert!(project.lint("game").passes() && project.lint("game/bank.toml").passes());
}

#[test]
fn a_packed_bank_in_a_folder_only_lends_its_cues() {
    let project = Project::with_code(&["bank.global(\"radio\")?;", "bank.global(\"horn\")?;"]);
    project.write("game/server.pack", packed(&["horn", "bell"]));
    assert_eq!(found(&project.lint("game")), [""; 0]);
}

#[test]
fn a_baseline_survives_moved_and_reformatted_lines() {
    let project = Project::with_code(&["bank.local(\"radio\")?;\t// C:\\new \u{1b} é"]);
    project.adopt();
    project.set_code(&["setup();", "", "    bank.local( \"radio\" )?; // C:\\new \u{1b} é"]);
    let report = project.lint("game");
    assert!(report.passes());
    assert_eq!(json(&report)["sites"][0]["suppressed"], "in the baseline");
}

#[test]
fn a_baseline_catches_a_second_copy_and_blames_the_new_one() {
    let old = ["a();", "b();", "c();", FAULT];
    let project = Project::with_code(&old);
    project.adopt();
    project.set_code(&[&[FAULT], &old[..]].concat());
    assert_eq!(found(&project.lint("game")), ["wrong-cue-kind src/audio.rs:2"]);
}

#[test]
fn a_baseline_says_when_it_holds_what_is_fixed() {
    let project = Project::with_code(&[FAULT]);
    project.adopt();
    project.set_code(&["bank.global(\"radio\")?;"]);
    let text = project.lint("game").render(Format::Text { color: false }, Path::new("."));
    assert!(text.contains("The baseline holds 1 finding no longer found"), "{text}");
}

#[test]
fn a_baseline_replaces_no_other_file() {
    let project = Project::with_code(&[FAULT]);
    let bank = project.path("game/bank.toml");
    assert!(project.lint("game").write_baseline(&bank).is_err());
    assert_eq!(fs::read_to_string(bank).unwrap(), BANK);
}

#[test]
fn no_cue_is_called_unused_where_the_code_may_reach_it() {
    let ways = [
        "bank.global(&name)?;",
        "bank.global(concat!(\"ra\", \"dio\"))?;",
        "for name in bank.names() {}",
        "names.map(Bank::global);",
        "let half = (1 + ;",
        "game.sounds().global(name)?;",
    ];
    let project = Project::with_code(&["bank.global(\"other\").ok();"]);
    assert_eq!(found(&project.lint("game")), ["unused-cue bank.toml:2"]);
    for way in ways {
        project.set_code(&["bank.global(\"other\").ok();", way]);
        assert_eq!(found(&project.lint("game")), [""; 0], "{way}");
    }
}

#[test]
fn constants_and_fields_are_followed_across_files() {
    let project = Project::with_code(&["game.sounds.local(names::RADIO)?;"]);
    project.write("game/src/game.rs", "struct Game { sounds: Arc<Bank> }");
    project.write("game/src/names.rs", "pub const RADIO: &str = r\"radio\";");
    assert_eq!(found(&project.lint("game")), ["wrong-cue-kind src/audio.rs:2"]);
}

#[test]
fn no_cue_is_called_unknown_where_the_code_makes_names() {
    let project = Project::with_code(&["bank.add(&name, spec)?;", "bank.global(\"Radio\")?;"]);
    assert!(project.lint("game").passes());
}

#[test]
fn only_syntax_that_garbles_the_tokens_leaves_rust_unread() {
    let unread =
        |line| json(&Project::with_code(&[line]).lint("game"))["unread"][0]["path"].clone();
    assert_eq!(unread("unsafe extern \"C\" { safe fn tick() -> u32; }"), Value::Null);
    assert_eq!(unread("play(bank.global(\"radio\")?;"), "src/audio.rs");
}

#[test]
fn deeply_nested_rust_is_read() {
    let nested = format!("{}{FAULT}{}", "{".repeat(20_000), "}".repeat(20_000));
    let project = Project::with_code(&[&nested]);
    assert_eq!(found(&project.lint("game")), ["wrong-cue-kind src/audio.rs:2"]);
}

#[test]
fn a_damaged_trace_is_unread_and_proves_no_absence() {
    let project = Project::with_code(&[]);
    let whole = include_str!("fixtures/cue-nobody-heard/server.jsonl");
    let lint = |text: &str| {
        project.write("playtest/server.jsonl", text);
        let report = project.lint("playtest/server.jsonl");
        (found(&report).len(), json(&report)["unread"][0]["reason"].clone())
    };
    assert_eq!(lint(whole), (3, Value::Null));
    assert_eq!(lint(&format!("{whole}{{\"time_s\":")), (3, Value::Null), "a crash cut it short");
    let damaged = whole.replacen("\"withheld\"", "", 1);
    assert_eq!(lint(&damaged), (0, json!("line 3 is not a trace record")));
    let newer = whole.replace("\"cuecast_trace\":1", "\"cuecast_trace\":2");
    assert!(lint(&newer).1.as_str().unwrap().contains("newer"));
}

#[test]
fn sounds_are_listened_to_or_else_listed_as_unread() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/loop-clicks");
    let report = cuecast_lint::lint(&fixture, &Options::default()).unwrap();
    let counts = (found(&report).len(), json(&report)["unread"].as_array().unwrap().len());
    assert_eq!(counts, if cfg!(feature = "decode") { (1, 0) } else { (0, 2) });
    assert!(!report.passes());
}

#[test]
fn the_manual_lists_every_rule_that_is_not_an_engines() {
    let manual = include_str!("../../../docs/lint.md");
    let rules = cuecast_lint::rules().skip_while(|rule| rule.name != "bad-bank");
    for rule in rules {
        let row = format!("| `{}` | {} |", rule.name, rule.severity.name());
        assert!(manual.contains(&row), "{row}");
    }
}
