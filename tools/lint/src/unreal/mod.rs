//! Unreal projects.

mod assets;
