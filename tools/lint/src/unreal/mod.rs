//! Unreal projects.
