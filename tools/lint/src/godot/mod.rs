//! Godot projects.

pub mod assets;
