//! Real sockets on loopback, on virtual time.

mod authority;
mod connections;
mod guards;
mod rig;
mod tokens;
mod traffic;
