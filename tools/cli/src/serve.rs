//! `cuecast serve`.

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

pub use cuecast_dedicated::Options as Arguments;
use cuecast_dedicated::{LogFormat, Logs, Server, Settings, keys};

use crate::{BAD_INPUT, Outcome, print};

pub fn run(arguments: Arguments) -> Outcome {
    static STOP: AtomicBool = AtomicBool::new(false);

    let settings = Settings::new(arguments)?;
    let _logs = Logs::start(&settings);
    // A log collector takes in both streams, and would choke on plain lines among its JSON.
    let is_json = settings.log_format == LogFormat::Json;
    let server = match Server::bind(&settings) {
        Err(error) if is_json => {
            tracing::error!("{}", keys::redact(&error));
            return Ok(ExitCode::from(BAD_INPUT));
        }
        bound => bound?,
    };
    // Before the addresses are printed, since whoever waits for them may send a signal at once.
    ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed))?;
    for (purpose, address) in server.addresses() {
        print(&if is_json {
            format!("{{\"listening\":\"{purpose}\",\"address\":\"{address}\"}}\n")
        } else {
            format!("listening for {purpose} on {address}\n")
        });
    }
    let totals = server.run(&STOP);
    if !is_json {
        print(&totals.to_string());
    }
    Ok(ExitCode::SUCCESS)
}
