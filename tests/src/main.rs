//! Real servers, clients and mixers over a simulated network, measured at each player's speakers.

mod audiences;
mod banks;
mod budgets;
mod clock;
mod hostile;
mod kinds;
mod kit;
mod lasting;
mod moving;
mod owner_triggered;
mod prediction;
mod random_games;
mod spectating;
mod trace;
