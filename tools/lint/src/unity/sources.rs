//! Unity's audio sources: when they play, and whether they are flat.

use rustc_hash::FxHashSet;

use super::{Unity, objects};
use crate::program::NodeId;
use crate::trace::{
    Cause, Datum, Doubt, Invocation, Placement, Play, Role, Sound, Step, Value, Walk,
};
use crate::words::{self, Vocabulary};

/// A script's field with one of these holds things that it switches off on some machines.
const SWITCHED: Vocabulary = Vocabulary(
    "disable disabled enable enabled deactivate destroy hide local owner remote only camera cam \
     fp fps firstperson behaviour script component",
);
/// A source that is at full volume this far away is so across most levels.
const WHOLE_LEVEL_M: f64 = 500.0;

/// Whether an object is FMOD's, or is of an unknown class and named like a source.
fn is_unread_source(object: &Value<'_>) -> bool {
    match object.class {
        Some(class) => matches!(class.as_str(), "EventInstance" | "StudioEventEmitter"),
        None => object.label.is_some_and(|label| {
            words::AUDIO.is_in(&label) && !label.starts_with(char::is_uppercase)
        }),
    }
}

impl<'a> Unity<'a> {
    pub(super) fn play(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
        let Invocation { receiver, name, arguments, place, .. } = call;
        let first = || arguments.get(0, "clip").cloned().unwrap_or_default();
        let placed = |placement| {
            let clip = first();
            Sound {
                label: clip.word().or(clip.label),
                assets: clip.nodes().collect(),
                depth: clip.depth,
                ..Sound::new(placement)
            }
        };
        match name.as_str() {
            "PlayClipAtPoint" => {
                let at = arguments.get(1, "position").map(|position| &position.datum);
                let is_zero = matches!(at, Some(Datum::Symbol(_, name)) if name == "zero")
                    && arguments.get(1, "position")?.depth == walk.depth();
                walk.play(
                    placed(if is_zero { Placement::Origin } else { Placement::Spatial }),
                    *place,
                );
            }
            "PlayOneShot" | "PlayOneShotAttached" if receiver.is_called("RuntimeManager") => {
                walk.play(placed(Placement::Unknown), *place);
            }
            "PostEvent" if receiver.is_called("AkSoundEngine") => {
                walk.play(placed(Placement::Unknown), *place)
            }
            "PlayOneShot" => self.play_source(walk, receiver, Some(first()), call),
            "Play" | "PlayDelayed" | "PlayScheduled" if receiver.has_class("AudioSource") => {
                self.play_source(walk, receiver, walk.recall(receiver, "clip"), call);
            }
            "start" | "Play" if is_unread_source(receiver) => {
                walk.play(
                    Sound { label: receiver.label, ..Sound::new(Placement::Unknown) },
                    *place,
                );
            }
            "Instantiate" => {
                let prefab = arguments.first()?;
                self.awaken(walk, prefab, call);
                return Some(Value { label: None, holder: None, ..prefab.clone() });
            }
            "SetActive" if arguments.first()?.truth.fails.is_empty() => {
                self.awaken(walk, receiver, call)
            }
            _ => return None,
        }
        Some(Value::default())
    }

    fn play_source(
        &self,
        walk: &mut Walk<'a, '_>,
        source: &Value<'a>,
        clip: Option<Value<'a>>,
        call: &Invocation<'a>,
    ) {
        let scenes = &self.program.scenes;
        let mut nodes: Vec<NodeId> =
            source.nodes().filter(|&node| scenes.node(node).class == "AudioSource").collect();
        // A script's other prefabs may be old copies, or for a single-player mode.
        if nodes.iter().any(|&node| self.usage.has(self.program, node)) {
            nodes.retain(|&node| self.usage.has(self.program, node));
        }
        if nodes.iter().any(|&node| self.networked_root(node).is_some()) {
            nodes.retain(|&node| self.networked_root(node).is_some());
        }
        let mut sound = self.saved_sound(&nodes);
        (sound.label, sound.depth) = (source.label.or(sound.label), source.depth);
        sound.hints.extend(source.label);
        if let Some(clip) = clip {
            sound.assets = clip.nodes().collect();
            (sound.label, sound.depth) = (clip.word().or(clip.label), clip.depth.min(source.depth));
        }
        let blend =
            walk.recall(source, "spatialBlend").or_else(|| walk.ever_set(source, "spatialBlend"));
        match blend.map(|blend| blend.datum) {
            Some(Datum::Number(0.0)) if sound.placement == Placement::Flat || nodes.is_empty() => {
                sound.placement = Placement::Flat
            }
            Some(Datum::Number(1.0)) if sound.placement != Placement::Flat => {
                sound.placement = Placement::Spatial
            }
            Some(_) => sound.placement = Placement::Unknown,
            None if walk.is_fresh(source) => sound.placement = Placement::Flat,
            None => {}
        }
        let is_hushed =
            ["enabled", "mute"].iter().any(|name| walk.ever_set(source, name).is_some())
                || walk.ever_set(source, "volume").is_some_and(|volume| volume.is_suspect)
                || source.is_suspect && source.gate.is_none() && nodes.len() > 1
                || self.may_be_switched(&nodes);
        let doubt = Doubt {
            place: call.place,
            reason: "a script may silence this source on some machines",
        };
        let volume = call.arguments.get(1, "volumeScale");
        let doubt = is_hushed.then_some(doubt).or(Doubt::of_volume(volume, call.place));
        walk.doubting(doubt, |walk| walk.play(sound, call.place));
    }

    /// Plays the sources that start with an object. A replicated one starts on every machine.
    fn awaken(&self, walk: &mut Walk<'a, '_>, object: &Value<'a>, call: &Invocation<'a>) {
        let scenes = &self.program.scenes;
        let roots =
            if object.saved.is_some() { objects::game_objects(walk, object) } else { Vec::new() };
        let is_spawn = call.name == "Instantiate";
        let roots =
            roots.into_iter().filter(|&root| !is_spawn || self.networked_root(root).is_none());
        let sources = roots.flat_map(|root| {
            scenes.downwards(root).filter(move |&node| self.starts_with(node, root))
        });
        walk.one_of(sources.collect::<Vec<_>>(), |walk, source| {
            if !self.is_adjusted(walk, source) {
                walk.play(Sound { depth: object.depth, ..self.saved_sound(&[source]) }, call.place);
            }
        });
    }

    pub(super) fn networked_sources(&self, walk: &Walk<'a, '_>) -> Vec<Play> {
        let scenes = &self.program.scenes;
        let mut seen = FxHashSet::default();
        let play = |source: NodeId| {
            let root =
                self.networked_root(source).filter(|&root| self.starts_with(source, root))?;
            let (place, prefab) = (scenes.node(source).place, scenes.node(root).place.file);
            // Each prefab is judged in its own file, and not again in every scene.
            let is_spawned =
                prefab == scenes.file(root) && self.program.files.path(prefab).ends_with(".prefab");
            (is_spawned && self.usage.has(self.program, root) && seen.insert(place))
                .then_some(())?;
            let is_touched = scenes
                .upwards(source)
                .take_while(|&node| node != root)
                .any(|node| self.referrers.contains_key(&node));
            let reason = "a script may stop or change this source";
            let doubt =
                (is_touched || self.is_adjusted(walk, source)).then_some(Doubt { place, reason });
            let role = Role::of_name(&scenes.node(root).name).unwrap_or(Role::Thing);
            Some(Play::standing(
                self.saved_sound(&[source]),
                Step::saved(place, None, role, Cause::Spawn),
                doubt,
            ))
        };
        scenes
            .nodes()
            .filter(|&node| scenes.node(node).class == "AudioSource")
            .filter_map(play)
            .collect()
    }

    /// Whether a node is a source that plays as soon as an object above it is active.
    fn starts_with(&self, source: NodeId, root: NodeId) -> bool {
        let scenes = &self.program.scenes;
        let mut between = scenes.upwards(source).skip(1).take_while(|&node| node != root);
        scenes.is_on(source, "m_PlayOnAwake")
            && scenes.is_on(source, "m_Enabled")
            && !scenes.is_on(source, "Mute")
            && scenes.linked(source, "m_audioClip").is_some()
            && between.all(|object| scenes.is_on(object, "m_IsActive"))
    }

    fn is_adjusted(&self, walk: &Walk<'a, '_>, source: NodeId) -> bool {
        let source = walk.nodes([source]);
        ["spatialBlend", "enabled", "mute", "playOnAwake"]
            .iter()
            .any(|name| walk.ever_set(&source, name).is_some())
    }

    /// Whether any of some components looks as if only its owner switches it on.
    pub(super) fn may_be_switched(&self, components: &[NodeId]) -> bool {
        let scenes = &self.program.scenes;
        let mut parts = components.iter().flat_map(|&component| {
            let root = self.networked_root(component);
            scenes.upwards(component).take_while(move |&node| Some(node) != root)
        });
        parts.any(|part| {
            ["m_IsActive", "m_Enabled"].iter().any(|flag| scenes.number(part, flag) == Some(0.0))
                || self
                    .referrers
                    .get(&part)
                    .into_iter()
                    .flatten()
                    .any(|field| SWITCHED.is_in(field))
        })
    }

    /// The sound of whichever of some sources is worst placed.
    fn saved_sound(&self, sources: &[NodeId]) -> Sound {
        let scenes = &self.program.scenes;
        let placement = |source: NodeId| match scenes.number(source, "spatialBlend") {
            None => Placement::Unknown,
            Some(..=0.0) => Placement::Flat,
            Some(_) if scenes.number(source, "MinDistance") >= Some(WHOLE_LEVEL_M) => {
                Placement::Unattenuated
            }
            Some(_) => Placement::Spatial,
        };
        // A prefab that a variant puts right may be there only to be varied.
        let is_corrected = |source: NodeId| {
            let mut copies = sources
                .iter()
                .filter(|&&copy| scenes.node(copy).place == scenes.node(source).place);
            copies.any(|&copy| placement(copy) == Placement::Spatial)
        };
        let judged =
            |source| if is_corrected(source) { Placement::Spatial } else { placement(source) };
        let worst =
            sources.iter().map(|&source| judged(source)).max().unwrap_or(Placement::Unknown);
        let remark = match worst {
            Placement::Flat => "this source's spatial blend is 0",
            Placement::Unattenuated => "this source's minimum distance spans the level",
            _ => "this is the source",
        };
        let culprits = sources.iter().filter(|&&source| judged(source) == worst);
        let assets: Vec<_> =
            sources.iter().filter_map(|&source| scenes.linked(source, "m_audioClip")).collect();
        Sound {
            label: assets.first().map(|&clip| self.program.stem(scenes.file(clip)).into()),
            assets,
            blames_evidence: worst == Placement::Unattenuated
                || sources.iter().any(|&source| judged(source) == Placement::Spatial),
            hints: sources
                .iter()
                .map(|&source| scenes.node(source).name)
                .filter(|name| words::AUDIO.is_in(name))
                .collect(),
            evidence: culprits
                .map(|&source| (scenes.node(source).place, remark.to_owned()))
                .collect(),
            ..Sound::new(worst)
        }
    }
}
