use super::{assert_bodies, assert_file};
use crate::code::Language::GdScript;

#[test]
fn annotations_reach_the_declaration_that_follows() {
    let source = r#"
class_name Gun extends "res://weapon.gd"
signal fired(at)
const SHOT = preload("res://shot.wav")
@export_group("Sound")
@export
var clips: Array[AudioStream] = [SHOT, 1]
@onready var player := $A/B as AudioStreamPlayer
var hp = 1:
    set(v):
        hp = v
var mp: int: get = get_mp
@rpc ("any_peer", "call_local")
func fire(a: int, b := 2) -> void:
    super(a)
class Inner extends Node:
    @rpc
    func f(): pass"#;
    let lines = [
        "class Gun < res://weapon.gd",
        "@signal fired",
        "@const SHOT = preload('res://shot.wav')",
        "@export clips: AudioStream = ~(SHOT)",
        "@onready player = (get_node('A/B') as AudioStreamPlayer)",
        "hp = 1",
        "mp: int",
        "fn set:hp(v) {hp = v}",
        "fn get:mp() {return get_mp()}",
        "@rpc('any_peer', 'call_local') fn fire(a: int, b = 2) {SUPER.fire(a)}",
        "class Inner < Node",
        "@rpc fn f() {}",
    ];
    assert_file(GdScript, source, &lines);
}

#[test]
fn keywords_of_version_3_are_attributes() {
    let source = r#"
tool
extends Spatial
export(int, 1) onready var a = 1 setget set_a, get_a
onready var b = $"A b"
slave var c
sync func d(): .d()
remotesync func e():
    yield(get_tree(), "idle")"#;
    let lines = [
        "class  < Spatial",
        "@export(int, 1) @onready @setget a = 1",
        "@onready b = get_node('A b')",
        "@slave c",
        "fn set:a(value) {set_a(value)}",
        "fn get:a() {return get_a()}",
        "@sync fn d() {SUPER.d()}",
        "@remotesync fn e() {yield(get_tree(), 'idle')}",
    ];
    assert_file(GdScript, source, &lines);
}

#[test]
fn operators_bind_as_the_language_has_them() {
    assert_bodies(
        GdScript,
        &[
            ("return not a == b and not self.c.d()", "return (!(a == b) && !This.c.d())"),
            ("return a.b == c.d.e()", "return (a.b == c.d.e())"),
            ("return a or b.c[0].d() != -1", "return (a || (b.c[0].d() != -1))"),
            ("return !a.b.c() in d", "return !~(a.b.c(), d)"),
            ("return a is not Foo or not a is Bar.Baz", "return (!(a as Foo) || !(a as Baz))"),
            ("return a if c else {\"k\": b}", "return (c ? a : ~('k', b))"),
        ],
    );
}

#[test]
fn paths_and_names_are_text() {
    assert_bodies(
        GdScript,
        &[
            ("%U.play(&\"x\", ^\"y\")", "get_node('%U').play('x', 'y')"),
            ("$%U/A.play()", "get_node('%U/A').play()"),
            ("größe += 1", "größe += 1"),
        ],
    );
}

#[test]
fn control_flow_keeps_its_tests() {
    assert_bodies(
        GdScript,
        &[
            ("if a: b()\nelif c: d()\nelse: e()", "if a {b()} else {if c {d()} else {e()}}"),
            (
                "match a:\n\t1, E.B: b()\n\tvar z when z > 1: c()\n\t_: d()",
                "if ((a == 1) || (a == E.B)) {b()} else {let z = a; if (1 < z) {c()} else {d()}}",
            ),
            ("if a:\n\tb()\n# c()\n#region R\n\td()", "if a {b(); d()}"),
            ("for i in all: await i.go()", "loop {let i = all[~()]; i.go()}"),
            ("t.connect(func(q): Foo.new().play())", "t.connect(fn (q) {Foo.new().play()})"),
        ],
    );
}
