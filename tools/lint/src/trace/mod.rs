//! Works out which machines run each play.
//!
//! The tracer runs a game's code in the abstract, from each place where the engine enters it. It
//! carries a count for every [machine](machines) through tests, calls and messages, and values
//! through arguments and fields, so a wrapper means whatever its body does with its caller's sound.

mod calls;
mod dispatch;
mod engine;
mod events;
mod expressions;
mod fields;
mod frames;
mod latch;
mod machines;
mod memory;
mod play;
mod saved;
mod statements;
mod survey;
mod value;
mod walk;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::engine::{Engine, Entry, Invocation};
pub use self::machines::{Counts, Machines, Route};
pub use self::play::{Cause, Doubt, Placement, Play, Role, Sound, Step, Turn, TurnKind};
use self::survey::Survey;
pub use self::value::{Arguments, Datum, Peer, Value};
pub use self::walk::Walk;
use self::walk::{Start, State};
use crate::Name;
use crate::files::Place;
use crate::program::{MethodId, Program};

/// Every play in a project.
pub struct Traced {
    pub plays: Vec<Play>,
    /// Play calls that no path reaches, each with the name of its sound.
    pub unreached: Vec<(Place, Option<Name>)>,
}

pub fn trace<'a>(program: &'a Program<'a>, engine: &dyn Engine<'a>) -> Traced {
    let survey = Survey::take(program, engine);
    let (mut begun, mut walks) = (FxHashSet::default(), 0);
    let mut follow = |entries: Vec<(MethodId, Entry)>| -> Vec<Play> {
        let start = |(method, Entry { cause, machines }): (MethodId, Entry)| {
            let counts = Counts::once(machines & engine.presence(method));
            let doubt = cause.doubt(program[method].definition.place);
            Start { method, cause, state: State { counts, doubt, guesses: 0 } }
        };
        let (mut plays, mut starts): (_, Vec<Start>) =
            (Vec::new(), entries.into_iter().map(start).collect());
        while !starts.is_empty() {
            starts.retain(|Start { method, cause, state }| {
                begun.insert((*method, *cause, state.counts, state.doubt.is_some()))
            });
            let numbered: Vec<_> = starts.drain(..).zip(walks + 1..).collect();
            walks += numbered.len() as u32;
            let follow = |walk: &mut Walk<'a, '_>, (start, number)| walk.follow(number, start);
            let found: Vec<_> = numbered
                .into_par_iter()
                .map_init(|| Walk::new(program, engine, &survey), follow)
                .collect();
            for (heard, later) in found {
                plays.extend(heard);
                starts.extend(later);
            }
        }
        plays
    };
    let uncalled = |method: MethodId| match engine.route(method, &Arguments::default()) {
        Some(route) => (method, Entry { cause: Cause::Message, machines: route.receivers }),
        None => (method, Entry::everywhere(Cause::Unknown)),
    };
    let audible = program.methods().filter(|method| survey.audible.contains(method));
    let starts = audible.filter_map(|method| match engine.entry(method) {
        Some(entry) => Some((method, entry)),
        None => (!survey.called.contains_key(&method)).then(|| uncalled(method)),
    });
    // A finding tells of the first path to it, so those that are sure to be taken come first.
    let mut starts: Vec<_> = starts.collect();
    starts.sort_by_cached_key(|&(method, _)| engine.entry(method).is_none());
    let mut plays = follow(starts);

    // Some functions are called only in a cycle, or from where no path leads.
    let unreached = |plays: &[Play]| {
        let reached: FxHashSet<Place> =
            plays.iter().flat_map(|play| &play.steps).map(|step| step.place).collect();
        survey.plays.iter().filter(move |(_, place, _)| !reached.contains(place))
    };
    let mut missed: Vec<MethodId> = unreached(&plays).map(|&(method, ..)| method).collect();
    missed.dedup();
    missed.retain(|&method| survey.called.contains_key(&method) && engine.entry(method).is_none());
    plays.extend(follow(missed.into_iter().map(uncalled).collect()));

    let unreached = unreached(&plays).map(|&(_, place, label)| (place, label)).collect();
    plays.extend(engine.standing_plays(&mut Walk::new(program, engine, &survey)));
    Traced { plays, unreached }
}
