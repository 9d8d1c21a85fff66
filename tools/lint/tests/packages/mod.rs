//! Writes small Unreal packages for tests, in the layouts of several versions of the editor.
//!
//! ```ignore
//! Asset::blueprint("/Game/GA_Throw", "/Script/GameplayAbilities.GameplayAbility")
//!     .event(event("K2_ActivateAbility").then([play_2d("/Game/Whoosh")]))
//!     .save(project, Layout::Ue5_4);
//! ```
//!
//! A path is a package's, such as `/Game/Audio/Shot`, or a native class's, such as
//! `/Script/Engine.Actor`. The packages hold what the lint reads, and the editor would not load them.
//! `src/unreal/assets/tests` has an example of each kind.

// Each test binary uses only some of this.
#![allow(dead_code, unused_imports)]

mod asset;
mod graph;
mod nodes;
mod value;
mod writer;

pub use asset::{Asset, Placement};
pub use nodes::*;
pub use value::Value;
pub use writer::Layout;
