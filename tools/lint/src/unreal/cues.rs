//! Gameplay cues: a tag that code fires, and the notify that the tag selects on every machine.

use rustc_hash::FxHashMap;

use super::sounds::saved_sound;
use super::{Unreal, bare_class};
use crate::Name;
use crate::files::Place;
use crate::program::{NodeId, Program, TypeId};
use crate::scene::Data;
use crate::trace::{
    Arguments, Cause, Counts, Datum, Invocation, Machines, Placement, Play, Role, Route, Sound,
    Step, Value, Walk,
};

/// A notify's functions that run when its cue is fired or added, and then those that run later.
pub const HANDLERS: &[&str] = &[
    "OnExecute",
    "OnActive",
    "OnBurst",
    "OnApplication",
    "HandleGameplayCue",
    "WhileActive",
    "OnLoopingStart",
    "OnRecurring",
    "OnRemove",
    "OnRemoval",
];
const FIRST_HANDLERS: usize = 5;
/// The label of the location of a cue that was given none.
pub const UNSET_LOCATION: &str = "the cue's location";

/// One sound of a stock notify.
struct Burst {
    sound: NodeId,
    is_attached: bool,
    machines: Machines,
}

struct Notify {
    node: NodeId,
    bursts: Vec<Burst>,
}

/// Notifies by their tags, in lower case.
pub struct Cues(FxHashMap<String, Notify>);

pub fn is_notify(program: &Program<'_>, class: TypeId) -> bool {
    program[class].natives.iter().any(|base| base.starts_with("GameplayCueNotify"))
}

impl Cues {
    pub fn new(program: &Program<'_>) -> Self {
        let notify = |node| {
            let saved = ["GameplayCueName", "GameplayCueTag"].into_iter();
            let saved = saved.filter_map(|name| program.scenes.node(node).get(name)?.text());
            let tag = saved.into_iter().next()?;
            Some((tag.to_lowercase(), Notify { node, bursts: bursts(program, node) }))
        };
        Self(program.scenes.roots().filter_map(notify).collect())
    }

    /// A tag with no notify of its own gets its parent's.
    fn find(&self, tag: &str) -> Option<&Notify> {
        let tag = tag.to_lowercase();
        let mut tags =
            std::iter::successors(Some(tag.as_str()), |tag| Some(tag.rsplit_once('.')?.0));
        tags.find_map(|tag| self.0.get(tag))
    }

    pub fn standing_plays(&self, program: &Program<'_>) -> Vec<Play> {
        let mut notifies: Vec<_> = self.0.values().collect();
        notifies.sort_by_key(|notify| notify.node);
        let bursts = notifies
            .into_iter()
            .flat_map(|notify| notify.bursts.iter().map(|burst| (notify.node, burst)));
        let play = |(node, burst): (NodeId, &Burst)| {
            let step = Step::saved(
                program.scenes.node(node).place,
                program.type_of(node),
                Role::Thing,
                Cause::Message,
            );
            let step = Step { counts: Counts::once(burst.machines), ..step };
            Play::standing(
                saved_sound(program, vec![burst.sound], Placement::Unattenuated),
                step,
                None,
            )
        };
        bursts.map(play).collect()
    }
}

fn bursts(program: &Program<'_>, node: NodeId) -> Vec<Burst> {
    let lists = [
        ("BurstEffects", "BurstSounds"),
        ("ApplicationEffects", "BurstSounds"),
        ("LoopingEffects", "LoopingSounds"),
        ("RecurringEffects", "BurstSounds"),
        ("RemovalEffects", "BurstSounds"),
    ];
    let entries = lists.into_iter().filter_map(|(effects, sounds)| {
        let (holder, effects) = program.property(node, effects)?;
        Some(effects.get(sounds)?.items().iter().map(move |entry| (holder, entry)))
    });
    let burst = |(holder, entry): (NodeId, &Data)| {
        // An entry's own setting counts only while its override is switched on.
        let setting = |kind: &str, name: &str| {
            let is_own = entry.get(&format!("bOverride{kind}")).and_then(Data::number) == Some(1.0);
            let default = || Some(program.property(node, &format!("Default{kind}"))?.1);
            let settings = if is_own { entry.get(&format!("{kind}Override")) } else { default() };
            settings.and_then(|settings| settings.get(name)?.text()).unwrap_or_default().as_str()
        };
        let sound =
            entry.get("Sound").filter(|&sound| *sound != Data::Null).or(entry.get("SoundCue"))?;
        Some(Burst {
            sound: program.scenes.follow(holder, sound)?,
            is_attached: setting("PlacementInfo", "AttachPolicy") == "AttachToTarget",
            machines: match setting("SpawnCondition", "LocallyControlledPolicy") {
                "LocalOnly" => Machines::OWNER,
                "NotLocal" => !Machines::OWNER,
                _ => Machines::ALL,
            },
        })
    };
    entries.flatten().filter_map(burst).collect()
}

/// Whether a cue's parameters certainly hold neither a location nor a hit result.
fn is_unplaced<'a>(walk: &Walk<'a, '_>, parameters: &Value<'a>) -> bool {
    let Datum::Fresh(given) = &parameters.datum else { return false };
    let is_blank = |value: Value<'a>| match &value.datum {
        Datum::Fresh(parts) => {
            value.holder.is_none()
                && walk.is_fresh(&value)
                && parts.values().all(|part| matches!(part.datum, Datum::Number(0.0)))
        }
        datum => matches!(datum, Datum::Null),
    };
    parameters.class.is_some_and(|class| bare_class(&class) == "GameplayCueParameters")
        && parameters.holder.is_none()
        && walk.is_fresh(parameters)
        && given.0.iter().all(|(name, _)| name.is_some())
        && ["Location", "EffectContext"]
            .iter()
            .all(|name| walk.recall(parameters, name).is_none_or(is_blank))
}

/// The location that a notify reads from a cue's parameters, if it was never set.
pub fn location<'a>(walk: &Walk<'a, '_>, parameters: &Value<'a>) -> Option<Value<'a>> {
    let is_in_notify = walk.class().is_some_and(|class| is_notify(walk.program, class));
    (is_in_notify && is_unplaced(walk, parameters))
        .then(|| Value { label: Some(UNSET_LOCATION.into()), ..Value::default() })
}

impl<'a> Unreal<'a> {
    pub(super) fn fire_cue(
        &self,
        walk: &mut Walk<'a, '_>,
        call: &Invocation<'a>,
    ) -> Option<Value<'a>> {
        let Invocation { name, arguments, place, .. } = call;
        let position = match name.trim_start_matches("K2_").trim_end_matches("WithParams") {
            "ExecuteGameplayCue" | "AddGameplayCue" => 0,
            "ExecuteGameplayCueOnActor" | "AddGameplayCueOnActor" => 1,
            _ => return None,
        };
        walk.may_play();
        let tag = arguments.get(position, "GameplayCueTag")?;
        let named =
            ["GameplayCueParameters", "Context"].into_iter().find_map(|name| arguments.named(name));
        let blank = || Value {
            class: Some("GameplayCueParameters".into()),
            ..Datum::Fresh(Default::default()).into()
        };
        let given =
            arguments.get(position + 1, "Parameters").or(named).filter(|given| !given.is_null());
        let parameters = given.cloned().unwrap_or_else(blank);
        // An owner's prediction and the server's call make one cue between them.
        let route =
            Route { has_one_sender: true, ..Route::new(Machines::OWNER_AND_SERVER, Machines::ALL) };
        walk.one_of(tag.texts(), |walk, (tag_name, holder)| {
            let Some(notify) = self.cues.find(&tag_name) else { return };
            let source = holder.map(|node| {
                (self.program.scenes.node(node).place, format!("this gives the tag `{tag_name}`"))
            });
            if is_unplaced(walk, &parameters) {
                walk.sent(route, |walk| self.play_unplaced(walk, notify, tag, source, *place));
            }
            let Some(class) = self.program.type_of(notify.node) else { return };
            let receiver = Value { ty: Some(class), ..walk.nodes([notify.node]) };
            let given = [(Some("MyTarget".into()), Value::default()), (None, parameters.clone())];
            for handler in &HANDLERS[..FIRST_HANDLERS] {
                walk.invoke(
                    &receiver,
                    Name::from(handler),
                    &Arguments(given.to_vec()),
                    *place,
                    Some(&|_| Some(route)),
                );
            }
        });
        Some(Value::default())
    }

    fn play_unplaced(
        &self,
        walk: &mut Walk<'a, '_>,
        notify: &Notify,
        tag: &Value<'a>,
        source: Option<(Place, String)>,
        place: Place,
    ) {
        for burst in notify.bursts.iter().filter(|burst| !burst.is_attached) {
            let notify = (
                self.program.scenes.node(notify.node).place,
                "this notify does not attach its sound".to_owned(),
            );
            let sound = Sound {
                evidence: source.iter().cloned().chain([notify]).collect(),
                depth: tag.depth,
                ..saved_sound(self.program, vec![burst.sound], Placement::Unplaced)
            };
            walk.only_on("LocallyControlledPolicy".into(), burst.machines, |walk| {
                walk.play(sound, place)
            });
        }
    }
}
