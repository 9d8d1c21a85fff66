//! `cuecast serve`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use cuecast::Bank;
use cuecast_dedicated::{Options, Relay};

use crate::{Outcome, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// A TOML bank, or a packed one, which needs no sound files
    bank: PathBuf,
    /// The IP address and UDP port to listen on. Port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value_t = Options::default().listen)]
    listen: SocketAddr,
    /// How many clients to take, from 1 to 1024
    #[arg(long, value_name = "N", default_value_t = Options::default().max_clients)]
    max_clients: usize,
}

pub fn run(Arguments { bank, listen, max_clients }: Arguments) -> Outcome {
    static STOP: AtomicBool = AtomicBool::new(false);

    let relay = Relay::bind(&Bank::load_for_server(bank)?, Options { listen, max_clients })?;
    // Before the address is printed, since whoever waits for it may send a signal at once.
    ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed))?;
    print(&format!("listening on {}\n", relay.local_addr()));
    print(&relay.run(&STOP).to_string());
    Ok(ExitCode::SUCCESS)
}
