//! Code that would keep a tracer busy for ever.

use std::fmt::Write;

use crate::{check, lint};

fn script(members: &str) -> String {
    format!(
        "=== project.godot\n=== gun.gd\nextends Node3D\nvar flat: AudioStreamPlayer\n\
         func _input(event):\n\tf0.rpc(\"\")\n@rpc\n{members}"
    )
}

#[test]
fn cycles_of_calls_fields_and_bases_end() {
    let cycles =
        "func f0(a):\n\tf1(x)\nfunc f1(a):\n\tf0(y)\n\tflat.play() #~ flat-sound-for-everyone
var x = y\nvar y = x\n=== a.gd\nclass_name A extends B\n=== b.gd\nclass_name B extends A";
    check(&script(cycles));
}

#[test]
fn a_call_graph_that_doubles_at_each_level_is_still_traced() {
    let mut members = String::new();
    for level in 0..30 {
        writeln!(members, "func f{level}(a):\n\tf{0}(a)\n\tf{0}(a)", level + 1).unwrap();
    }
    check(&script(&(members + "func f30(a):\n\tflat.play() #~ flat-sound-for-everyone")));
}

#[test]
fn the_end_of_a_very_long_chain_of_calls_is_unverified() {
    let mut members = String::new();
    for level in 0..100 {
        writeln!(members, "func f{level}(a):\n\tf{}(a)", level + 1).unwrap();
    }
    let (report, _) = lint(&script(&(members + "func f100(a):\n\tflat.play()")));
    assert_eq!(report["sites"][0]["verdict"], "unverified");
    assert_eq!(report["sites"][0]["heard_by"], "at most everyone but the owner");
}

#[test]
fn wrappers_past_the_limit_are_listed_as_unread() {
    let mut members = "func f0(a):\n\tsound0(a)\n".to_owned();
    for level in 0..100 {
        writeln!(members, "func sound{level}(a):\n\tsound{}(a)", level + 1).unwrap();
    }
    let (report, _) = lint(&script(&(members + "func sound100(a):\n\tflat.play()")));
    assert_eq!(report["unread"][0]["path"], "gun.gd");
    assert_eq!(report["sites"][0]["verdict"], "unverified");
}
