//! Audits a game's use of flat and positional sound. Internal to Cuecast.
//!
//! ```no_run
//! use cuecast_lint::{Format, Options};
//!
//! let report = cuecast_lint::lint("my-game".as_ref(), &Options::default())?;
//! print!("{}", report.render(Format::Markdown, ".".as_ref()));
//! assert!(report.passes());
//! # Ok::<(), cuecast_lint::Error>(())
//! ```

mod clip;
mod code;
mod config;
mod engines;
mod files;
mod findings;
mod godot;
mod output;
mod own;
mod program;
mod report;
mod rules;
mod scene;
mod target;
mod trace;
mod unity;
mod unreal;
mod waivers;
mod words;

use std::path::{Path, PathBuf};

use config::Config;
pub use cuecast_assets::Error;
use findings::Findings;
pub use findings::Severity;
pub use output::Format;
pub use report::Report;
pub use rules::{Rule, UnknownRule, all as rules, find as rule};
use target::Target;
#[doc(hidden)]
pub use unreal::assets::read_alone as read_unreal_package;
use waivers::baseline::Baseline;

/// An interned string, which is cheap to copy, compare and hash.
type Name = ustr::Ustr;

/// Readers and the tracer recurse to their stated depths, which need more than a default stack.
const STACK_BYTES: usize = 64 << 20;

/// What a run takes besides its path.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The config file, in place of the nearest `cuecast-lint.toml`.
    pub config: Option<PathBuf>,
    /// A file of findings to let pass, as [`Report::baseline`] writes.
    pub baseline: Option<PathBuf>,
}

/// Audits a folder, one file of a project, a bank or a trace. Nothing is written.
///
/// It fails only if the path, the config or the baseline cannot be used. Whatever is wrong inside
/// the project is in the report.
pub fn lint(path: &Path, options: &Options) -> Result<Report, Error> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|error| Error::new(path, format!("cannot start a thread: {error}")))?;
    pool.install(|| run(path, options))
}

/// Lists, reads and parses a folder's code as [`lint`] does, and no more, for the benchmark to
/// compare with. Gives the number of lines.
#[doc(hidden)]
pub fn parse_only(folder: &Path) -> usize {
    use rayon::prelude::*;

    let files = files::Files::list(folder);
    let sources = files.iter().filter_map(|(file, path)| Some((file, code::Language::of(path)?)));
    let sources: Vec<_> = sources.collect();
    sources.par_iter().map(|&(file, language)| code::parse_only(&files, file, language)).sum()
}

fn run(path: &Path, options: &Options) -> Result<Report, Error> {
    let target = Target::new(path)?;
    let config = Config::find(options.config.as_deref(), &target.root)?;
    let baseline = options.baseline.as_deref().map(Baseline::read).transpose()?;

    let files = target.files(&|path, is_folder| config.exclude.contain(path, is_folder));
    let mut findings = Findings::default();
    engines::audit(&files, &mut findings);
    files.attempt(".", || {
        own::audit(&files, target.is_alone(), &mut findings);
        Some(())
    });

    let mut report = Report::new(target.root.clone(), &files, findings);
    if target.is_unknown() && report.is_empty() {
        return Err(Error::new(path, "is not a bank, a trace, or a file of a game's project")
            .with_help("give the project's folder".to_owned()));
    }
    waivers::suppress(&mut report, &files, &config, &target);
    let left_over = baseline.unwrap_or_default().apply(&mut report);
    if target.is_folder() {
        report.fixed = left_over;
    }
    waivers::explain_sites(&mut report);
    if let Some(part) = target.part() {
        report.narrow_to(part);
    }
    Ok(report)
}
