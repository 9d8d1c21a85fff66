//! The lint's time on a million lines, beside the time that only parsing them takes.

mod project;

use std::fs;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cuecast_lint::{Format, Options};
use serde_json::Value;

use crate::report::Row;

const LINES: usize = 1_000_000;

pub fn run(quick: bool) -> Result<Vec<Row>> {
    let folder = tempfile::tempdir()?;
    let (root, project) = (folder.path(), project::write(folder.path(), LINES)?);
    let (mut ours, mut parse_only) = (f64::INFINITY, f64::INFINITY);
    let mut peak_mb = None;
    for _ in 0..if quick { 2 } else { 7 } {
        let start = Instant::now();
        let report = cuecast_lint::lint(root, &Options::default())?.render(Format::Json, root);
        ours = ours.min(start.elapsed().as_secs_f64());
        peak_mb.get_or_insert(peak_resident_mb()?);

        let start = Instant::now();
        let lines = cuecast_lint::parse_only(root);
        parse_only = parse_only.min(start.elapsed().as_secs_f64());

        let report: Value = serde_json::from_str(&report)?;
        let count = |list: &str| report[list].as_array().map(Vec::len);
        ensure!(lines >= project.lines, "{lines} of {} lines were parsed", project.lines);
        ensure!(count("unread") == Some(0), "some files were not read");
        ensure!(
            count("findings") == Some(project.faults),
            "there were {:?} findings for {} faults",
            count("findings"),
            project.faults
        );
    }
    Ok(vec![
        Row {
            workload: "million-lines".into(),
            unit: "s",
            ours,
            peers: [("parse only", parse_only)].into(),
        },
        Row {
            workload: "million-lines-memory".into(),
            unit: "MB resident at the peak",
            ours: peak_mb.unwrap_or_default(),
            peers: [].into(),
        },
    ])
}

fn peak_resident_mb() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak.context("this system does not report peak memory")?.trim().parse::<f64>()? * 1024.0
        / 1e6)
}
