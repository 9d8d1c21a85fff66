//! Audits a game's use of flat and positional sound. Internal to Cuecast.

// The readers are not yet joined to the rules.
#![allow(dead_code)]

mod clip;
mod code;
mod files;
mod findings;
mod godot;
mod rules;
mod scene;
mod unity;
mod unreal;

use files::Files;
use findings::Findings;

/// An interned string, which is cheap to copy, compare and hash.
type Name = ustr::Ustr;

/// Audits every Unreal, Unity and Godot project among the files.
fn audit_engines(_files: &Files, _findings: &mut Findings) {}
