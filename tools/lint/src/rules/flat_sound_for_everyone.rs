//! One player's sound, or one place's, played flat on every machine.

use super::Rule;
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::{Cause, Machines, Placement, Play, Role, TurnKind};
use crate::words::{self, Vocabulary};

pub const RULE: &Rule = &Rule {
    name: "flat-sound-for-everyone",
    severity: Severity::Warning,
    summary: "A sound from one player or one place is played flat on every machine",
    explanation: "\
A flat (2D) sound has no position and no falloff. Played in code that every machine runs, such as a \
multicast, a replication callback, an overlap or an object's start, it puts one player's gunshot or \
pickup inside everybody's head, from any distance.

If others should hear it, play it at a position, with attenuation. If it is for the player alone, \
test for the owner first. For both, play it flat for the owner and placed for the rest.

Sounds of the interface and of the match as a whole are left alone, as are those named like music \
or an announcement. If another is meant for everybody, suppress the finding and say why. In a 2D \
game, or one whose camera follows no player or several at once, one screen may show everything and \
this is only a note.",
};

/// After more tests of the game's state than this, an object's start is not taken to reach a sound.
const SURE_TESTS: usize = 2;

/// Who a sound seems to be meant for.
pub enum Intent {
    /// One player, or those near one place.
    Personal,
    /// Whoever is at the machine, for this reason.
    Shared(&'static str),
    Unclear(&'static str),
}

pub fn check(audit: &Audit<'_, '_>) {
    let flat = audit.plays.iter().filter(|play| play.sound.placement == Placement::Flat);
    let mut heard: Vec<_> =
        flat.filter(|play| audit.is_multiplayer && play.reaches_others()).collect();
    // A finding tells of its first path, and a message is the surest.
    heard.sort_by_key(|play| play.source().1 != Cause::Message);
    for play in heard {
        let Intent::Personal = intent(audit, play) else { continue };
        let ((source, cause), name) = (play.source(), play.name());
        let (audience, because) = (play.machines().audience(), audit.because(source, cause));
        let (message, fix) = if is_per_player(play) {
            (
                format!("{audience} hears one flat copy of {name} for each player: {because}"),
                "start it only for the local player, or move it off the player's object",
            )
        } else {
            (
                format!("{audience} hears {name} flat, at any distance: {because}"),
                "play it at a position with attenuation, or only for the player that it concerns",
            )
        };
        let mut finding = Finding::new(RULE, play.culprit(), message, fix);
        if audit.has_one_screen() {
            finding.severity = Severity::Note;
        }
        audit.report(&[play], finding);
    }
}

pub fn intent(audit: &Audit<'_, '_>, play: &Play) -> Intent {
    let (site, (source, cause)) = (play.site(), play.source());
    let is_named = |vocabulary: Vocabulary| {
        // An asset's own folder says as much as its name.
        let paths = play
            .sound
            .assets
            .iter()
            .map(|&asset| audit.program.files.path(audit.program.scenes.file(asset)));
        let files = paths.flat_map(|path| path.rsplit('/').take(2));
        let wrappers = play.wrappers().flat_map(|step| {
            step.class.map(|class| &audit.program[class].name).into_iter().chain([&step.function])
        });
        let names = play.sound.label.iter().chain(&play.sound.hints).chain(wrappers);
        names.map(|name| name.as_str()).chain(files).any(|name| vocabulary.is_in(name))
    };
    let class = site.class.map(|class| audit.program[class].name);
    let is_labelled = |words: Vocabulary| play.sound.label.is_some_and(|label| words.is_in(&label));
    let is_class = |words: Vocabulary| class.is_some_and(|class| words.is_in(&class));
    let is_action =
        is_labelled(words::ACTION) || is_class(words::GEAR) && !is_labelled(words::ANNOUNCEMENT);
    let is_moment = play
        .sound
        .label
        .is_some_and(|label| words::MOMENT.covers(&label) && !words::GENERIC.covers(&label));
    let mut since = play.steps[..=play.chooser]
        .iter()
        .rev()
        .take_while(|step| !std::ptr::eq(*step, source))
        .chain([source]);
    if since.clone().any(|step| step.role == Role::Interface) {
        return Intent::Shared("it belongs to the interface");
    }
    let takes_position = play.wrappers().any(|step| words::POSITIONAL.is_in(&step.function));
    if takes_position
        || audit
            .plays_at(site.place)
            .iter()
            .any(|other| other.sound.placement == Placement::Spatial && play.excludes(other))
    {
        return Intent::Unclear("its wrapper may play it flat or placed");
    }
    // Which of a script's objects play as they appear may be a setting of each.
    if cause == Cause::Spawn && play.sound.blames_evidence && play.tests() > 0 {
        return Intent::Unclear("only some of its sources are flat");
    }
    if cause == Cause::Spawn && play.tests() > SURE_TESTS {
        return Intent::Unclear("not every object may get this far as it appears");
    }
    if is_per_player(play) && audit.is_replicated(source) {
        return Intent::Personal;
    }
    if !is_action
        && (is_moment
            || is_named(words::ANNOUNCEMENT)
            || since.any(|step| words::OCCASION.is_in(&step.function)))
    {
        return Intent::Shared("it is named like music or an announcement");
    }
    if cause != Cause::Overlap && is_named(words::AMBIENCE) {
        return Intent::Shared("it is named like ambience");
    }
    if cause == Cause::Overlap && is_relayed(audit, play) {
        return Intent::Unclear("only one machine may see the overlap");
    }
    if site.role == Role::Thing && !is_action && !is_class(words::BODY) && is_unprompted(play) {
        return Intent::Unclear("no player sets it off, so it may be an event for everybody");
    }
    if cause == Cause::Overlap && site.role == Role::Thing {
        let entered = source.class.map(|class| audit.program[class].name).unwrap_or_default();
        if words::MISSILE.is_in(&entered) && !audit.is_replicated(source) {
            return Intent::Unclear("its object is not known to be on other machines");
        }
        let is_taken = is_action || is_labelled(words::LOOT) || is_class(words::LOOT);
        let is_once = play.turns.iter().any(|turn| turn.kind == TurnKind::Latch)
            || audit.switches_collision(source);
        if is_once && !is_taken && !is_class(words::BODY) {
            return Intent::Unclear("a trigger that fires once may start something for everybody");
        }
    }
    match (site.role, source.role, cause) {
        (Role::Match, Role::Match, _) if !is_action => {
            Intent::Shared("it belongs to the match as a whole")
        }
        (Role::Controller, ..) => Intent::Unclear("it is played by a controller"),
        (Role::Match, ..) | (_, Role::Match, _) if !is_action || cause != Cause::Message => {
            Intent::Unclear("it may be meant for everybody")
        }
        (.., Cause::Message) => Intent::Personal,
        (.., Cause::Input) if play.reaches_others() && audit.is_replicated(source) => {
            Intent::Personal
        }
        (.., Cause::Spawn | Cause::Despawn) if audit.is_replicated(source) => Intent::Personal,
        (.., Cause::Overlap | Cause::Animation) if audit.is_in_match(play) => Intent::Personal,
        _ => Intent::Unclear("its object is not known to be on other machines"),
    }
}

/// Whether the same event also sends the sound on to other machines, and not to its sender's.
fn is_relayed(audit: &Audit<'_, '_>, play: &Play) -> bool {
    audit.plays_at(play.site().place).iter().any(|other| {
        other.event == play.event
            && other.sends().next().is_some()
            && !other.machines().meets(Machines::OWNER)
    })
}

/// Whether an object announces it of its own accord, some time after it appears.
fn is_unprompted(play: &Play) -> bool {
    play.source().1 == Cause::Message
        && play.steps[0].cause == Some(Cause::Spawn)
        && play.steps.iter().all(|step| matches!(step.role, Role::Thing | Role::Match))
}

/// Whether each player's object starts a copy of its own, and does not restart a shared source.
fn is_per_player(play: &Play) -> bool {
    let (source, cause) = play.source();
    let is_shared = play.steps.iter().any(|step| step.role == Role::Match)
        || play.turns.iter().any(|turn| turn.kind == TurnKind::Latch);
    cause == Cause::Spawn && source.role == Role::Player && !is_shared
}
