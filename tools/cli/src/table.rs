//! The short table that ends a simulation.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Display;

use cuecast_sim::{Hearing, Summary};

use crate::plural;

const MAX_ROWS: usize = 32;
const MAX_CUES: usize = 3;
const MAX_REASONS: usize = 2;

/// A row for each player, with their commonest cues and reasons.
pub fn who_heard_what(summary: &Summary) -> String {
    let heading = ["player", "heard", "B/s down", "what", "kept from them"].map(String::from);
    let players =
        summary.players.iter().take(MAX_ROWS).map(|hearing| row(hearing, summary.duration_s));
    let rows: Vec<[String; 5]> = [heading].into_iter().chain(players).collect();
    let [w0, w1, w2, w3] = [0, 1, 2, 3]
        .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut lines: Vec<String> = (rows.iter())
        .map(|[player, heard, rate, what, kept]| {
            format!("{player:w0$}  {heard:>w1$}  {rate:>w2$}  {what:w3$}  {kept}")
        })
        .collect();
    if summary.players.len() > MAX_ROWS {
        lines.push(format!("and {}", plural(summary.players.len() - MAX_ROWS, "more player")));
    }
    if !summary.refused.is_empty() {
        lines.push(format!(
            "Refused by the server: {}",
            commonest(summary.refused.clone(), usize::MAX)
        ));
    }
    if let Some(bytes) = summary.bytes_per_placed_event {
        lines.push(format!("A short placed sound took {bytes:.1} bytes on its first send"));
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn row(hearing: &Hearing, duration_s: f64) -> [String; 5] {
    let mut cues = BTreeMap::new();
    for heard in &hearing.heard {
        let how = match heard.distance_m {
            _ if heard.first_person => " (first person)",
            None => " (flat)",
            Some(_) => "",
        };
        *cues.entry(format!("{}{how}", heard.cue)).or_default() += 1;
    }
    [
        hearing.player.clone(),
        hearing.heard.len().to_string(),
        format!("{:.0}", hearing.bytes_down as f64 / duration_s),
        if cues.is_empty() { "nothing".into() } else { commonest(cues, MAX_CUES) },
        commonest(hearing.missed.clone(), MAX_REASONS),
    ]
}

fn commonest(counts: BTreeMap<impl Display, u64>, most: usize) -> String {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let others: u64 = counts.iter().skip(most).map(|(_, count)| count).sum();
    let named = counts.iter().take(most).map(|(name, count)| format!("{name} x{count}"));
    named.chain((others > 0).then(|| format!("{others} more"))).collect::<Vec<_>>().join(", ")
}
