use super::flatten::MAX_NESTING;
use super::yaml::MAX_DEPTH;
use super::*;
use crate::scene::{Data, Node};

struct Game {
    files: Files,
    scenes: Vec<Scene>,
}

impl Game {
    /// Each asset's guid is its file's stem, unless its `.meta` file is given too.
    fn read<T: AsRef<[u8]>>(assets: &[(&str, T)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let write =
            |path: &str, bytes: &[u8]| std::fs::write(folder.path().join(path), bytes).unwrap();
        for (path, bytes) in assets {
            write(path, bytes.as_ref());
            if !path.ends_with(".meta") {
                write(&format!("{path}.meta"), format!("guid: {}\n", stem(path)).as_bytes());
            }
        }
        let files = Files::list(folder.path());
        let members: Vec<FileId> = files.iter().map(|(file, _)| file).collect();
        Self { scenes: read(&files, "", &members), files }
    }

    fn nodes(&self, path: &str) -> &[Node] {
        &self.scenes.iter().find(|scene| self.files.path(scene.file) == path).unwrap().nodes
    }

    /// Each node as `name:class^parent`.
    fn outline(&self, path: &str) -> String {
        let describe = |node: &Node| match node.parent {
            Some(parent) => format!("{}:{}^{parent}", node.name, node.class),
            None => format!("{}:{}", node.name, node.class),
        };
        self.nodes(path).iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    fn file(&self, path: &str) -> Data {
        Data::File(self.files.find(path).unwrap())
    }

    fn unread(&self) -> Vec<String> {
        self.files.unread().into_iter().map(|(path, reason)| format!("{path}: {reason}")).collect()
    }
}

const GUN: &str = "%YAML 1.1
--- !u!1 &1
GameObject:
  m_Component:
  - component: {fileID: 2}
  - component: {fileID: 4}
  - component: {fileID: -3}
  m_Name: Gun
  m_IsActive: 1
--- !u!4 &2
Transform:
  m_GameObject: {fileID: 1}
  m_Father: {fileID: 0}
--- !u!82 &-3
AudioSource:
  m_GameObject: {fileID: 1}
  m_audioClip: {fileID: 0}
  m_Resource: {fileID: 8300000, guid: bang,
    type: 3}
  panLevelCustomCurve:
    m_Curve:
    - time: 0
      value: 0
--- !u!114 &4
MonoBehaviour:
  m_GameObject: {fileID: 1}
  m_Script: {fileID: 11500000, guid: Shoot, type: 3}
  source: {fileID: -3}
  muzzle: {fileID: 6}
  tint: {r: 1, g: 1, b: 1, a: 1}
  motto: 'it''s: loud

'
  label: \"caf\\xE9 \\uD83D\\uDD0A\"
  clips:
  - {fileID: 8300000, guid: gone, type: 3}
  onFire:
    m_PersistentCalls:
      m_Calls:
      - m_Target: {fileID: -3}
        m_MethodName: Play
--- !u!1 &5
GameObject:
  m_Name: Muzzle
--- !u!4 &6
Transform:
  m_GameObject: {fileID: 5}
  m_Father: {fileID: 2}
--- !u!1 &7
GameObject:
  m_Name: Barrel
--- !u!4 &8
Transform:
  m_GameObject: {fileID: 7}
  m_Father: {fileID: 2}
--- !u!65 &9
BoxCollider:
  m_GameObject: {fileID: 1}
  m_Enabled: 1
";
const GUN_OUTLINE: &str =
    "Gun:GameObject Gun:MonoBehaviour^0 Gun:AudioSource^0 Muzzle:GameObject^0";

fn with_gun(assets: &[(&str, &str)]) -> Game {
    Game::read(&[&[("gun.prefab", GUN), ("Shoot.cs", ""), ("bang.wav", "")], assets].concat())
}

/// A prefab instance. Each override is a target's id, a path, and a value or a reference.
fn instance(id: i64, source: &str, overrides: &[(i64, &str, &str)], more: &str) -> String {
    let mut text =
        format!("--- !u!1001 &{id}\nPrefabInstance:\n  m_Modification:\n    m_Modifications:\n");
    for &(target, path, value) in overrides {
        let (value, reference) =
            if value.starts_with('{') { ("", value) } else { (value, "{fileID: 0}") };
        text += &format!("    - target: {{fileID: {target}, guid: {source}, type: 3}}\n");
        text += &format!("      propertyPath: {path}\n      value: {value}\n");
        text += &format!("      objectReference: {reference}\n");
    }
    text + more + &format!("  m_SourcePrefab: {{fileID: 100100000, guid: {source}, type: 3}}\n")
}

fn stripped(class: u32, id: i64, original: i64, instance: i64) -> String {
    format!(
        "--- !u!{class} &{id} stripped\nObject:\n  m_CorrespondingSourceObject: \
         {{fileID: {original}, guid: any, type: 3}}\n  m_PrefabInstance: {{fileID: {instance}}}\n"
    )
}

fn listener(id: i64, holder: i64) -> String {
    format!("--- !u!81 &{id}\nAudioListener:\n  m_GameObject: {{fileID: {holder}}}\n")
}

#[test]
fn prefab_keeps_what_scripts_and_sources_reach() {
    let game = with_gun(&[]);
    assert_eq!(game.outline("gun.prefab"), GUN_OUTLINE);
    let [_, script, source, _] = game.nodes("gun.prefab") else { panic!() };
    assert_eq!(script.script, game.files.find("Shoot.cs"));
    assert_eq!(script.get("source"), Some(&Data::Node(2)));
    assert_eq!(script.get("muzzle"), Some(&Data::Node(3)));
    assert_eq!(script.get("tint"), None);
    assert_eq!(script.get("label"), Some(&Data::Text("café 🔊".into())));
    assert_eq!(script.get("clips"), Some(&Data::List(vec![Data::Missing("gone".into())])));
    let calls =
        script.get("onFire").and_then(|event| event.get("m_PersistentCalls")?.get("m_Calls"));
    let Some(Data::List(calls)) = calls else { panic!() };
    assert_eq!(calls[0].get("m_Target"), Some(&Data::Node(2)));
    assert_eq!(source.get("m_audioClip"), Some(&game.file("bang.wav")));
    assert_eq!(source.get("spatialBlend"), Some(&Data::Number(0.0)));
    assert_eq!(source.place.line, 14);
    assert_eq!(game.unread(), [""; 0]);
}

#[test]
fn skipped_objects_of_any_length_keep_line_numbers_true() {
    let (mut text, mut expected) = (String::new(), Vec::new());
    for length in 1..300 {
        text += "--- !u!198 &1\nParticleSystem:\n  m_GameObject: {fileID: 0}\n";
        text += &"  rate: 10\n".repeat(length);
        expected.push(text.lines().count() as u32 + 1);
        text += &listener(length as i64 + 1, 0);
    }
    let game = Game::read(&[("a.unity", text)]);
    let lines: Vec<u32> = game.nodes("a.unity").iter().map(|node| node.place.line).collect();
    assert_eq!(lines, expected);
}

#[test]
fn encoding_and_line_endings_change_nothing() {
    let windows = format!("\u{feff}{}", GUN.replace('\n', "\r\n"));
    let utf_16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let game = Game::read(&[
        ("a.prefab", GUN.into()),
        ("b.prefab", windows.into_bytes()),
        ("c.prefab", utf_16),
    ]);
    for path in ["b.prefab", "c.prefab"] {
        assert_eq!(game.outline(path), GUN_OUTLINE);
        assert_eq!(game.nodes(path)[1].properties, game.nodes("a.prefab")[1].properties);
    }
}

#[test]
fn overrides_reach_through_a_variant_and_leave_other_instances_alone() {
    let blend = "panLevelCustomCurve.m_Curve.Array.data[0].value";
    let variant = instance(64, "gun", &[(-3, blend, "1"), (1, "m_Name", "47")], "");
    let overrides = [
        (4 ^ 64, "clips.Array.data[1]", "{fileID: 8300000, guid: bang, type: 3}"),
        (4 ^ 64, "clips.Array.data[5]", "{fileID: 8300000, guid: stale, type: 3}"),
        (4 ^ 64, "clips.Array.size", "2"),
        (4 ^ 64, "source", "{fileID: 300}"),
        (4 ^ 64, "muzzle", ""),
    ];
    let level = instance(100, "variant", &overrides, "")
        + &instance(200, "gun", &[], "")
        + &stripped(82, 300, -3, 200);
    let game = with_gun(&[("variant.prefab", &variant), ("level.unity", &level)]);
    let [root, script, source, _, other_script, other_source, _] = game.nodes("level.unity") else {
        panic!()
    };
    assert_eq!((root.name.as_str(), root.instance_of), ("47", game.files.find("variant.prefab")));
    assert_eq!(source.get("spatialBlend"), Some(&Data::Number(1.0)));
    assert_eq!(other_source.get("spatialBlend"), Some(&Data::Number(0.0)));
    assert_eq!(script.get("source"), Some(&Data::Node(5)));
    assert_eq!(script.get("muzzle"), Some(&Data::Null));
    assert_eq!(other_script.get("muzzle"), Some(&Data::Node(6)));
    let clips = vec![Data::Missing("gone".into()), game.file("bang.wav")];
    assert_eq!(script.get("clips"), Some(&Data::List(clips)));
}

#[test]
fn instance_gains_and_loses_parts_in_both_formats() {
    let removals = "    m_RemovedComponents:\n    - {fileID: -3, guid: gun}\n    - {fileID: 9, guid: gun}\n    \
                    m_RemovedGameObjects:\n    - {fileID: 5, guid: gun}\n";
    let new = instance(100, "gun", &[], removals) + &stripped(1, 101, 7, 100) + &listener(102, 101);
    let old = new
        .replace("m_SourcePrefab", "m_ParentPrefab")
        .replace("m_CorrespondingSourceObject", "m_PrefabParentObject")
        .replace("m_PrefabInstance", "m_PrefabInternal");
    let game = with_gun(&[("new.unity", &new), ("old.unity", &old)]);
    for path in ["new.unity", "old.unity"] {
        let outline =
            "Gun:GameObject Gun:MonoBehaviour^0 Barrel:GameObject^0 Barrel:AudioListener^2";
        assert_eq!(game.outline(path), outline);
        assert_eq!(game.nodes(path)[1].get("source"), Some(&Data::Null));
    }
}

#[test]
fn model_keeps_what_is_added_to_it() {
    let hero = instance(
        100,
        "body",
        &[(11, "m_Name", "Hero"), (12, "m_Controller", "{fileID: 1, guid: moves}")],
        "",
    ) + &stripped(1, 101, 11, 100)
        + &listener(102, 101)
        + &stripped(4, 103, 13, 100)
        + &instance(200, "gun", &[], "    m_TransformParent: {fileID: 103}\n");
    let game = with_gun(&[("hero.prefab", &hero), ("body.fbx", "")]);
    let outline = "Hero:GameObject Hero:AudioListener^0 Hero:Animator^0 Gun:GameObject^0 ";
    assert!(game.outline("hero.prefab").starts_with(outline), "{}", game.outline("hero.prefab"));
    assert_eq!(game.unread(), [""; 0]);
}

#[test]
fn assets_clips_and_animation_events_are_scenes() {
    let game = with_gun(&[
        (
            "set.asset",
            "--- !u!114 &-1\nMonoBehaviour:\n  m_Name: Part\n--- !u!114 &11400000\nMonoBehaviour:\n  \
          m_Script: {fileID: 11500000, guid: package, type: 3}\n  m_Name: Set\n",
        ),
        ("bang.wav.meta", "guid: bang\nAudioImporter:\n  forceToMono: 1\n"),
        ("idle.anim", "%YAML 1.1\n  m_Events: []\n"),
        ("walk.anim", "%YAML 1.1\n  m_Events:\n  - time: 0\n    functionName: Step\n"),
        ("body.fbx", ""),
        ("body.fbx.meta", "guid: body\n      - time: 0\n        functionName: Land\n"),
    ]);
    assert_eq!(game.outline("set.asset"), "Set:MonoBehaviour Part:MonoBehaviour");
    assert_eq!(game.nodes("set.asset")[0].get("m_Script"), Some(&Data::Missing("package".into())));
    assert_eq!(game.nodes("bang.wav")[0].get("force_mono"), Some(&Data::Bool(true)));
    for (path, event) in [("walk.anim", "Step"), ("body.fbx", "Land")] {
        assert_eq!(
            game.nodes(path)[0].get("events"),
            Some(&Data::List(vec![Data::Text(event.into())]))
        );
    }
    assert!(game.scenes.iter().all(|scene| game.files.path(scene.file) != "idle.anim"));
}

#[test]
fn bad_files_are_unread_with_a_reason() {
    let nested: String = (1..MAX_DEPTH + 3).map(|depth| "  ".repeat(depth) + "a:\n").collect();
    let game = with_gun(&[
        ("baked.asset", "\0\0\0"),
        ("baked_pointer.asset", "version https://git-lfs.github.com/spec/v1\n"),
        ("binary.unity", "\0\0\0"),
        ("conflict.prefab", "%YAML 1.1\n<<<<<<< ours\n"),
        ("cycle.prefab", &instance(1, "cycle", &[], "")),
        ("deep.asset", &format!("--- !u!114 &1\nMonoBehaviour:\n{nested}")),
        ("list.unity", &instance(1, "gun", &[(4, "clips.Array.size", "65537")], "")),
        ("lost.unity", &instance(1, "nowhere", &[], "")),
        ("pointer.prefab", "version https://git-lfs.github.com/spec/v1\n"),
        ("ring.prefab", &GUN.replace("m_Father: {fileID: 0}", "m_Father: {fileID: 6}")),
    ]);
    let expected = [
        "binary.unity: saved as binary; set Asset Serialization to Force Text",
        "conflict.prefab: a merge conflict at line 2",
        "cycle.prefab: it is nested inside itself",
        "deep.asset: the object at line 1: its fields are nested over 64 deep",
        "list.unity: an override makes a list of over 65536 items",
        "lost.unity: the prefab nowhere, used at line 1, is not in the project",
        "pointer.prefab: large-file pointer",
        "ring.prefab: an object is its own ancestor",
    ];
    assert_eq!(game.unread(), expected);
}

/// Prefabs that each hold `copies` of the next, down to the gun.
fn chain(length: usize, copies: i64) -> Game {
    let paths: Vec<String> = (0..length).map(|level| format!("p{level:03}.prefab")).collect();
    let text = |level: usize| {
        let next = paths.get(level + 1).map_or("gun", |path| stem(path));
        (1..=copies).map(|copy| instance(copy << 32, next, &[], "")).collect::<String>()
    };
    let texts: Vec<String> = (0..length).map(text).collect();
    with_gun(&paths.iter().zip(&texts).map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>())
}

#[test]
fn nesting_stops_at_its_limits() {
    assert_eq!(chain(MAX_NESTING, 1).outline("p000.prefab"), GUN_OUTLINE);
    assert_eq!(
        chain(MAX_NESTING + 1, 1).unread(),
        ["p063.prefab: prefabs are nested over 64 deep"]
    );
    assert!(chain(4, 100).unread()[0].starts_with("p000.prefab: with its prefabs it holds over"));
}

#[test]
fn file_cut_anywhere_still_reads_or_is_unread() {
    let whole = GUN.to_owned() + &instance(100, "gun", &[(4, "clips.Array.size", "2")], "");
    let paths: Vec<String> = (0..whole.len()).map(|length| format!("cut{length}.prefab")).collect();
    let cuts: Vec<_> =
        paths.iter().enumerate().map(|(length, path)| (&**path, &whole[..length])).collect();
    let game = with_gun(&cuts);
    assert!(game.scenes.len() > whole.len() / 2);
    for scene in &game.scenes {
        assert!((0..).zip(&scene.nodes).all(|(index, node)| node.parent < Some(index)));
    }
}
