//! Running a scenario file from start to end.

mod cast;
mod director;
mod output;
mod studio;
mod summary;
mod traces;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread;

use cuecast::trace::Decision;
use cuecast::{Error, PlayerId, Reason, Side};
pub use summary::{Failure, Hearing, Summary};

use self::cast::player_id;
use self::director::Director;
use self::output::{Output, unwritable};
use self::studio::Studio;
use self::traces::Traces;
use crate::Heard;
use crate::scenario::Plan;

/// Commands go to the mixers, and progress is reported, after each slice of this length.
const SLICE_S: f64 = 0.5;

/// A scenario file that has been read and checked, with its bank, sounds and recording.
#[derive(Clone, Debug)]
pub struct Scenario {
    path: PathBuf,
    plan: Plan,
}

/// What a run of a [`Scenario`] should write.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Run {
    out: Option<PathBuf>,
    listen: Option<Vec<String>>,
    is_untraced: bool,
}

impl Run {
    /// Writes nothing, and renders no sound.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes `result.json`, and `NAME.wav` for each player, into a folder.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
    }

    /// Writes a WAV only for these players.
    pub fn listen(self, players: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { listen: Some(players.into_iter().map(Into::into).collect()), ..self }
    }

    /// Whether the folder also gets each machine's trace, as `NAME.trace.jsonl` and
    /// `server.trace.jsonl`. It does by default.
    pub fn trace(self, trace: bool) -> Self {
        Self { is_untraced: !trace, ..self }
    }
}

impl Scenario {
    /// Reads a scenario. Every mistake that can be known before running is reported here.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { plan: Plan::read(&path)?, path: path.as_ref().to_owned() })
    }

    /// Runs it. `progress` is given the share that is done, from 0 to 1.
    ///
    /// An expectation that fails is in the summary, and is not an error. After an error, whatever
    /// was in the output folder is as it was.
    pub fn run(&self, run: &Run, mut progress: impl FnMut(f64)) -> Result<Summary, Error> {
        let plan = &self.plan;
        let listeners = self.listeners(run)?;
        let mut output = run.out.as_deref().map(Output::create).transpose()?;
        let mut wavs = Vec::new();
        if let Some(output) = &mut output {
            for &index in &listeners {
                wavs.push(output.draft(format!("{}.wav", plan.players[index].name))?);
            }
        }

        let mut director = Director::new(plan);
        let mut traces = match output.as_mut().filter(|_| !run.is_untraced) {
            Some(output) => Traces::create(output, plan, &director, &listeners)?,
            None => Traces::default(),
        };
        let bytes_before: Vec<[u64; 2]> =
            (0..plan.players.len()).map(|index| bytes(&director, player_id(index))).collect();
        let mut refused = BTreeMap::new();
        thread::scope(|scope| {
            let studio = Studio::open(scope, &wavs, director.origin_s, plan.duration_s);
            let mut is_healthy = true;
            for slice in 1..=(plan.duration_s / SLICE_S).ceil() as u32 {
                let until_s = (f64::from(slice) * SLICE_S).min(plan.duration_s);
                while director.step(until_s) {
                    for (machine, mut record) in director.sim.take_trace() {
                        // A level's sounds begin as the machines connect, before the scenario does.
                        record.retime(|time_s| time_s.max(director.origin_s));
                        if let Decision::Dropped { by: Side::Server, reason } = record.decision {
                            *refused.entry(reason).or_default() += 1;
                        }
                        traces.write(machine, &record)?;
                    }
                    traces.observe(&mut director.sim)?;
                }
                for index in 0..plan.players.len() {
                    let commands = director.sim.take_commands(player_id(index));
                    if let Some(tape) =
                        listeners.binary_search(&index).ok().filter(|_| !wavs.is_empty())
                    {
                        is_healthy &= studio.send(tape, commands, director.origin_s + until_s);
                    }
                }
                if !is_healthy {
                    break;
                }
                progress(until_s / plan.duration_s);
            }
            studio.close().map_err(Error::from)
        })?;

        let summary = self.summarise(&mut director, &bytes_before, refused);
        if let Some(mut output) = output {
            traces.finish()?;
            let path = output.draft("result.json".into())?;
            summary
                .write_json(&path, &director.cast.names)
                .map_err(|error| unwritable(&path, &error))?;
            output.commit(traces::is_simulated)?;
        }
        Ok(summary)
    }

    /// The players to render, in order.
    fn listeners(&self, run: &Run) -> Result<Vec<usize>, Error> {
        let names = || self.plan.players.iter().map(|player| &*player.name);
        if let Some(unknown) =
            run.listen.iter().flatten().find(|wanted| names().all(|name| name != *wanted))
        {
            let error = cuecast_assets::Error::new(
                &self.path,
                format!("has no player `{unknown}` to listen to"),
            );
            return Err(error.with_help(cuecast_assets::suggest(unknown, names())).into());
        }
        let is_wanted = |name: &str| {
            run.listen.as_ref().is_none_or(|wanted| wanted.iter().any(|wanted| wanted == name))
        };
        Ok(names()
            .enumerate()
            .filter(|(_, name)| is_wanted(name))
            .map(|(index, _)| index)
            .collect())
    }

    fn summarise(
        &self,
        director: &mut Director<'_>,
        bytes_before: &[[u64; 2]],
        refused: BTreeMap<Reason, u64>,
    ) -> Summary {
        let (plan, origin_s) = (&self.plan, director.origin_s);
        let mut players = Vec::new();
        let (mut events, mut bits) = (0, 0);
        for (index, player) in plan.players.iter().enumerate() {
            let id = player_id(index);
            let retime = |heard: &Heard| Heard {
                called_at_s: scenario_time(heard.called_at_s, origin_s),
                at_s: scenario_time(heard.at_s, origin_s),
                ..heard.clone()
            };
            let sim = &mut director.sim;
            let (heard, missed) = if sim.has_joined(id) {
                (sim.heard(id), sim.missed(id))
            } else {
                Default::default()
            };
            let mut heard: Vec<Heard> = heard.iter().map(retime).collect();
            heard.sort_by(|a, b| a.at_s.total_cmp(&b.at_s));
            let [bytes_down, bytes_up] =
                [0, 1].map(|way| bytes(director, id)[way] - bytes_before[index][way]);
            players.push(Hearing {
                player: player.name.to_string(),
                heard,
                missed,
                bytes_down,
                bytes_up,
            });
            let traffic = director
                .sim
                .between_frames(None)
                .and_then(|server| server.traffic(id))
                .unwrap_or_default();
            (events, bits) = (events + traffic.placed_events, bits + traffic.placed_event_bits);
        }
        Summary {
            duration_s: plan.duration_s,
            expectations: plan.expectations.len(),
            failures: plan
                .expectations
                .iter()
                .filter_map(|expected| Failure::of(expected, plan, &players))
                .collect(),
            players,
            refused,
            bytes_per_placed_event: (events > 0).then(|| bits as f64 / 8.0 / events as f64),
        }
    }
}

fn bytes(director: &Director<'_>, player: PlayerId) -> [u64; 2] {
    let sim = &director.sim;
    if sim.has_joined(player) { [sim.bytes_down(player), sim.bytes_up(player)] } else { [0; 2] }
}

/// To the microsecond, so that a step at 1.1 is reported at 1.1.
fn scenario_time(time_s: f64, origin_s: f64) -> f64 {
    ((time_s - origin_s) * 1e6).round() / 1e6 + 0.0
}
