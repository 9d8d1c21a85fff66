//! The findings that a project already had, so that only new ones fail a run.
//!
//! An entry holds a finding's line of code and not its number, so it survives edits around it. It
//! excuses one finding, so a second copy of the same line is new.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use cuecast_assets::document::{Document, Table};

use crate::Error;
use crate::output::is_unprintable;
use crate::report::{Finding, Report, Waived, Waiver};

const KEYS: &[&str] = &["format", "finding"];
const FINDING_KEYS: &[&str] = &["rule", "path", "node", "code", "context"];

#[derive(Default)]
pub struct Baseline {
    /// The context of each entry with that identity.
    entries: BTreeMap<Identity, Vec<String>>,
}

/// What stays the same about a finding while the code around it changes.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    rule: String,
    path: String,
    node: Option<String>,
    /// Without its spaces, so that reformatting does not change it.
    code: String,
}

impl Identity {
    pub fn of(finding: &Finding) -> Self {
        Self {
            rule: finding.rule.name.to_owned(),
            path: finding.at.path.clone(),
            node: finding.at.node.clone(),
            code: squeeze(finding.excerpt.as_ref().map_or("", |excerpt| &excerpt.code)),
        }
    }

    fn read(table: Table<'_>) -> Result<Self, Error> {
        Ok(Self {
            // Any name is taken, so that a baseline outlives a rule.
            rule: table.required("rule")?,
            path: table.required("path")?,
            node: table.optional("node")?,
            code: squeeze(table.optional("code")?.unwrap_or_default()),
        })
    }

    pub fn hash(&self) -> u64 {
        let parts = [&*self.rule, &self.path, self.node.as_deref().unwrap_or_default(), &self.code];
        cuecast_shared::hash::bytes(parts.join("\0").as_bytes())
    }
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (document, mut baseline) = (Document::read(path)?, Self::default());
        for table in document.root(KEYS)?.listed("finding", FINDING_KEYS)? {
            let context = table.optional("context")?.unwrap_or_default();
            baseline.entries.entry(Identity::read(table)?).or_default().push(context);
        }
        Ok(baseline)
    }

    /// Waives the findings that it holds, and returns how many of its entries are left over.
    pub fn apply(mut self, report: &mut Report) -> usize {
        // Those in unchanged surroundings go first, so that of two copies the newer is reported.
        for needs_context in [true, false] {
            for finding in report.findings.iter_mut().filter(|finding| finding.waiver.is_none()) {
                let Some(known) = self.entries.get_mut(&Identity::of(finding)) else { continue };
                let context = context(finding);
                if let Some(index) = known.iter().position(|old| !needs_context || *old == context)
                {
                    known.swap_remove(index);
                    let reason = "in the baseline".to_owned();
                    finding.waiver = Some(Waiver { by: Waived::Baseline, reason });
                }
            }
        }
        self.entries.values().map(Vec::len).sum()
    }
}

impl Report {
    /// A baseline of every finding that no comment or config suppresses, as a file's text.
    pub fn baseline(&self) -> String {
        let mut text = format!(
            "# Findings that `cuecast lint --baseline` lets pass. Paths are from the audited folder.\n\
             format = {}\n",
            Document::FORMAT
        );
        let is_kept = |finding: &&Finding| {
            finding.waiver.as_ref().is_none_or(|waiver| waiver.by == Waived::Baseline)
        };
        for finding in self.findings.iter().filter(is_kept) {
            text += "\n[[finding]]\n";
            let context = context(finding);
            let values = [
                ("rule", Some(finding.rule.name)),
                ("path", Some(&finding.at.path)),
                ("node", finding.at.node.as_deref()),
                ("code", finding.excerpt.as_ref().map(|excerpt| excerpt.code.as_str())),
                ("context", finding.excerpt.as_ref().map(|_| context.as_str())),
            ];
            for (key, value) in values {
                text.extend(value.map(|value| format!("{key} = \"{}\"\n", escape(value))));
            }
        }
        text
    }

    /// Writes [`Self::baseline`] to a file, in one step. It replaces nothing but another baseline.
    pub fn write_baseline(&self, path: &Path) -> Result<(), Error> {
        let is_blank = |metadata: fs::Metadata| metadata.is_file() && metadata.len() == 0;
        if fs::metadata(path).is_ok_and(|found| !is_blank(found)) && Baseline::read(path).is_err() {
            return Err(Error::new(path, "is not a baseline, and would be overwritten")
                .with_help("choose another name, or delete it first".to_owned()));
        }
        let draft = path.with_file_name(format!(".cuecast-{}.tmp", std::process::id()));
        fs::write(&draft, self.baseline()).and_then(|()| fs::rename(&draft, path)).map_err(
            |error| {
                // The first failure is the one to report, and the draft may never have been made.
                fs::remove_file(&draft).ok();
                Error::new(path, format!("cannot be written: {error}"))
            },
        )
    }
}

fn context(finding: &Finding) -> String {
    finding.excerpt.as_ref().map(|excerpt| format!("{:08x}", excerpt.context)).unwrap_or_default()
}

fn squeeze(code: &str) -> String {
    code.split_whitespace().collect()
}

/// Uses no short escape such as `\t`, which our documents take for part of a Windows path.
fn escape(text: &str) -> String {
    let escaped = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if is_unprintable(character) => format!("\\u{:04X}", character as u32),
        _ => character.to_string(),
    };
    text.chars().map(escaped).collect()
}
