//! What a run came to: who heard what, and which expectations failed.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use cuecast::{EmitterId, Reason};
use serde::Serialize;

use crate::Heard;
use crate::scenario::{Expectation, Plan, Presentation};

/// One player's part of a [`Summary`]. Times are the scenario's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hearing {
    /// The player's name.
    pub player: String,
    /// Every sound that their client started, in order of time.
    pub heard: Vec<Heard>,
    /// How many sounds were kept from them, for each reason.
    pub missed: BTreeMap<Reason, u64>,
    /// Payload sent to them from time 0, before transport headers and before loss.
    pub bytes_down: u64,
    /// Payload that they sent, counted the same way.
    pub bytes_up: u64,
}

/// An `[[expect]]` that did not hold. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// Its line in the scenario file.
    pub line: usize,
    message: String,
}

/// The result of running a [`Scenario`](crate::Scenario).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How long the scenario ran.
    pub duration_s: f64,
    /// Each player, in the scenario's order.
    pub players: Vec<Hearing>,
    /// How many expectations there were.
    pub expectations: usize,
    /// Those that did not hold.
    pub failures: Vec<Failure>,
    /// How many of the server's calls were refused, for each reason.
    pub refused: BTreeMap<Reason, u64>,
    /// The mean size of a short positional sound on its first send, if any was sent.
    pub bytes_per_placed_event: Option<f64>,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl Failure {
    pub(super) fn of(expectation: &Expectation, plan: &Plan, players: &[Hearing]) -> Option<Self> {
        let Expectation { player, cue, count, presentation, line } = *expectation;
        let (hearing, cue) = (&players[player], &plan.bank.cue(cue)?.name);
        let of_cue = || hearing.heard.iter().filter(|heard| heard.cue == *cue);
        let matching = of_cue()
            .filter(|heard| presentation.is_none_or(|wanted| wanted == presentation_of(heard)))
            .count();
        let how = presentation
            .map_or(String::new(), |presentation| format!(" as {}", word(presentation)));
        let otherwise = match of_cue().count() - matching {
            0 => String::new(),
            others => format!(", and {} in the other way", times(others as u64)),
        };
        let (player, wanted, got) = (&hearing.player, times(count), times(matching as u64));
        let message =
            format!("{player} should hear `{cue}`{how} {wanted}, and heard it {got}{otherwise}");
        (matching as u64 != count).then_some(Self { line, message })
    }
}

impl Summary {
    /// Writes `result.json`. `emitters` holds the scenario's own, and not a level's.
    pub(super) fn write_json(
        &self,
        path: &Path,
        emitters: &BTreeMap<EmitterId, Arc<str>>,
    ) -> io::Result<()> {
        #[derive(Serialize)]
        struct Sound<'a> {
            cue: &'a str,
            on: Option<&'a str>,
            called_at: f64,
            at: f64,
            r#as: &'static str,
        }
        #[derive(Serialize)]
        struct Player<'a> {
            heard: Vec<Sound<'a>>,
            bytes_down: u64,
            bytes_up: u64,
        }

        let players =
            self.players.iter().map(|Hearing { player, heard, bytes_down, bytes_up, .. }| {
                let sounds = heard.iter().map(|heard| Sound {
                    cue: &heard.cue,
                    on: heard.emitter.and_then(|id| Some(&**emitters.get(&id)?)),
                    called_at: heard.called_at_s,
                    at: heard.at_s,
                    r#as: word(presentation_of(heard)),
                });
                (
                    player,
                    Player {
                        heard: sounds.collect(),
                        bytes_down: *bytes_down,
                        bytes_up: *bytes_up,
                    },
                )
            });
        let mut file = BufWriter::new(File::create(path)?);
        serde_json::to_writer(
            &mut file,
            &BTreeMap::from([("players", players.collect::<BTreeMap<_, _>>())]),
        )?;
        file.write_all(b"\n").and_then(|()| file.flush())
    }
}

fn presentation_of(heard: &Heard) -> Presentation {
    if heard.distance_m.is_some() { Presentation::Spatial } else { Presentation::Flat }
}

fn word(presentation: Presentation) -> &'static str {
    match presentation {
        Presentation::Spatial => "spatial",
        Presentation::Flat => "flat",
    }
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}
