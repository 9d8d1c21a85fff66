use super::flatten::MAX_NESTING;
use super::*;
use crate::scene::{Data, Node};

struct Game {
    files: Files,
    assets: Assets,
    _folder: tempfile::TempDir,
}

impl Game {
    /// The project is in a folder of its own, as it is in many repositories.
    fn read(contents: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in contents {
            let path = folder.path().join("game").join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let files = Files::list(folder.path());
        let members: Vec<FileId> = files.iter().map(|(file, _)| file).collect();
        Self { assets: read(&files, "game/", &members), files, _folder: folder }
    }

    fn id(&self, path: &str) -> FileId {
        self.files.find(&format!("game/{path}")).unwrap()
    }

    fn nodes(&self, path: &str) -> &[Node] {
        &self.assets.scenes.iter().find(|scene| scene.file == self.id(path)).unwrap().nodes
    }

    /// Each node as `name:class^parent`.
    fn outline(&self, path: &str) -> String {
        let describe = |node: &Node| match node.parent {
            Some(parent) => format!("{}:{}^{parent}", node.name, node.class),
            None => format!("{}:{}", node.name, node.class),
        };
        self.nodes(path).iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    /// A property in short, with nodes as `#index` and files by their paths.
    fn show(&self, path: &str, node: usize, property: &str) -> String {
        self.nodes(path)[node].get(property).map_or("none".into(), |data| self.describe(data))
    }

    fn describe(&self, data: &Data) -> String {
        match data {
            Data::Node(index) => format!("#{index}"),
            Data::File(file) => self.files.path(*file).into(),
            Data::Text(text) => format!("'{text}'"),
            Data::List(items) => {
                format!(
                    "[{}]",
                    items.iter().map(|item| self.describe(item)).collect::<Vec<_>>().join(" ")
                )
            }
            Data::Record(fields) => {
                let fields =
                    fields.iter().map(|(key, data)| format!("{key}={}", self.describe(data)));
                format!("{{{}}}", fields.collect::<Vec<_>>().join(" "))
            }
            other => format!("{other:?}"),
        }
    }

    fn unread(&self) -> Vec<String> {
        self.files.unread().into_iter().map(|(path, reason)| format!("{path}: {reason}")).collect()
    }
}

const GUN: &str = r#"[gd_scene format=3 uid="uid://gun"]

[ext_resource type="Script" uid="uid://shoot" path="res://moved.gd" id="1_a"]
[ext_resource type="AudioStream" path="../bang.wav" id="2_b"]

[sub_resource type="AudioStreamRandomizer" id="Random"]
stream_0/stream = ExtResource("2_b")

[node name="Gun" type="Node3D" groups=["arms"]]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)
script = ExtResource("1_a")
shot = NodePath("%Shot")
holder = NodePath("..")
clips = Array[AudioStream]([ExtResource("2_b"), null])
motto = "say \"[hi]\"
[node name=\"Not\"]"

; A comment.
[node name="Shot" type="AudioStreamPlayer" parent="."]
unique_name_in_owner = true
stream = SubResource("Random")

[connection signal="finished" from="Shot" to="." method="_on_done"]
"#;

fn with_gun(contents: &[(&str, &str)]) -> Game {
    let gun = [
        ("arms/gun.tscn", GUN),
        ("shoot.gd", ""),
        ("shoot.gd.uid", "uid://shoot\n"),
        ("bang.wav", ""),
    ];
    Game::read(&[&gun, contents].concat())
}

#[test]
fn scene_gives_its_nodes_then_its_resources() {
    let (game, gun) = (with_gun(&[]), "arms/gun.tscn");
    assert_eq!(
        game.outline(gun),
        "Gun:Node3D Shot:AudioStreamPlayer^0 Random:AudioStreamRandomizer"
    );
    assert_eq!(game.nodes(gun)[0].script, Some(game.id("shoot.gd")));
    assert_eq!(game.nodes(gun)[1].place.line, 19);
    assert_eq!(game.show(gun, 0, "shot"), "#1");
    assert_eq!(game.show(gun, 0, "holder"), "'..'");
    assert_eq!(game.show(gun, 0, "clips"), "[game/bang.wav Null]");
    assert_eq!(game.show(gun, 0, "transform"), "none");
    assert_eq!(game.show(gun, 1, "stream"), "#2");
    assert_eq!(game.show(gun, 1, "connections"), "[{signal='finished' to=#0 method='_on_done'}]");
    assert_eq!(game.show(gun, 2, "stream_0/stream"), "game/bang.wav");
    assert_eq!(game.unread(), [""; 0]);
}

#[test]
fn instances_and_heirs_take_overrides_and_keep_their_owners() {
    let player = r#"[gd_scene format=3]
[ext_resource type="PackedScene" path="res://arms/gun.tscn" id="1"]
[ext_resource type="PackedScene" path="res://body.glb" id="2"]
[node name="Player" type="Node3D"]
[node name="Left" parent="." instance=ExtResource("1")]
[node name="Right" parent="." instance=ExtResource("1")]
[node name="Body" parent="." instance=ExtResource("2")]
[node name="Step" type="AudioStreamPlayer3D" parent="Body/Skeleton"]
[node name="Deleted" parent="Left"]
"#;
    let heir = r#"[gd_scene format=3]
[ext_resource type="PackedScene" path="res://player.tscn" id="1"]
[node name="Heir" instance=ExtResource("1")]
[node name="Right" parent="." index="1"]
script = null
[node name="Shot" parent="Right" index="0"]
autoplay = true
[editable path="Right"]
"#;
    let game = with_gun(&[("player.tscn", player), ("heir.tscn", heir), ("body.glb", "")]);
    let outline = "Heir:Node3D Left:Node3D^0 Shot:AudioStreamPlayer^1 Right:Node3D^0 Shot:AudioStreamPlayer^3 \
                   Body:Node^0 Skeleton:Node^5 Step:AudioStreamPlayer3D^6 Random:AudioStreamRandomizer";
    assert_eq!(game.outline("heir.tscn"), outline);
    let show = |node, property| game.show("heir.tscn", node, property);
    assert_eq!([show(2, "autoplay"), show(4, "autoplay")], ["none", "Bool(true)"]);
    assert_eq!([show(3, "shot"), show(3, "holder")], ["#4", "#0"]);
    assert_eq!([show(3, "owner"), show(4, "owner"), show(7, "owner")], ["#0", "#3", "#0"]);
    assert_eq!(show(4, "connections"), "[{signal='finished' to=#3 method='_on_done'}]");
    let nodes = game.nodes("heir.tscn");
    assert_eq!([nodes[1].script, nodes[3].script], [Some(game.id("shoot.gd")), None]);
    assert_eq!(nodes[0].instance_of, Some(game.id("player.tscn")));
}

const TRACKS: &str = r#"tracks/0/type = "method"
tracks/0/path = NodePath(".")
tracks/0/keys = {
"times": PackedFloat32Array(0, 1),
"values": [{ "args": [], "method": &"step" }, { "args": [], "method": &"step" }]
}
tracks/1/type = "value"
tracks/1/path = NodePath("A:playing")
tracks/1/keys = { "values": [ false, true ] }
tracks/2/type = "value"
tracks/2/path = NodePath("C:playing")
tracks/2/keys = { "values": [ false ] }
tracks/3/type = "audio"
tracks/3/path = NodePath("B")
tracks/3/keys = { "clips": [{ "stream": null }] }
tracks/4/type = "audio"
tracks/4/enabled = false
tracks/4/path = NodePath("C")
tracks/4/keys = { "clips": [{ "stream": null }] }
"#;

#[test]
fn animations_list_their_calls_in_both_versions() {
    let nodes = r#"[node name="Root" type="Node"]
[node name="A" type="AudioStreamPlayer" parent="."]
[node name="B" type="AudioStreamPlayer" parent="."]
[node name="C" type="AudioStreamPlayer" parent="."]
[node name="Moves" type="AnimationPlayer" parent="."]"#;
    let three = format!(
        "[gd_scene format=2]\n[sub_resource type=\"Animation\" id=1]\n{TRACKS}{nodes}\nanims/walk = SubResource( 1 )\n"
    );
    let library = format!(
        "[gd_resource type=\"AnimationLibrary\" format=3]\n[sub_resource type=\"Animation\" id=\"a\"]\n{TRACKS}\
         [resource]\n_data = {{\n&\"walk\": SubResource(\"a\")\n}}\n"
    );
    let four = |libraries| {
        format!(
            "[gd_scene format=3]\n[ext_resource path=\"moves.tres\" id=\"1\"]\n{nodes}\n{libraries}\n"
        )
    };
    let game = Game::read(&[
        ("three.tscn", &three),
        ("moves.tres", &library),
        ("four.tscn", &four("libraries = {\n&\"legs\": ExtResource(\"1\")\n}")),
        ("later.tscn", &four("libraries/ = ExtResource(\"1\")")),
    ]);
    let calls = "[{to=#0 method='step'} {to=#1 method='play'} {to=#2 method='play'}]";
    for (path, name) in [("three.tscn", "walk"), ("four.tscn", "legs/walk"), ("later.tscn", "walk")]
    {
        assert_eq!(game.show(path, 4, "animations"), format!("{{{name}={calls}}}"));
    }
}

#[test]
fn spawners_and_synchronizers_say_what_they_replicate() {
    let level = r#"[gd_scene format=3]
[sub_resource type="SceneReplicationConfig" id="c"]
properties/0/path = NodePath("Spawner:name")
properties/0/spawn = true
properties/1/path = NodePath(".:position:x")
[node name="Level" type="Node"]
[node name="Spawner" type="MultiplayerSpawner" parent="."]
_spawnable_scenes = PackedStringArray("uid://gun", "res://arms/gun.tscn")
[node name="Sync" type="MultiplayerSynchronizer" parent="."]
replication_config = SubResource("c")
"#;
    let game = with_gun(&[("level.tscn", level)]);
    assert_eq!(
        game.show("level.tscn", 1, "_spawnable_scenes"),
        "[game/arms/gun.tscn game/arms/gun.tscn]"
    );
    assert_eq!(
        game.show("level.tscn", 2, "synced"),
        "[{node=#1 property='name'} {node=#0 property='position:x'}]"
    );
}

#[test]
fn settings_give_autoloads_imports_and_paths() {
    let game = with_gun(&[
        (
            "project.godot",
            "\u{feff}; Settings\r\nconfig_version=5\r\n[autoload]\r\nA=\"*res://shoot.gd\"\r\nB=\"*uid://gun\"\r\n",
        ),
        (
            "bang.wav.import",
            "[remap]\nuid=\"uid://bang\"\n[params]\nforce/mono=true\nedit/loop_mode=1\n",
        ),
        ("hum.ogg", ""),
        ("hum.ogg.import", "[params]\nloop=true\n"),
    ]);
    let gun = game.id("arms/gun.tscn");
    assert_eq!(game.assets.autoloads, [("A".into(), game.id("shoot.gd")), ("B".into(), gun)]);
    let settings = |clip| [game.show(clip, 0, "force_mono"), game.show(clip, 0, "loop")];
    assert_eq!(settings("bang.wav"), ["Bool(true)", "Bool(false)"]);
    assert_eq!(settings("hum.ogg"), ["Bool(false)", "Bool(true)"]);
    for path in ["uid://bang", "res://bang.wav", "res://Bang.WAV", "../bang.wav", "bang.wav"] {
        assert_eq!(game.assets.locate(&game.files, gun, path), Some(game.id("bang.wav")), "{path}");
    }
    assert_eq!(game.assets.locate(&game.files, gun, "../../../bang.wav"), None);
}

#[test]
fn merge_conflict_is_unread_but_its_first_side_is_kept() {
    let node = |name| format!("[node name=\"{name}\" type=\"Node\" parent=\".\"]\n");
    let conflict = |ours, theirs| format!("<<<<<<< a\n{ours}=======\n{theirs}>>>>>>> b\n");
    let theirs = conflict(node("B"), node("C")) + &node("D");
    let text = holder_of("none.tscn", 0) + &conflict(node("A"), theirs) + &node("E");
    let game = Game::read(&[("a.tscn", &text)]);
    assert_eq!(game.outline("a.tscn"), "Root:Node A:Node^0 E:Node^0");
    assert_eq!(game.nodes("a.tscn")[2].place.line, 14);
    assert_eq!(
        game.unread(),
        ["game/a.tscn: a merge conflict at line 4; only its first side was read"]
    );
}

/// A scene that holds `copies` of another.
fn holder_of(path: &str, copies: usize) -> String {
    let copy = |copy| format!("[node name=\"{copy}\" parent=\".\" instance=ExtResource(1)]\n");
    format!("[gd_scene]\n[ext_resource path=\"{path}\" id=1]\n[node name=\"Root\" type=\"Node\"]\n")
        + &(0..copies).map(copy).collect::<String>()
}

#[test]
fn bad_files_are_unread_with_a_reason() {
    let built_in = |code| {
        format!(
            "[gd_scene]\n[sub_resource type=\"GDScript\" id=1]\nscript/source = \"{code}\"\n[node name=\"A\" type=\"Node\"]\n"
        )
    };
    let game = Game::read(&[
        ("binary.scn", "RSRC"),
        ("cycle.tscn", &holder_of("cycle.tscn", 1)),
        (
            "deep.tscn",
            &format!(
                "[gd_scene]\n[node name=\"A\"]\na = {}{}",
                "[".repeat(99_999),
                "]".repeat(99_999)
            ),
        ),
        ("lost.tscn", &holder_of("nowhere.tscn", 1)),
        ("model.tscn", &holder_of("nowhere.glb", 1)),
        ("open.tscn", "[gd_scene]\n[node name=\"A\"]\na = [1,\n"),
        ("pointer.tscn", "version https://git-lfs.github.com/spec/v1\n"),
        ("quiet.tscn", &built_in("$Animations.play()")),
        ("rpc.tscn", &built_in("hit.rpc_id(1)")),
        ("sound.tscn", &built_in("$Sound.play()")),
    ]);
    let expected = [
        "game/binary.scn: a binary scene; save it as .tscn",
        "game/cycle.tscn: it is instanced inside itself",
        "game/lost.tscn: the scene nowhere.tscn, used at line 4, is missing",
        "game/open.tscn: a syntax error at line 3",
        "game/pointer.tscn: large-file pointer",
        "game/rpc.tscn: the built-in script at line 2 plays a sound or uses an RPC",
        "game/sound.tscn: the built-in script at line 2 plays a sound or uses an RPC",
    ];
    assert_eq!(game.unread(), expected);
}

/// Scenes that each hold `copies` of the next, down to the gun.
fn chain(length: usize, copies: usize) -> Game {
    let paths: Vec<String> = (0..length).map(|level| format!("s{level:03}.tscn")).collect();
    let text =
        |level: usize| holder_of(paths.get(level + 1).map_or("arms/gun.tscn", |path| path), copies);
    let texts: Vec<String> = (0..length).map(text).collect();
    with_gun(&paths.iter().zip(&texts).map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>())
}

#[test]
fn nesting_stops_at_its_limits() {
    assert_eq!(chain(MAX_NESTING, 1).nodes("s000.tscn").len(), MAX_NESTING + 3);
    assert_eq!(
        chain(MAX_NESTING + 1, 1).unread(),
        ["game/s063.tscn: scenes are nested over 64 deep"]
    );
    assert_eq!(
        chain(3, 100).unread(),
        ["game/s000.tscn: with its instances it has over 250000 nodes"]
    );
}

#[test]
fn file_cut_anywhere_still_reads_or_is_unread() {
    let paths: Vec<String> = (0..GUN.len()).map(|length| format!("cut{length}.tscn")).collect();
    let cuts: Vec<_> =
        paths.iter().enumerate().map(|(length, path)| (&**path, &GUN[..length])).collect();
    let game = Game::read(&cuts);
    assert_eq!(game.assets.scenes.len() + game.unread().len(), GUN.len());
}
