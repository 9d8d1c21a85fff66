//! `cuecast simulate`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use cuecast_sim::{Run, Scenario};

use crate::{Outcome, plural, print, table};

/// A run that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Arguments {
    /// The scenario's TOML file
    scenario: PathBuf,
    /// The folder for result.json, each player's WAV and the traces. Without one, nothing is rendered
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Render only these players
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "out")]
    listen: Option<Vec<String>>,
    /// Leave out the machines' traces, which `explain` and `report` read
    #[arg(long, requires = "out")]
    no_trace: bool,
}

pub fn run(Arguments { scenario: path, out, listen, no_trace }: Arguments) -> Outcome {
    let mut progress =
        Progress { started: Instant::now(), is_terminal: io::stderr().is_terminal(), shown: None };
    let scenario = Scenario::load(&path)?;
    let mut run = out.iter().fold(Run::new().trace(!no_trace), Run::out);
    if let Some(players) = listen {
        run = run.listen(players.iter().map(|name| name.trim()).filter(|name| !name.is_empty()));
    }
    let summary = scenario.run(&run, |share| progress.show(share));
    progress.clear();
    let summary = summary?;

    print(&table::who_heard_what(&summary));
    if let Some(out) = out {
        print(&format!("Results are in {}\n", out.display()));
    }
    for failure in &summary.failures {
        eprintln!("{}:{}: {failure}", path.display(), failure.line);
    }
    if summary.expectations > 0 {
        let held = summary.expectations - summary.failures.len();
        print(&format!("{held} of {} held\n", plural(summary.expectations, "expectation")));
    }
    Ok(if summary.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// One line that counts up on a terminal, or a line for each tenth in a log.
struct Progress {
    started: Instant,
    is_terminal: bool,
    shown: Option<u32>,
}

impl Progress {
    fn show(&mut self, share: f64) {
        let step = if self.is_terminal { 1 } else { 10 };
        let percent = (100.0 * share) as u32 / step * step;
        if self.started.elapsed() >= PATIENCE && self.shown.replace(percent) != Some(percent) {
            eprint!("simulating: {percent:3}%{}", if self.is_terminal { '\r' } else { '\n' });
        }
    }

    fn clear(&self) {
        if self.is_terminal && self.shown.is_some() {
            eprint!("{:16}\r", "");
        }
    }
}
