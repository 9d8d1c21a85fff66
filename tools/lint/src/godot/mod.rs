//! Godot projects.
