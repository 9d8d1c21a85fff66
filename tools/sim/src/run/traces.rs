//! Each machine's trace file, in the scenario's time.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use cuecast::trace::{Record, Writer};
use cuecast::{Error, PlayerId};
use cuecast_shared::trace::Header;

use super::cast::player_id;
use super::director::Director;
use super::output::Output;
use crate::Simulation;
use crate::scenario::Plan;
use crate::simulation::duration;

const SUFFIX: &str = ".trace.jsonl";

/// By the player at the machine.
#[derive(Default)]
pub(super) struct Traces(BTreeMap<Option<PlayerId>, Writer>);

impl Traces {
    /// `rendered` holds the players who get a WAV, in order.
    pub fn create(
        output: &mut Output,
        plan: &Plan,
        director: &Director<'_>,
        rendered: &[usize],
    ) -> Result<Self, Error> {
        let mut writers = BTreeMap::new();
        let players = plan.players.iter().enumerate().map(|(index, it)| (Some(index), &*it.name));
        for (index, name) in players.chain(plan.host.is_none().then_some((None, "server"))) {
            let path = output.draft(format!("{name}{SUFFIX}"))?;
            let mut writer = Writer::simulated(path, name, director.origin_s)?;
            if index.is_some_and(|index| rendered.binary_search(&index).is_ok()) {
                writer.recording_starts(duration(director.origin_s))?;
            }
            if index == plan.host {
                for (&id, name) in &director.cast.names {
                    writer.name_emitter(id, name)?;
                }
                for (index, player) in plan.players.iter().enumerate() {
                    writer.name_player(player_id(index), &player.name)?;
                }
            }
            writers.insert(index.map(player_id), writer);
        }
        Ok(Self(writers))
    }

    pub fn write(&mut self, machine: Option<PlayerId>, record: &Record) -> Result<(), Error> {
        self.0.get_mut(&machine).map_or(Ok(()), |writer| writer.write(record))
    }

    pub fn observe(&mut self, sim: &mut Simulation) -> Result<(), Error> {
        self.0.iter_mut().try_for_each(|(&machine, writer)| {
            sim.between_frames(machine).map_or(Ok(()), |audio| writer.observe(audio))
        })
    }

    pub fn finish(self) -> Result<(), Error> {
        self.0.into_values().try_for_each(Writer::finish)
    }
}

/// Whether a file is a trace that a simulation wrote.
pub(super) fn is_simulated(path: &Path) -> bool {
    let header = || {
        let mut line = String::new();
        BufReader::new(File::open(path).ok()?.take(4096)).read_line(&mut line).ok()?;
        serde_json::from_str::<Header>(&line).ok()
    };
    path.to_string_lossy().ends_with(SUFFIX)
        && path.is_file()
        && header().is_some_and(|header| header.simulated)
}
