//! Real servers, clients and mixers over a simulated network, measured at each player's speakers.

mod audiences;
mod banks;
mod budgets;
mod bystanders;
mod clock;
mod design;
mod fades;
mod hostile;
mod kinds;
mod kit;
mod lasting;
mod levels;
mod limits;
mod moving;
mod owner_triggered;
mod positions;
mod prediction;
mod random_games;
mod spectating;
mod trace;
