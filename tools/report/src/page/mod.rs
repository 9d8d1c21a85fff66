//! The report: one HTML file that needs nothing else.
//!
//! Whatever came from a trace reaches the page as JSON, and the page shows it only as text.

mod data;

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cuecast_assets::{Error, write_atomically};
use cuecast_shared::trace::Fact;
use serde_json::json;

use crate::machine::{Machine, has_header};
use crate::{Match, sound};

const BODY: &str = include_str!("body.html");
const STYLE: &str = include_str!("style.css");
const SCRIPTS: [&str; 6] = [
    include_str!("model.js"),
    include_str!("map.js"),
    include_str!("charts.js"),
    include_str!("tables.js"),
    include_str!("audio.js"),
    include_str!("main.js"),
];
/// It loads nothing, and sends nothing.
const POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; media-src blob:";
/// More than a browser shows smoothly.
const MAX_FATES: usize = 3_000_000;

impl Match {
    /// Writes the report, with the sound of any `NAME.wav` that is beside a `NAME.trace.jsonl`. A
    /// failure leaves any earlier report as it was.
    pub fn write_report(&mut self, path: &Path) -> Result<(), Error> {
        let is_sound = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("wav"));
        if path.is_file() && (is_sound || has_header(path)) {
            return Err(Error::new(path, "is a trace or a recording, and would be overwritten"));
        }
        if self.plays.iter().map(|play| play.fates.len()).sum::<usize>() > MAX_FATES {
            let problem = "would hold over 3,000,000 pairs of a play and a player";
            let help = "give fewer traces, or use `cuecast explain`".to_owned();
            return Err(Error::new(path, problem).with_help(help));
        }
        let recordings = self.recordings();
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <style>\n{STYLE}</style>\n{BODY}"
        );
        let mut data = data::of(self);
        data["recordings"] = recordings.iter().map(|(about, _)| about.clone()).collect();
        // With no `<`, nothing in it can end its element.
        let data = data.to_string().replace('<', "\\u003c");
        page += &format!("<script type=\"application/json\" id=\"data\">{data}</script>\n");
        page += &format!("<script>\n\"use strict\";\n{}</script>\n", SCRIPTS.concat());
        // Last, so that the page works while they load.
        for (index, (_, bytes)) in recordings.iter().enumerate() {
            page += &format!("<script type=\"text/plain\" id=\"recording-{index}\">");
            STANDARD.encode_string(bytes, &mut page);
            page += "</script>\n";
        }
        page += "</html>\n";
        write_atomically(path, page.as_bytes())
            .map_err(|error| Error::new(path, format!("cannot be written: {error}")))
    }

    /// Each player's sound, with what the page must know of it.
    fn recordings(&mut self) -> Vec<(serde_json::Value, Vec<u8>)> {
        let mut found = Vec::new();
        for machine in &self.machines {
            let place = self.names.players.keys().position(|&it| Some(it) == machine.player);
            // A simulation says which machines it recorded, and any other WAV is an earlier run's.
            let starts_at_s = recording_start_s(machine)
                .or_else(|| machine.times_s().reduce(f64::min).filter(|_| !machine.is_simulated));
            let Some((place, starts_at_s)) = place.zip(starts_at_s) else { continue };
            match sound::open(&machine.path) {
                Some(Ok(it)) => found.push((place, starts_at_s, machine, it.duration())),
                Some(Err(error)) => {
                    self.warnings.push(format!("{}'s WAV is left out: {error}", machine.name));
                }
                None => {}
            }
        }
        let Some(divisor) = sound::divisor(found.iter().map(|it| u64::from(it.3)).sum()) else {
            self.warnings.push("the WAVs are left out, as they last over 93 minutes in all".into());
            return Vec::new();
        };
        let packed = found.into_iter().filter_map(|(player, start, machine, _)| {
            let packed = sound::pack(sound::open(&machine.path)?.ok()?, divisor);
            Some((
                json!({ "player": player, "start": start, "rate": packed.rate_hz }),
                packed.bytes,
            ))
        });
        packed.collect()
    }
}

fn recording_start_s(machine: &Machine) -> Option<f64> {
    machine.notes.iter().find(|note| note.fact == Fact::Recording).map(|note| note.time_s)
}
