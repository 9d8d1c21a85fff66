//! Benchmarks beside peers. Each is a module whose `run` returns [`report::Row`]s.

mod acoustics;
#[cfg(feature = "lint")]
mod lint;
mod measure;
mod mixer;
mod report;
mod server;

use std::process::ExitCode;

use anyhow::{Result, bail};

use report::Row;

/// Given whether to be quick, measures and returns the rows.
type Benchmark = fn(bool) -> Result<Vec<Row>>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("mixer", mixer::run),
    ("server", server::run),
    ("acoustics", acoustics::run),
    #[cfg(feature = "lint")]
    ("lint", lint::run),
];

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("bench: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<()> {
    let names: Vec<&str> = BENCHMARKS.iter().map(|&(name, _)| name).collect();
    let usage = format!("usage: bench/run {} [--quick] [--json]", names.join("|"));
    let (mut benchmark, mut quick, mut json) = (None, false, false);
    for argument in std::env::args().skip(1) {
        match (argument.as_str(), BENCHMARKS.iter().find(|&&(name, _)| name == argument)) {
            ("--quick", _) => quick = true,
            ("--json", _) => json = true,
            (_, Some(&(_, run))) if benchmark.is_none() => benchmark = Some(run),
            _ => bail!("unexpected `{argument}`\n{usage}"),
        }
    }
    let Some(benchmark) = benchmark else { bail!(usage) };
    let rows = benchmark(quick)?;
    report::print_table(&rows);
    if json {
        println!("{}", report::to_json(&rows));
    }
    Ok(())
}
