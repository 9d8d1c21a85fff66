//! A match as the page's script reads it. `model.js` names the parts of each row.

use std::collections::BTreeMap;

use cuecast_shared::trace::{Fact, Note, Verb};
use cuecast_shared::{EmitterId, PlayerId};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::Match;
use crate::machine::Machine;
use crate::plays::{Fate, Play};
use crate::verdict::describe;

/// Each text once, so that rows can hold its number.
#[derive(Default)]
struct Texts(FxHashMap<String, usize>);

impl Texts {
    fn number(&mut self, text: String) -> usize {
        let next = self.0.len();
        *self.0.entry(text).or_insert(next)
    }

    fn into_list(self) -> Vec<String> {
        let mut all: Vec<_> = self.0.into_iter().collect();
        all.sort_unstable_by_key(|&(_, number)| number);
        all.into_iter().map(|(text, _)| text).collect()
    }
}

pub(super) fn of(game: &Match) -> Value {
    let places: FxHashMap<PlayerId, usize> = game.names.players.keys().copied().zip(0..).collect();
    let mut texts = Texts::default();
    let plays: Vec<_> = game.told().map(|play| row(game, play, &places, &mut texts)).collect();
    let times = || game.machines.iter().flat_map(Machine::times_s);
    let is_simulated = game.machines.iter().all(|machine| machine.is_simulated);
    // A simulation's machines connect before its time 0.
    let start_s = times().reduce(f64::min).filter(|_| !is_simulated).unwrap_or_default();
    let cues =
        game.names.cues.iter().map(|(name, cue)| json!([name, cue.kind.to_string(), cue.range_m]));
    json!({
        "start": rounded(start_s, 3),
        "end": rounded(times().fold(start_s, f64::max), 3),
        "warnings": game.warnings,
        "players": game.names.players.iter().map(|(&id, name)| player(game, id, name)).collect::<Value>(),
        "cues": cues.collect::<Value>(),
        "emitters": emitters(game),
        "scenery": scenery(game),
        "plays": plays,
        "texts": texts.into_list(),
    })
}

fn row(game: &Match, play: &Play, places: &FxHashMap<PlayerId, usize>, texts: &mut Texts) -> Value {
    let fates = play.fates.iter().filter(|_| play.verb == Verb::Play);
    let fates = fates.map(|(id, fate)| {
        let verdict = texts.number(game.verdict(play, *id, fate).to_string());
        fate_row([places[id], verdict], fate, texts)
    });
    let fates: Value = fates.collect();
    json!([
        rounded(play.at_s, 3),
        texts.number(play.cue.clone()),
        game.title(play),
        texts.number(game.cause(play)),
        play.position.map(|[x, _, z]| [rounded(x, 1), rounded(z, 1)]),
        play.emitter.map(|emitter| emitter.0.to_string()),
        fates,
    ])
}

fn fate_row([player, verdict]: [usize; 2], fate: &Fate, texts: &mut Texts) -> Value {
    let voice = fate.first_voice();
    let distance_m = voice.map_or(fate.withheld.and_then(|it| it.1), |voice| voice.distance_m);
    let spans = fate.voices.iter().filter(|_| voice.is_some());
    let routes = fate.routes.iter().map(|(at_s, route)| {
        let points = route.points.iter().map(|&[x, _, z]| [rounded(x, 1), rounded(z, 1)]);
        json!([rounded(*at_s, 3), texts.number(describe(route)), points.collect::<Vec<_>>()])
    });
    let routes: Value = routes.collect();
    let mut row = vec![
        json!(player),
        json!(verdict),
        json!(distance_m.map(|metres| rounded(metres.into(), 1))),
        // JSON has no infinity, so a loop ends at null.
        spans.map(|it| json!([rounded(it.at_s, 3), rounded(it.until_s(), 3)])).collect(),
        json!(voice.map(|voice| rounded(voice.level_db().into(), 1))),
        json!(voice.map(|voice| rounded(voice.offset_s, 2))),
        routes,
        json!(fate.interruption().map(|(_, reason)| texts.number(reason.to_string()))),
    ];
    while row.pop_if(|last| last.is_null() || last.as_array().is_some_and(Vec::is_empty)).is_some()
    {
    }
    row.into()
}

fn player(game: &Match, id: PlayerId, name: &str) -> Value {
    let (servers, own) = (|it: &Machine| it.serves, |it: &Machine| it.player == Some(id));
    let track = from_first(game, [&servers, &own], |note| match &note.fact {
        Fact::Listener { player, ears, team, .. } if *player == id => {
            let ear = ears.first().map(|&[x, _, z, yaw]| [rounded(x, 1), rounded(z, 1), yaw]);
            Some(json!([rounded(note.time_s, 3), ear, team]))
        }
        _ => None,
    });
    let voices = from_first(game, [&own], |note| match note.fact {
        Fact::Load { voices, .. } => Some(json!([rounded(note.time_s, 3), voices?])),
        _ => None,
    });
    // A host's totals are those of its server.
    let client = |it: &Machine| own(it) && !it.serves;
    let bytes = from_first(game, [&servers, &client], |note| match note.fact {
        Fact::Link { player, bytes_down: Some(bytes), .. } if player == id => {
            Some(json!([rounded(note.time_s, 3), bytes]))
        }
        _ => None,
    });
    let received = || {
        from_first(game, [&client], |note| match note.fact {
            Fact::Load { bytes_received, .. } => {
                Some(json!([rounded(note.time_s, 3), bytes_received]))
            }
            _ => None,
        })
    };
    let bytes = if bytes.is_empty() { received() } else { bytes };
    json!({ "name": name, "track": track, "voices": voices, "bytes": bytes })
}

fn emitters(game: &Match) -> Value {
    let mut tracks = BTreeMap::<EmitterId, (usize, Vec<Value>)>::new();
    let mut machines: Vec<_> = game.machines.iter().collect();
    machines.sort_by_key(|machine| !machine.serves);
    for (index, machine) in machines.into_iter().enumerate() {
        for note in &machine.notes {
            let Fact::Emitter { emitter, position } = note.fact else { continue };
            let (teller, track) = tracks.entry(emitter).or_insert((index, Vec::new()));
            if let Some([x, _, z]) = position.filter(|_| *teller == index) {
                track.push(json!([rounded(note.time_s, 3), [rounded(x, 1), rounded(z, 1)]]));
            }
        }
    }
    tracks.into_iter().map(|(id, (_, track))| (id.0.to_string(), Value::from(track))).collect()
}

/// The levels and the moves of their portals, from whoever knew the most. A server may lack walls.
fn scenery(game: &Match) -> Value {
    let walls = |machine: &&Machine| {
        let plans = machine.notes.iter().map(|note| match &note.fact {
            Fact::Level { plan, .. } => 1 + plan.walls.len(),
            _ => 0,
        });
        (plans.max(), machine.serves)
    };
    let notes = game.machines.iter().max_by_key(walls).into_iter().flat_map(|it| &it.notes);
    let notes = notes.filter(|note| matches!(note.fact, Fact::Level { .. } | Fact::Portal { .. }));
    notes.map(|note| json!(note)).collect()
}

/// What the first kind of machine that has anything to say has noted, in order of time.
fn from_first<const N: usize>(
    game: &Match,
    kinds: [&dyn Fn(&Machine) -> bool; N],
    read: impl Fn(&Note) -> Option<Value>,
) -> Vec<Value> {
    let rows = kinds.into_iter().map(|is_kind| {
        let notes = game.machines.iter().filter(|it| is_kind(it)).flat_map(|it| &it.notes);
        let mut rows: Vec<_> = notes.filter_map(|note| Some((note.time_s, read(note)?))).collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        rows.into_iter().map(|(_, row)| row).collect::<Vec<_>>()
    });
    rows.into_iter().find(|rows| !rows.is_empty()).unwrap_or_default()
}

fn rounded(value: f64, digits: i32) -> f64 {
    (value * 10_f64.powi(digits)).round() / 10_f64.powi(digits) + 0.0
}
