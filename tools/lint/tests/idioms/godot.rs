use crate::{check, row};

/// A player's scene with a flat node `Flat` and placed ones, and its script with these members.
pub fn player(members: &str) -> String {
    format!(
        r#"=== project.godot
[autoload]
Sfx="*res://sfx.gd"
=== sfx.gd
extends Node
func once(stream, at = null):
	var node = AudioStreamPlayer.new()
	node.stream = stream
	add_child(node)
	node.play()
=== player.tscn
[gd_scene format=3]
[ext_resource type="Script" path="res://player.gd" id="1"]
[sub_resource type="Animation" id="reload"]
tracks/0/type = "method"
tracks/0/path = NodePath("Flat")
tracks/0/keys = {{"values": [{{"args": [], "method": &"play"}}]}}
[sub_resource type="AnimationLibrary" id="library"]
_data = {{"reload": SubResource("reload")}}
[node name="Player" type="CharacterBody3D" node_paths=PackedStringArray("exported")]
script = ExtResource("1")
exported = NodePath("Flat")
[node name="Flat" type="AudioStreamPlayer" parent="."]
unique_name_in_owner = true
[node name="AudioStreamPlayer" type="AudioStreamPlayer3D" parent="."]
[node name="Planar" type="AudioStreamPlayer2D" parent="."]
[node name="Moves" type="AnimationPlayer" parent="."]
libraries = {{"": SubResource("library")}}
[node name="Reach" type="Area3D" parent="."]
[connection signal="body_entered" from="Reach" to="." method="touched"]
=== player.gd
extends CharacterBody3D
@export var exported: Node
@onready var cached = $Flat
signal hurt
func _enter_tree():
	set_multiplayer_authority(name.to_int())
{members}"#
    )
}

#[test]
fn a_node_is_found_however_it_is_named() {
    check(&player(
        r#"@rpc ("call_local")
func shoot():
	$Flat.play() #~ flat-sound-for-everyone
	%Flat.play() #~ flat-sound-for-everyone
	$Reach.get_parent().get_node("Flat").play() #~ flat-sound-for-everyone
	exported.play() #~ flat-sound-for-everyone
	cached.play() #~ flat-sound-for-everyone
	Sfx.once(bang) #~ flat-sound-for-everyone
	$Moves.play("reload") #~ flat-sound-for-everyone
	$Moves.play("idle")
	$AudioStreamPlayer.play()
	$Planar.play()
func _input(event):
	shoot.rpc()"#,
    ));
}

#[test]
fn the_call_chooses_the_audience() {
    let report = check(&player(
        r#"@rpc("any_peer", "call_local")
func plain():
	Sfx.once(a)
@rpc("any_peer")
func addressed():
	Sfx.once(b)
@rpc("any_peer")
func for_others():
	$AudioStreamPlayer.play()
func _physics_process(delta):
	if not is_multiplayer_authority(): return
	plain()
	addressed.rpc_id(victim.get_multiplayer_authority())
	for_others.rpc()"#,
    ));
    let heard = ["a", "b", "AudioStreamPlayer"].map(|sound| row(&report, sound)[0]);
    assert_eq!(heard, ["the owner", "the owner", "everyone but the owner"]);
}

#[test]
fn call_local_doubles_a_sound_that_was_also_played_directly() {
    check(&player(
        r#"@rpc("call_local")
func bang():
	$AudioStreamPlayer.play() #~ doubled-sound
func _input(event):
	bang()
	bang.rpc()"#,
    ));
}

#[test]
fn a_rebroadcast_echoes_unless_a_flag_lets_it_through_once() {
    check(&player(
        r#"var is_open = false
@rpc("any_peer", "call_local")
func use():
	click.rpc() #~ echoed-sound
	open.rpc()
@rpc("any_peer", "call_local")
func click():
	$Planar.play()
@rpc("any_peer", "call_local")
func open():
	if is_open: return
	is_open = true
	$AudioStreamPlayer.play()
func _input(event):
	use.rpc()"#,
    ));
}

#[test]
fn a_signal_carries_its_gate() {
    check(&player(
        r#"@rpc func _unused(): pass
func _ready():
	hurt.connect(func(): Sfx.once(a))
func touched(body):
	if body.peer == multiplayer.get_unique_id():
		hurt.emit()
	Sfx.once(b) #~ flat-sound-for-everyone"#,
    ));
}

#[test]
fn authority_means_the_server_where_it_is_never_handed_over() {
    let script = r#"@rpc func _unused(): pass
func _process(delta):
	if is_multiplayer_authority():
		$AudioStreamPlayer.play() #~ "#;
    check(&player(&format!("{script}note:owner-only-world-sound")));
    check(
        &player(&format!("{script}server-only-sound"))
            .replace("set_multiplayer_authority", "print"),
    );
}

#[test]
fn version_three_uses_keywords_and_strings() {
    check(&player(
        r#"remotesync func shoot():
	$Flat.play() #~ flat-sound-for-everyone
	if is_network_master():
		Sfx.once(a)
func _input(event):
	rpc("shoot")"#,
    ));
}

#[test]
fn a_flat_sound_in_a_two_dimensional_game_is_only_a_note() {
    let script = "@rpc func shoot():\n\t$Flat.play() #~ note:flat-sound-for-everyone\nfunc _input(event):\n\tshoot.rpc()";
    check(&player(script).replace("CharacterBody3D", "CharacterBody2D"));
}

#[test]
fn a_game_with_no_networking_is_left_alone() {
    let report = check(&player("func touched(body):\n\t$Flat.play()"));
    assert_eq!(row(&report, "Flat")[2], "fine");
}

#[test]
fn the_server_keeps_a_body_whose_input_alone_is_handed_over() {
    let script = "@rpc func _unused(): pass
func _process(delta):
	if is_multiplayer_authority():
		$AudioStreamPlayer.play() #~ server-only-sound";
    check(
        &player(script)
            .replace("\tset_multiplayer_authority", "\t$Input.set_multiplayer_authority"),
    );
}

#[test]
fn a_pool_has_the_class_of_what_is_put_in_it() {
    check(&player(
        "var pool = []
func _ready():
	pool.append(AudioStreamPlayer.new())
@rpc func shoot():
	for voice in pool:
		voice.play() #~ flat-sound-for-everyone
func _input(event):
	shoot.rpc()",
    ));
}

#[test]
fn a_wrapper_that_picks_flat_or_placed_from_its_data_raises_no_alarm() {
    let report = check(&player(
        r#"func play_sound(key):
	if table[key].is_flat: $Flat.play()
	else: $AudioStreamPlayer.play()
@rpc func shoot():
	play_sound("bang")
func _input(event):
	shoot.rpc()"#,
    ));
    assert_eq!(row(&report, "bang")[2], "unverified");
}

#[test]
fn peers_that_each_roll_dice_or_test_a_flag_do_not_echo() {
    check(&player(
        r#"var is_caged = true
func touched(body):
	if randf() < 0.04: click.rpc()
	pull.rpc()
@rpc("any_peer", "call_local")
func click():
	$Planar.play()
@rpc("any_peer", "call_local")
func pull():
	if is_caged: release()
func release():
	is_caged = false
	$AudioStreamPlayer.play()"#,
    ));
}
