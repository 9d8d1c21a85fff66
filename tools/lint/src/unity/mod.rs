//! Unity projects.

pub mod assets;
