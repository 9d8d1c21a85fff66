//! Real sockets on loopback, on virtual time.

mod connections;
mod guards;
mod rig;
mod traffic;
