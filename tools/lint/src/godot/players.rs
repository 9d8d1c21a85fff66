//! Godot's audio and animation players: when they play, and whether they are flat.

use super::{Godot, nodes};
use crate::Name;
use crate::files::Place;
use crate::program::NodeId;
use crate::scene::Data;
use crate::trace::{
    Arguments, Cause, Doubt, Invocation, Machines, Placement, Play, Role, Route, Sound, Step,
    Value, Walk,
};
use crate::words::{self, Vocabulary};

/// The `attenuation_model` that turns falloff off.
const ATTENUATION_DISABLED: f64 = 3.0;

fn placement(class: &str) -> Option<Placement> {
    match class {
        "AudioStreamPlayer" => Some(Placement::Flat),
        "AudioStreamPlayer2D" | "AudioStreamPlayer3D" => Some(Placement::Spatial),
        _ => None,
    }
}

/// Whether an object that is not of the project's classes is named as having to do with sound.
fn is_audio(object: &Value<'_>) -> bool {
    let names = [object.label, object.class].into_iter().flatten();
    object.ty.is_none()
        && names
            .into_iter()
            .any(|name| words::AUDIO.is_in(&name) || Vocabulary("wwise ak fmod").is_in(&name))
}

/// Does something here, or on every machine if a synchronizer carries it to them.
fn spread<'a, 'w>(
    walk: &mut Walk<'a, 'w>,
    is_synchronised: bool,
    act: impl FnOnce(&mut Walk<'a, 'w>),
) {
    if is_synchronised {
        walk.sent(Route { has_one_sender: true, ..Route::new(Machines::ALL, Machines::ALL) }, act);
    } else {
        act(walk);
    }
}

impl<'a> Godot<'a> {
    pub(super) fn play(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) -> Option<Value<'a>> {
        let Invocation { receiver, name, arguments, place, .. } = call;
        match name.as_str() {
            "play" | "play_backwards" | "queue" if receiver.has_class("AnimationPlayer") => {
                self.animate(walk, call)
            }
            "play" => self.play_node(walk, receiver, *place)?,
            "post" | "post_event" | "play_one_shot" if is_audio(receiver) => {
                let label = arguments.first().and_then(Value::word).or(receiver.label);
                walk.play(Sound { label, ..Sound::new(Placement::Unknown) }, *place);
            }
            "set_stream" => walk.remember(receiver, "stream".into(), arguments.first()?.clone()),
            "instantiate" | "instance" => {
                let scenes = &self.program.scenes;
                let local =
                    receiver.nodes().filter(|&root| !self.network.is_replicated(scenes.file(root)));
                let players = local
                    .flat_map(|root| scenes.downwards(root))
                    .filter(|&node| self.autoplays(node));
                walk.one_of(players.collect::<Vec<_>>(), |walk, player| {
                    // A level's own music starts with it, and is no doing of the code that loads it.
                    if matches!(self.role_of_node(player), Some(Role::Thing)) {
                        walk.play(
                            Sound { depth: receiver.depth, ..self.saved_sound(&[player]) },
                            *place,
                        );
                    }
                });
                return Some(Value { label: None, holder: None, ..receiver.clone() });
            }
            _ => return None,
        }
        Some(Value::default())
    }

    /// `None` if the object is not an audio player.
    pub(super) fn play_node(
        &self,
        walk: &mut Walk<'a, '_>,
        player: &Value<'a>,
        place: Place,
    ) -> Option<()> {
        let scenes = &self.program.scenes;
        let nodes: Vec<NodeId> =
            player.nodes().filter(|&node| placement(&scenes.node(node).class).is_some()).collect();
        let mut sound = self.saved_sound(&nodes);
        if nodes.is_empty() {
            let natives = player.ty.map_or(&[][..], |class| &self.program[class].natives);
            let declared = player.class.iter().chain(natives).find_map(|class| placement(class));
            let is_unresolved = player.class.is_none() && is_audio(player);
            sound.placement = declared.or(is_unresolved.then_some(Placement::Unknown))?;
        }
        (sound.label, sound.depth) = (player.label.or(sound.label), player.depth);
        sound.hints.extend(player.label);
        if let Some(stream) = walk.recall(player, "stream") {
            sound.assets = self.clips(stream.nodes());
            (sound.label, sound.depth) =
                (stream.label.or(sound.label), stream.depth.min(player.depth));
        }
        let is_moved = ["global_position", "position", "global_transform", "transform"]
            .iter()
            .any(|name| walk.ever_set(player, name).is_some());
        if !is_moved && !nodes.is_empty() && nodes.iter().all(|&node| self.is_adrift(node)) {
            let remark =
                "this player's parent is a plain `Node`, so it does not move with its body";
            sound.placement = Placement::Origin;
            sound.evidence.iter_mut().for_each(|(_, text)| *text = remark.to_owned());
        }
        let is_hushed = ["volume_db", "volume_linear"]
            .iter()
            .filter_map(|name| walk.ever_set(player, name))
            .any(|volume| volume.is_suspect);
        let doubt = Doubt { place, reason: "a script may silence this player on some machines" };
        let is_synchronised = self.network.synchronises(nodes.into_iter(), "playing");
        walk.doubting(is_hushed.then_some(doubt), |walk| {
            spread(walk, is_synchronised, |walk| walk.play(sound, place));
        });
        Some(())
    }

    /// Makes the calls that an animation's tracks make.
    fn animate(&self, walk: &mut Walk<'a, '_>, call: &Invocation<'a>) {
        let wanted = call.arguments.first().and_then(Value::text);
        let mut effects = Vec::new();
        for player in call.receiver.nodes() {
            let Some(Data::Record(animations)) = self.program.scenes.node(player).get("animations")
            else {
                continue;
            };
            let chosen =
                animations.iter().filter(|(name, _)| wanted.is_none_or(|wanted| wanted == *name));
            effects.extend(
                chosen
                    .flat_map(|(_, tracks)| tracks.items())
                    .filter_map(|track| nodes::effect(player, track)),
            );
        }
        let doubt = Doubt { place: call.place, reason: "which animation this plays is not known" };
        let is_synchronised = self.network.synchronises(call.receiver.nodes(), "current_animation");
        spread(walk, is_synchronised, |walk| {
            walk.doubting(wanted.is_none().then_some(doubt), |walk| {
                walk.one_of(effects, |walk, (target, method)| {
                    self.act(walk, target, method, &Arguments::default(), call.place)
                });
            });
        });
    }

    /// Calls a node's function on behalf of a track or a connection.
    pub(super) fn act(
        &self,
        walk: &mut Walk<'a, '_>,
        target: NodeId,
        method: Name,
        arguments: &Arguments<'a>,
        place: Place,
    ) {
        let node = walk.nodes([target]);
        if method == "play" && self.play_node(walk, &node, place).is_some() {
            return;
        }
        if node.ty.is_some() {
            walk.invoke(&node, method, arguments, place, None);
        }
    }

    pub(super) fn replicated_autoplays(&self, walk: &Walk<'a, '_>) -> Vec<Play> {
        let scenes = &self.program.scenes;
        let play = |player: NodeId| {
            let place = scenes.node(player).place;
            let is_adjusted = ["volume_db", "autoplay", "playing", "stream_paused"]
                .iter()
                .any(|name| walk.ever_set(&walk.nodes([player]), name).is_some());
            let doubt = is_adjusted
                .then_some(Doubt { place, reason: "a script may stop or change this player" });
            let role = self.role_of_node(player).unwrap_or(Role::Match);
            Play::standing(
                self.saved_sound(&[player]),
                Step::saved(place, None, role, Cause::Spawn),
                doubt,
            )
        };
        let replicated =
            scenes.nodes().filter(|&node| self.network.is_replicated(scenes.file(node)));
        replicated.filter(|&node| self.autoplays(node)).map(play).collect()
    }

    /// Whether a 3D player is part of a body, but under a node that hands down no position.
    fn is_adrift(&self, player: NodeId) -> bool {
        let scenes = &self.program.scenes;
        let mut above = scenes.upwards(player).skip(1);
        let is_steered = || {
            scenes
                .all_beside(player)
                .any(|node| scenes.node(node).class.starts_with("RemoteTransform"))
        };
        scenes.node(player).class == "AudioStreamPlayer3D"
            && scenes.number(player, "attenuation_model") != Some(ATTENUATION_DISABLED)
            && above.next().is_some_and(|parent| scenes.node(parent).class == "Node")
            && above.any(|node| scenes.node(node).class.ends_with("Body3D"))
            && !is_steered()
    }

    fn autoplays(&self, node: NodeId) -> bool {
        let scenes = &self.program.scenes;
        placement(&scenes.node(node).class).is_some()
            && scenes.is_on(node, "autoplay")
            // A microphone and a generator also play, but are not heard as they are.
&& !self.clips(scenes.linked(node, "stream").into_iter()).is_empty()
    }

    /// The clips in some streams, which may be randomizers.
    fn clips(&self, streams: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
        let scenes = &self.program.scenes;
        let parts = streams.flat_map(|stream| {
            let inner = scenes.node(stream).properties.iter();
            inner.filter_map(move |(_, data)| scenes.follow(stream, data)).chain([stream])
        });
        parts.filter(|&part| scenes.node(part).class == "AudioClip").collect()
    }

    /// The sound of whichever of some players is worst placed.
    fn saved_sound(&self, players: &[NodeId]) -> Sound {
        let scenes = &self.program.scenes;
        let judged = |&player: &NodeId| {
            let is_endless = scenes.number(player, "attenuation_model")
                == Some(ATTENUATION_DISABLED)
                && !scenes.is_on(player, "max_distance");
            if is_endless {
                Some(Placement::Unattenuated)
            } else {
                placement(&scenes.node(player).class)
            }
        };
        let worst = players.iter().filter_map(judged).max();
        let remark = match worst {
            Some(Placement::Flat) => "this is an `AudioStreamPlayer`, which has no position",
            Some(Placement::Unattenuated) => "this player's attenuation is disabled",
            _ => "this is the player",
        };
        let culprits = players.iter().filter(|player| judged(player) == worst);
        Sound {
            label: players.first().map(|&player| scenes.node(player).name),
            assets: self
                .clips(players.iter().filter_map(|&player| scenes.linked(player, "stream"))),
            blames_evidence: worst == Some(Placement::Unattenuated)
                || players.iter().any(|player| judged(player) == Some(Placement::Spatial)),
            hints: players
                .iter()
                .filter_map(|&player| scenes.node(player).get("bus")?.text())
                .collect(),
            evidence: culprits
                .map(|&player| (scenes.node(player).place, remark.to_owned()))
                .collect(),
            ..Sound::new(worst.unwrap_or(Placement::Unknown))
        }
    }
}
