use super::packages::{Asset, Layout, Placement, Value};
use super::{ACTOR, Project, text};
use crate::scene::Data;

const AUDIO: &str = "/Script/Engine.AudioComponent";

#[test]
fn sound_has_attenuation_only_if_it_was_given_some() {
    for project in Project::in_each_layout(&[
        Asset::attenuation("/Game/Near"),
        Asset::sound("/Game/Shot", Some("/Game/Near")),
        Asset::sound("/Game/Click", None),
    ]) {
        let shot = &project.nodes("/Game/Shot")[0];
        assert_eq!(shot.class, "SoundWave");
        assert_eq!(shot.get("AttenuationSettings"), Some(&project.file("/Game/Near")));
        assert_eq!(project.nodes("/Game/Click")[0].get("AttenuationSettings"), None);
        let settings = project.nodes("/Game/Near")[0].get("Attenuation").unwrap();
        assert_eq!(settings.get("FalloffDistance"), Some(&Data::Number(2000.0)));
    }
}

#[test]
fn burst_notify_has_its_tag_sound_and_placement() {
    for project in Project::in_each_layout(&[
        Asset::sound("/Game/Equip", None),
        Asset::burst_notify(
            "/Game/GCN_Held",
            "GameplayCue.Held",
            "/Game/Equip",
            Placement::Attached,
        ),
        Asset::burst_notify(
            "/Game/GCN_Loose",
            "GameplayCue.Loose",
            "/Game/Equip",
            Placement::Unattached,
        ),
    ]) {
        let held = &project.nodes("/Game/GCN_Held")[0];
        assert_eq!(
            (held.name.as_str(), held.class.as_str()),
            ("GCN_Held", "GameplayCueNotify_Burst")
        );
        assert_eq!(held.script, project.assets.locate("/Game/GCN_Held"));
        assert_eq!(held.get("GameplayCueTag"), Some(&text("GameplayCue.Held")));
        let entry = Data::Record(vec![("Sound".into(), project.file("/Game/Equip"))]);
        assert_eq!(
            held.get("BurstEffects").unwrap().get("BurstSounds"),
            Some(&Data::List(vec![entry]))
        );
        let placement = held.get("DefaultPlacementInfo").unwrap();
        assert_eq!(placement.get("AttachPolicy"), Some(&text("AttachToTarget")));
        assert_eq!(project.nodes("/Game/GCN_Loose")[0].get("DefaultPlacementInfo"), None);
    }
}

#[test]
fn data_asset_keeps_every_kind_of_value() {
    let weapon = Asset::new("/Game/DA_Rifle", "/Script/Shooter.WeaponData")
        .set("EquipCue", Value::tag("GameplayCue.Equip"))
        .set("Draw", Value::sound("/Game/Draw"))
        .set("Later", Value::soft("/Game/Draw"))
        .set("Ammo", Value::class(ACTOR))
        .set("Kinds", Value::Tags(vec!["Gun.Long".into()]))
        .set("Muzzle", Value::Vector([1.0, 2.5, -3.0]))
        .set("bLoud", Value::Bool(true))
        .set("Größe_2", Value::String("小銃".into()))
        .set("Impacts", Value::Map(vec![(Value::tag("Wood"), Value::sound("/Game/Draw"))]));
    for project in Project::in_each_layout(&[weapon, Asset::sound("/Game/Draw", None)]) {
        let draw = project.file("/Game/Draw");
        let impact =
            Data::Record(vec![("Key".into(), text("Wood")), ("Value".into(), draw.clone())]);
        let expected = [
            ("EquipCue", text("GameplayCue.Equip")),
            ("Draw", draw.clone()),
            ("Later", draw),
            ("Ammo", Data::Missing(ACTOR.into())),
            ("Kinds", Data::List(vec![text("Gun.Long")])),
            ("Muzzle", Data::List([1.0, 2.5, -3.0].map(Data::Number).into())),
            ("bLoud", Data::Bool(true)),
            ("Größe_2", text("小銃")),
            ("Impacts", Data::List(vec![impact])),
        ];
        let rifle = &project.nodes("/Game/DA_Rifle")[0];
        assert_eq!(rifle.class, "WeaponData");
        assert_eq!(rifle.properties, expected.map(|(name, value)| (name.into(), value)));
    }
}

#[test]
fn data_table_has_its_rows() {
    let table =
        Asset::data_table("/Game/DT_Steps").row("Grass", [("Cue", Value::tag("Step.Grass"))]);
    for project in Project::in_each_layout(&[table]) {
        let rows = project.nodes("/Game/DT_Steps")[0].get("Rows").unwrap();
        assert_eq!(rows.get("Grass").unwrap().get("Cue"), Some(&text("Step.Grass")));
    }
}

#[test]
fn animation_keeps_only_its_notifies() {
    let notify = Value::record("AnimNotifyEvent", [("Notify", Value::Part("Step".into()))]);
    let walk = Asset::new("/Game/Walk", "/Script/Engine.AnimSequence")
        .set("RateScale", Value::Float(2.0))
        .set("Notifies", Value::Array(vec![notify]))
        .part("Curves", "/Script/Engine.AnimMetaData", [])
        .part(
            "Step",
            "/Script/Engine.AnimNotify_PlaySound",
            [("Sound", Value::sound("/Game/Gone"))],
        );
    for project in Project::in_each_layout(&[walk]) {
        let [walk, step] = project.nodes("/Game/Walk") else { panic!("not two nodes") };
        let notifies = Data::List(vec![Data::Record(vec![("Notify".into(), Data::Node(1))])]);
        assert_eq!(walk.properties, [("Notifies".into(), notifies)]);
        assert_eq!(step.get("Sound"), Some(&Data::Missing("/Game/Gone.Gone".into())));
    }
}

#[test]
fn level_keeps_only_what_refers_to_a_sound() {
    let level = Asset::new("/Game/Arena", "/Script/Engine.World")
        .part("Wall", ACTOR, [("bHidden", Value::Bool(true))])
        .part("Wind", AUDIO, [("Sound", Value::sound("/Game/Gust"))]);
    for project in Project::in_each_layout(&[level]) {
        let names: Vec<_> = project.nodes("/Game/Arena").iter().map(|node| node.name).collect();
        assert_eq!(names, ["Arena", "Wind"]);
    }
}

#[test]
fn packages_that_cannot_matter_have_no_scene() {
    for project in Project::in_each_layout(&[
        Asset::new("/Game/Brick", "/Script/Engine.Texture2D"),
        Asset::new("/Game/Idle", "/Script/Engine.AnimSequence"),
    ]) {
        assert!(project.assets.scenes.is_empty() && project.unread().is_empty());
    }
}

#[test]
fn child_blueprint_inherits_what_it_does_not_override() {
    let settings = |field, value| Value::record("Settings", [(field, Value::Int(value))]);
    let parent = Asset::blueprint("/Game/Z_Door", ACTOR)
        .set("Settings", settings("Near", 1))
        .component("Creak", AUDIO, [("Pitch", Value::Int(1)), ("Volume", Value::Int(1))])
        .component("Hum", AUDIO, []);
    let child = Asset::blueprint("/Game/Gate", "/Game/Z_Door")
        .set("Settings", settings("Far", 2))
        .component("Creak", AUDIO, [("Pitch", Value::Int(2))]);
    for project in Project::in_each_layout(&[parent, child]) {
        let [gate, creak, hum] = project.nodes("/Game/Gate") else { panic!("not three nodes") };
        assert_eq!(
            (gate.class.as_str(), gate.script),
            ("Actor", project.assets.locate("/Game/Gate"))
        );
        assert_eq!(
            [gate.get("Creak"), gate.get("Hum")],
            [Some(&Data::Node(1)), Some(&Data::Node(2))]
        );
        let (one, two) = (Some(&Data::Number(1.0)), Some(&Data::Number(2.0)));
        assert_eq!(
            ["Near", "Far"].map(|field| gate.get("Settings").unwrap().get(field)),
            [one, two]
        );
        assert_eq!([creak.get("Volume"), creak.get("Pitch")], [one, two]);
        assert_eq!(Some(hum.place.file), project.assets.locate("/Game/Z_Door"));
    }
}

#[test]
fn paths_resolve_through_plugins_and_redirectors_in_any_case() {
    let folder = tempfile::tempdir().unwrap();
    for asset in [
        Asset::sound("/Folder/Shot", None),
        Asset::redirector("/Game/Old", Value::sound("/Guns/Shot")),
        Asset::redirector("/Game/Loop", Value::sound("/Game/Loop")),
    ] {
        asset.save(folder.path(), Layout::Ue5_4);
    }
    std::fs::write(folder.path().join("Plugins/Folder/Guns.uplugin"), "{}").unwrap();
    let project = Project::read(folder.path());
    let shot = project.files.find("Plugins/Folder/Content/Shot.uasset").unwrap();
    for path in ["/Guns/Shot", "/guns/SHOT.Shot", "/Game/Old.Old", "SoundWave'/Game/Old.Old'"] {
        assert_eq!(project.assets.locate(path), Some(shot), "{path}");
    }
    assert_eq!(project.assets.locate("/Game/Loop"), None);
}
