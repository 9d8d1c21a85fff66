//! Unreal's ways of playing a sound, and whether each falls off with distance.

use super::{Unreal, bare_class};
use crate::files::Place;
use crate::program::{NodeId, Program};
use crate::scene::Data;
use crate::trace::{
    Cause, Datum, Doubt, Invocation, Machines, Placement, Play, Role, Route, Sound, Step, Value,
    Walk,
};

impl<'a> Unreal<'a> {
    pub(super) fn play(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
        let Invocation { receiver, name, arguments, place, .. } = call;
        let given = |position| {
            let named =
                ["Dialogue", "Event", "AkEvent"].into_iter().find_map(|name| arguments.named(name));
            arguments.get(position, "Sound").or(named).cloned().unwrap_or_default()
        };
        let is_component =
            receiver.class.is_some_and(|class| bare_class(&class) == "AudioComponent");
        let (value, placement) = match name.as_str() {
            "PlaySound2D" | "SpawnSound2D" | "CreateSound2D" | "PlayDialogue2D"
            | "SpawnDialogue2D" | "PlayEvent2D" => (given(1), Placement::Flat),
            "PlaySound"
                if receiver.ty.is_some_and(|ty| self.classes.get(ty).role == Role::Interface) =>
            {
                (given(0), Placement::Flat)
            }
            "PlaySoundAtLocation" | "SpawnSoundAtLocation" | "PlayDialogueAtLocation" => {
                let placement = match arguments.get(2, "Location") {
                    None => Placement::Unknown,
                    Some(at) if at.is_called(super::cues::UNSET_LOCATION) => Placement::CueOrigin,
                    Some(at) if is_origin(at, walk.depth()) => Placement::Origin,
                    _ => self.falloff(walk, call, 6),
                };
                (given(1), placement)
            }
            "SpawnSoundAttached" if arguments.0.is_empty() => (given(0), Placement::Unknown),
            "SpawnSoundAttached" | "SpawnDialogueAttached" => {
                (given(0), self.falloff(walk, call, 9))
            }
            "PlayEventAtLocation" => (given(1), Placement::Spatial),
            "PlayEventAttached" | "PostEventAtLocation" => (given(0), Placement::Spatial),
            "PostEvent" | "PostAkEvent" => (given(0), Placement::Unknown),
            "ClientPlaySound" => {
                let sound = sound(self.program, &given(0), Placement::Flat);
                walk.sent(Route::new(Machines::ALL, Machines::OWNER), |walk| {
                    walk.play(sound, *place)
                });
                return Some(Value::default());
            }
            "SetSound" => {
                walk.remember(receiver, "Sound".into(), arguments.first()?.clone());
                return Some(Value::default());
            }
            "Play" | "FadeIn" | "Activate" if is_component => {
                let saved = || Value {
                    label: receiver.label,
                    depth: receiver.depth,
                    ..walk.saved_property(receiver, "Sound")
                };
                (
                    walk.recall(receiver, "Sound").unwrap_or_else(saved),
                    self.component_placement(walk, receiver),
                )
            }
            _ => return None,
        };
        if !value.is_null() {
            let mut sound = sound(self.program, &value, placement);
            if placement == Placement::Origin
                && self.falloff(walk, call, 6) == Placement::Unattenuated
                && !sound.assets.is_empty()
                && sound
                    .assets
                    .iter()
                    .all(|&asset| is_attenuated(self.program, asset) == Some(false))
            {
                sound.placement = Placement::Nowhere;
            }
            let volume =
                arguments.get(2, "VolumeMultiplier").filter(|_| placement == Placement::Flat);
            walk.doubting(Doubt::of_volume(volume, *place), |walk| walk.play(sound, *place));
        }
        Some(Value { is_check: true, ..Value::default() })
    }

    fn component_placement(&self, walk: &Walk<'a, '_>, component: &Value<'a>) -> Placement {
        let scenes = &self.program.scenes;
        let is_adjusted =
            walk.class().is_some_and(|class| self.classes.get(class).adjusts_attenuation)
                || ["bAllowSpatialization", "bIsUISound"]
                    .iter()
                    .any(|name| walk.ever_set(component, name).is_some());
        let placement = |node| match scenes.number(node, "bAllowSpatialization") {
            Some(0.0) => Placement::Flat,
            _ if has_settings(self.program, node) => Placement::Spatial,
            _ => Placement::Unattenuated,
        };
        component
            .nodes()
            .map(placement)
            .min()
            .filter(|_| !is_adjusted)
            .unwrap_or(Placement::Unknown)
    }

    /// `Unattenuated` if it is left to the sound, which [`sound`] then looks at.
    fn falloff(
        &self,
        walk: &Walk<'a, '_>,
        call: &Invocation<'a>,
        first_position: usize,
    ) -> Placement {
        // An optional rotation moves it by one, so it is known by not being a number.
        let later = call.arguments.0.iter().skip(first_position).take(2);
        let mut unnamed = later.filter(|(name, _)| name.is_none()).map(|(_, value)| value);
        let given = call.arguments.named("AttenuationSettings");
        let given =
            given.or_else(|| unnamed.find(|value| !matches!(value.datum, Datum::Number(_))));
        let is_adjusted =
            walk.class().is_some_and(|class| self.classes.get(class).adjusts_attenuation);
        if given.is_some_and(|value| !value.is_null())
            || is_adjusted && call.name.starts_with("Spawn")
        {
            Placement::Spatial
        } else {
            Placement::Unattenuated
        }
    }
}

/// A zero that comes from a caller is often a default that the callee tests for.
fn is_origin(location: &Value<'_>, depth: u16) -> bool {
    let is_zero = match &location.datum {
        Datum::Symbol(_, name) => name == "ZeroVector",
        Datum::Fresh(parts) => {
            !parts.0.is_empty()
                && parts.values().all(|part| matches!(part.datum, Datum::Number(0.0)))
        }
        _ => false,
    };
    is_zero && location.depth == depth && location.holder.is_none()
}

pub fn sound(program: &Program<'_>, value: &Value<'_>, placement: Placement) -> Sound {
    let located = value.texts().into_iter().filter_map(|(path, _)| asset(program, &path));
    let assets: Vec<NodeId> = value.nodes().chain(located).collect();
    let label = value.text().map(|path| crate::files::stem(&path).into()).or(value.label);
    Sound { label, depth: value.depth, ..saved_sound(program, assets, placement) }
}

/// A placement of `Unattenuated` stands only if one of the assets has no attenuation of its own.
pub fn saved_sound(
    program: &Program<'_>,
    mut assets: Vec<NodeId>,
    mut placement: Placement,
) -> Sound {
    assets.retain(|&asset| is_attenuated(program, asset).is_some());
    let mut evidence: Vec<(Place, String)> = Vec::new();
    if placement == Placement::Unattenuated {
        let bare = assets.iter().filter(|&&asset| is_attenuated(program, asset) == Some(false));
        evidence.extend(bare.map(|&asset| {
            (program.scenes.node(asset).place, "this sound has no attenuation".to_owned())
        }));
        if evidence.is_empty() {
            placement = Placement::Spatial;
        }
    }
    let label = assets.first().map(|&asset| program.stem(program.scenes.file(asset)).into());
    Sound { label, assets, evidence, ..Sound::new(placement) }
}

/// `None` if it is not a sound.
pub fn is_attenuated(program: &Program<'_>, asset: NodeId) -> Option<bool> {
    let (scenes, node) = (&program.scenes, program.scenes.node(asset));
    matches!(node.class.as_str(), "SoundWave" | "SoundCue" | "MetaSoundSource").then(|| {
        has_settings(program, asset)
            || scenes
                .all_beside(asset)
                .any(|part| scenes.node(part).class == "SoundNodeAttenuation")
    })
}

/// Whether a sound or a component has attenuation settings, shared or its own.
fn has_settings(program: &Program<'_>, node: NodeId) -> bool {
    program
        .scenes
        .node(node)
        .get("AttenuationSettings")
        .is_some_and(|settings| *settings != Data::Null)
        || program.scenes.is_on(node, "bOverrideAttenuation")
}

/// The asset that a path names, which may be quoted after its class.
fn asset(program: &Program<'_>, path: &str) -> Option<NodeId> {
    let path = path.split('\'').nth(1).unwrap_or(path);
    program.scenes.root((program.spelling.locate)(crate::files::FileId(0), path)?)
}

/// Calls that give back an asset, a name or a tag for a string, or that make a vector.
pub fn load<'a>(walk: &Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
    match call.name.as_str() {
        "FName" | "FString" | "RequestGameplayTag" | "IsValid" => call.arguments.first().cloned(),
        "FVector"
        | "Vector"
        | "MakeVector"
        | "MakeGameplayCueParameters"
        | "FGameplayCueParameters" => {
            let class = call.name.strip_prefix("Make").map_or(call.name, Into::into);
            Some(Value { class: Some(class), ..Datum::Fresh(call.arguments.clone().into()).into() })
        }
        _ => {
            let path =
                call.arguments.values().filter_map(Value::text).find(|text| text.contains('/'))?;
            Some(walk.nodes([asset(walk.program, &path)?]))
        }
    }
}

/// The sounds that animations play.
pub fn animation_notifies(program: &Program<'_>) -> Vec<Play> {
    let scenes = &program.scenes;
    let notifies = scenes.nodes().filter(|&id| scenes.node(id).class == "AnimNotify_PlaySound");
    let play = |notify| {
        let sound =
            saved_sound(program, vec![scenes.linked(notify, "Sound")?], Placement::Unattenuated);
        let place = scenes.node(notify).place;
        let doubt = Doubt { place, reason: "it plays wherever this animation does" };
        Some(Play::standing(
            sound,
            Step::saved(place, None, Role::Thing, Cause::Animation),
            Some(doubt),
        ))
    };
    notifies.filter_map(play).collect()
}
