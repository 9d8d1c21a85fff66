//! The binary files that some fixtures need, which are made afresh so that none is kept.

use std::fs;
use std::path::Path;

use crate::packages::{Asset, Layout, Placement, Value, branch, call, event, play_2d};

const NEAR: &str = "/Game/Audio/ATT_Near";

/// Adds a fixture's files to a copy of it. False if it needs none.
pub fn add(fixture: &str, folder: &Path, layout: Layout) -> bool {
    let door = |sounds: [(&str, Option<&str>); 2]| {
        let mut door = Asset::blueprint("/Game/BP_Door", "/Script/Game.Door");
        let mut assets = vec![Asset::attenuation(NEAR)];
        for (name, attenuation) in sounds {
            let path = format!("/Game/Audio/S_{name}");
            door = door.set(name, Value::sound(&path));
            assets.push(Asset::sound(&path, attenuation));
        }
        assets.into_iter().chain([door]).collect()
    };
    let clips = |clips: &[(&str, u8)]| {
        clips
            .iter()
            .for_each(|&(name, channels)| fs::write(folder.join(name), wav(channels)).unwrap());
        Vec::new()
    };
    let assets: Vec<Asset> = match fixture {
        "two-bugs" => shooter(false),
        "two-bugs-fixed" => shooter(true),
        "no-attenuation" => door([("Creak", None), ("Slam", Some(NEAR))]),
        "unused-attenuation" => door([("Locked", Some(NEAR)), ("Slam", Some(NEAR))]),
        "cue-without-location" => vec![
            Asset::blueprint("/Game/GCN_Impact", "/Script/Game.ImpactNotify")
                .set("GameplayCueName", Value::name("GameplayCue.Impact")),
            Asset::burst_notify(
                "/Game/GCN_Arm",
                "GameplayCue.Arm",
                "/Game/S_Arm",
                Placement::Attached,
            ),
            Asset::sound("/Game/S_Arm", Some(NEAR)),
        ],
        "flat-sound-for-everyone" => clips(&[("theme.wav", 2)]),
        "stereo-on-positional" => clips(&[("stereo.wav", 2), ("forced.wav", 2), ("mono.wav", 1)]),
        _ => return false,
    };
    assets.iter().for_each(|asset| asset.save(folder, layout));
    true
}

/// A shooter's assets. Its equip cue's location is put right in C++, and the rest here.
fn shooter(is_fixed: bool) -> Vec<Asset> {
    let sound = |name: &str| format!("/Game/Audio/S_{name}");
    let equip_tag = "GameplayCue.Weapon.Shotgun.Equip";
    let shotgun = Asset::new("/Game/Items/DA_Shotgun", "/Script/Game.WeaponData")
        .set("EquipCue", Value::tag(equip_tag))
        .set("DrawSound", Value::sound(&sound("Draw")))
        .set("Fire1P", Value::sound(&sound("Fire_1P")))
        .set("Fire3P", Value::sound(&sound("Fire_3P")));
    let mut unarmed = Asset::new("/Game/Items/DA_Unarmed", "/Script/Game.WeaponData");
    let mut throw = play_2d(&sound("Throw"));
    if is_fixed {
        throw = branch(call("IsLocallyControlled"), [throw], []);
    } else {
        unarmed = unarmed.set("EquipCue", Value::tag(equip_tag));
    }
    let mut assets = vec![
        shotgun,
        unarmed,
        Asset::attenuation(NEAR),
        Asset::burst_notify(
            "/Game/Cues/GCN_Shotgun_Equip",
            equip_tag,
            &sound("Shotgun_Equip"),
            Placement::Unattached,
        ),
        Asset::blueprint(
            "/Game/Abilities/GA_ThrowGrenade",
            "/Script/GameplayAbilities.GameplayAbility",
        )
        .event(event("K2_ActivateAbility").then([throw])),
        Asset::blueprint("/Game/UI/W_HitMarker", "/Script/UMG.UserWidget")
            .event(event("Construct").then([play_2d(&sound("HitMarker"))])),
    ];
    assets.extend(["Shotgun_Equip", "Fire_3P"].map(|name| Asset::sound(&sound(name), Some(NEAR))));
    assets.extend(
        ["Draw", "Fire_1P", "Throw", "HitMarker"].map(|name| Asset::sound(&sound(name), None)),
    );
    assets
}

/// A WAV file of no length.
fn wav(channels: u8) -> Vec<u8> {
    let rest = b"\0\x80\xbb\0\0\0\0\0\0\0\0\x10\0data\0\0\0\0";
    [&b"RIFF\x24\0\0\0WAVEfmt \x10\0\0\0\x01\0"[..], &[channels], rest].concat()
}
