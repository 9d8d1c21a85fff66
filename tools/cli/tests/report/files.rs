//! Traces as crashes, editors and mistakes leave them.

use std::fs;

use crate::{assert_says, edit, run, simulated};

#[test]
fn a_trace_cut_off_anywhere_still_opens() {
    let folder = simulated("door");
    let path = folder.path().join("out/server.trace.jsonl");
    let whole = fs::read_to_string(&path).unwrap().replace("Thief", "Voleur é");
    let late = whole.rfind("equip").unwrap();
    let named = format!(
        "{}{{\"fact\":\"player_name\",\"name\":\"é",
        &whole[..=whole[..late].rfind('\n').unwrap()]
    );
    let in_a_character = &named.as_bytes()[..named.len() - 1];
    let with_zeros = [&whole.as_bytes()[..late], &[0; 4096]].concat();
    for cut in [&whole.as_bytes()[..late], in_a_character, &with_zeros] {
        fs::write(&path, cut).unwrap();
        let story = run(folder.path(), &["explain", "out"], 0);
        assert_says(
            &story,
            &["server.trace.jsonl: is cut off", "owned by Voleur é", "`door` shut"],
        );
        assert_says(&run(folder.path(), &["report", "out"], 0), &["is cut off", "Wrote"]);
    }
}

#[test]
fn a_trace_saved_again_on_windows_reads_the_same() {
    let folder = simulated("door");
    let before = run(folder.path(), &["explain", "out"], 0);
    edit(&folder.path().join("out/server.trace.jsonl"), |text| {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    });
    assert_eq!(run(folder.path(), &["explain", "out", "out/Guard.trace.jsonl"], 0), before);
}

#[test]
fn what_is_not_a_trace_is_refused_and_nothing_is_overwritten() {
    let folder = simulated("door");
    let folder = folder.path();
    assert_says(&run(folder, &["report", "."], 2), &["holds no traces"]);
    assert_says(&run(folder, &["report", "out/result.json"], 2), &["is not a trace"]);
    assert_says(&run(folder, &["explain", "nowhere"], 2), &["no such file"]);
    for input in ["out/Guard.wav", "out/Guard.trace.jsonl"] {
        assert_says(&run(folder, &["report", "out", "--out", input], 2), &["would be overwritten"]);
    }
    let path = folder.join("out/Guard.trace.jsonl");
    edit(&path, |text| text.replacen('\n', "\nnot a record\n", 1).into());
    assert_says(&run(folder, &["explain", "out"], 0), &["from line 2", "Guard: 1 heard"]);
    edit(&path, |text| text.replace("\"cuecast_trace\":1", "\"cuecast_trace\":99").into());
    assert_says(&run(folder, &["explain", "out"], 2), &["format 99", "use a newer Cuecast"]);
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let folder = simulated("door");
    let path = folder.path().join("out/server.trace.jsonl");
    edit(&path, |text| text.replace("Thief", r"\u001b[2J\nThief").into());
    let story = run(folder.path(), &["explain", "out"], 0);
    assert!(story.contains("[2J") && !story.contains('\u{1b}') && !story.contains("\nThief"));
}

#[test]
fn nothing_is_made_up_about_what_follows_the_end_of_a_trace() {
    let folder = simulated("door");
    edit(&folder.path().join("out/Guard.trace.jsonl"), |whole| {
        whole[..whole.find("received").unwrap()].into()
    });
    let story = run(folder.path(), &["explain", "out", "--player", "Guard"], 0);
    assert_says(&story, &["Guard's trace ends too soon to say"]);
    assert!(!story.contains("never arrived") && !story.contains("before it began"), "{story}");
}
