//! What the engine rules are given, and how they report.

use std::cell::{OnceCell, Ref, RefCell};
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::usage::Usage;
use super::view;
use crate::code::Expr;
use crate::files::Place;
use crate::findings::{Finding, Severity};
use crate::program::{Program, TypeId};
use crate::rules::Rule;
use crate::trace::{Cause, Engine, Play, Role, Step, Traced};
use crate::words;

/// The most places that one finding points to besides its own.
const MAX_RELATED: usize = 16;

/// One traced project.
pub struct Audit<'a, 't> {
    pub program: &'a Program<'a>,
    pub engine: &'t dyn Engine<'a>,
    pub plays: &'t [Play],
    pub unreached: &'t [(Place, Option<crate::Name>)],
    /// Whether any of it sends a message, or tests which machine it is on.
    pub is_multiplayer: bool,
    sites: BTreeMap<Place, Vec<&'t Play>>,
    findings: RefCell<BTreeMap<(Place, &'static str), Finding>>,
    faults: RefCell<FxHashSet<Place>>,
    /// The sites whose findings rest on a guess, and what that is.
    guesses: RefCell<FxHashMap<Place, &'static str>>,
    usage: Usage,
    /// Whether each class that has been asked about names a replicated one.
    acquainted: RefCell<FxHashMap<TypeId, bool>>,
    has_one_screen: OnceCell<bool>,
}

impl<'a, 't> Audit<'a, 't> {
    pub fn new(
        program: &'a Program<'a>,
        engine: &'t dyn Engine<'a>,
        traced: &'t Traced,
        usage: Usage,
    ) -> Self {
        let mut sites: BTreeMap<_, Vec<_>> = BTreeMap::new();
        traced.plays.iter().for_each(|play| sites.entry(play.site().place).or_default().push(play));
        Self {
            sites,
            program,
            engine,
            plays: &traced.plays,
            unreached: &traced.unreached,
            is_multiplayer: engine.is_multiplayer(),
            findings: RefCell::default(),
            faults: RefCell::default(),
            guesses: RefCell::default(),
            usage,
            acquainted: RefCell::default(),
            has_one_screen: OnceCell::new(),
        }
    }

    /// The paths to each place that chooses a sound.
    pub fn sites(&self) -> impl Iterator<Item = &[&'t Play]> {
        self.sites.values().map(Vec::as_slice)
    }

    pub fn plays_at(&self, site: Place) -> &[&'t Play] {
        self.sites.get(&site).map_or(&[], Vec::as_slice)
    }

    /// Reports a finding about some plays, and points to every step of theirs. Findings of one rule
    /// at one place become one.
    pub fn report(&self, plays: &[&Play], finding: Finding) {
        self.report_unless(None, plays, finding);
    }

    /// The same, but only as a note if there is a reason why it may not happen.
    pub fn report_unless(
        &self,
        doubt: Option<&'static str>,
        plays: &[&Play],
        mut finding: Finding,
    ) {
        let unused = |play: &&Play| self.usage.doubt(self.program, self.engine, play);
        if finding.severity > Severity::Note
            && let Some(doubt) = doubt.or_else(|| plays.iter().find_map(unused))
        {
            finding.severity = Severity::Note;
            finding.message += &format!("; this is not certain, as {doubt}");
            self.guesses.borrow_mut().extend(plays.iter().map(|play| (play.site().place, doubt)));
        }
        // The editor shows no node's name, so the event or function helps to find it.
        let mut steps = plays.iter().flat_map(|play| &play.steps);
        if let Some(step) = steps.find(|step| step.place == finding.place && step.place.line == 0)
            && !step.function.is_empty()
            && !finding.message.contains(step.function.as_str())
        {
            finding.message += &format!(" (in `{}`)", step.function);
        }
        for play in plays {
            finding.related.extend(play.sound.evidence.iter().take(4).cloned());
            let last = play.steps.len() - 1;
            for (index, step) in play.steps.iter().enumerate().rev() {
                let role = match play.steps.get(index + 1) {
                    _ if index == last => "played here".to_owned(),
                    Some(next) if next.cause.is_some() => {
                        format!("`{}` is sent from here", next.function)
                    }
                    _ => format!("called from `{}`", step.function),
                };
                finding.related.push((step.place, role));
            }
            if finding.severity > Severity::Note {
                self.faults.borrow_mut().insert(play.site().place);
            }
        }
        let mut related = std::mem::take(&mut finding.related);
        let mut findings = self.findings.borrow_mut();
        let key = (finding.place, finding.rule.name);
        // One path explains a finding, and another adds only its assets.
        if findings.get(&key).is_some_and(|known| known.severity == finding.severity) {
            related.retain(|(place, _)| {
                !plays.iter().flat_map(|play| &play.steps).any(|step| step.place == *place)
            });
        }
        if findings.get(&key).is_none_or(|known| known.severity < finding.severity) {
            findings.insert(key, finding);
        } else if findings[&key].severity > finding.severity {
            return;
        }
        let Some(known) = findings.get_mut(&key) else { return };
        for (place, role) in related {
            let is_new = place != known.place && known.related.iter().all(|(old, _)| *old != place);
            if is_new && known.related.len() < MAX_RELATED {
                known.related.push((place, role));
            }
        }
    }

    /// The sites that have a warning or an error so far.
    pub fn faults(&self) -> Ref<'_, FxHashSet<Place>> {
        self.faults.borrow()
    }

    /// Whether an earlier rule has given a warning or an error at a place.
    pub fn has_warning(&self, place: Place, rule: &Rule) -> bool {
        let findings = self.findings.borrow();
        findings.get(&(place, rule.name)).is_some_and(|found| found.severity > Severity::Note)
    }

    /// Why a site's finding is only a note, if it would otherwise be a fault.
    pub fn guess_at(&self, site: Place) -> Option<&'static str> {
        self.guesses.borrow().get(&site).copied()
    }

    /// Whether all players seem to look at one picture, as in most 2D games.
    pub fn has_one_screen(&self) -> bool {
        let is_player = |class| self.engine.role(class) == Role::Player;
        let is_replicated = |class| self.engine.is_networked(class) || is_player(class);
        *self.has_one_screen.get_or_init(|| {
            view::is_planar(self.program)
                || view::has_shared_camera(self.program, is_player)
                || self.usage.is_whole_game()
                    && !self.engine.follows_player()
                    && !view::has_own_camera(self.program, is_replicated)
        })
    }

    /// Whether a step's class switches a collider, which it need not do on every machine.
    pub fn switches_collision(&self, step: &Step) -> bool {
        let mut switches = false;
        step.class.into_iter().for_each(|class| {
            self.program[class].visit(&mut |expression| {
                let word = match expression {
                    Expr::Assign(assign) => match assign.target {
                        // A script's own flag is not the engine's, whatever it is called.
                        Expr::Name(name) if self.program.field(class, name).is_some() => None,
                        _ => assign.target.word(),
                    },
                    _ => expression
                        .word()
                        .filter(|word| word.contains("Collision") || word.contains("monitor")),
                };
                switches |= word.is_some_and(|word| words::COLLISION_SWITCH.has(&word));
            });
        });
        switches
    }

    pub fn into_findings(self) -> impl Iterator<Item = Finding> + use<> {
        self.findings.into_inner().into_values()
    }

    /// Whether a step's object is replicated. One with no class is only listed if it is.
    pub fn is_replicated(&self, step: &Step) -> bool {
        step.class.is_none_or(|class| self.engine.is_networked(class))
    }

    /// Whether a path has to do with the networked game, and not with a menu or a sample.
    pub fn is_in_match(&self, play: &Play) -> bool {
        let mut classes = play.steps.iter().filter_map(|step| step.class);
        self.is_multiplayer
            && classes.any(|class| self.meets_the_network(class) || self.engine.is_in_play(class))
    }

    /// Whether a class is replicated, or names one that is.
    pub fn meets_the_network(&self, class: TypeId) -> bool {
        *self.acquainted.borrow_mut().entry(class).or_insert_with(|| {
            self.engine.is_networked(class) || self.names_replicated_class(class)
        })
    }

    fn names_replicated_class(&self, class: TypeId) -> bool {
        let (program, file) = (self.program, self.program[class].place().file);
        let is_networked =
            |name| program.find(name, file).is_some_and(|other| self.engine.is_networked(other));
        let parameters = program[class].functions().flat_map(|function| &function.parameters);
        let mut meets = program[class]
            .fields()
            .chain(parameters)
            .filter_map(|variable| variable.class)
            .any(is_networked);
        program[class].visit(&mut |expression| {
            meets |= match expression {
                Expr::Cast(name, _) => is_networked(*name),
                Expr::Call(call) => call.type_argument.is_some_and(is_networked),
                _ => false,
            };
        });
        meets
    }

    /// How a step comes to run on every machine, to end a sentence.
    pub fn because(&self, step: &Step, cause: Cause) -> String {
        let function = step.function;
        match cause {
            Cause::Spawn if function.is_empty() => {
                "it starts with its object on every machine".into()
            }
            Cause::Spawn => format!("`{function}` runs on every machine as the object appears"),
            Cause::Despawn => format!("`{function}` runs on every machine as the object goes"),
            Cause::Overlap => format!("every machine sees the overlap and runs `{function}`"),
            Cause::Animation => {
                format!("every machine plays the animation that calls `{function}`")
            }
            Cause::Input => format!("the engine replicates what `{function}` starts"),
            Cause::Prediction => format!("`{function}` is predicted, so the server runs it too"),
            _ => format!("it is played from `{function}`, which they all receive"),
        }
    }
}
