//! An item that uses a cue or a sound named for another item.

use std::collections::BTreeMap;

use super::Rule;
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::program::{NodeId, TypeId};
use crate::scene::Data;
use crate::words;

pub const RULE: &Rule = &Rule {
    name: "borrowed-cue",
    severity: Severity::Note,
    summary: "An item uses a cue or a sound that is named for another item",
    explanation: "\
An item that was made by copying another keeps its sounds until somebody changes them, so bare hands \
rack a shotgun. The note is given where two items of one class have the same cue in the same field, \
and the cue is named for only one of them.

Give the item its own cue, or none. If they share one on purpose, name it for both.",
};

/// A cue that more items than this share is a common one, whatever it is called.
const MAX_SHARERS: usize = 4;

pub fn check(audit: &Audit<'_, '_>) {
    let (program, scenes) = (audit.program, &audit.program.scenes);
    let mut sharers: BTreeMap<(&str, &str, &str), Vec<NodeId>> = BTreeMap::new();
    for item in scenes.roots() {
        let node = scenes.node(item);
        // A Blueprint is a class of its own, so items are alike if their parents are.
        let lineage = program.type_of(item).map_or(&[][..], |class| &program[class].lineage);
        let is_shared = |class: &&TypeId| program[**class].place().file != scenes.file(item);
        let kind = lineage.iter().rfind(is_shared).map_or(node.class, |&class| program[class].name);
        for (field, data) in &node.properties {
            let cue = match *data {
                Data::Text(tag)
                    if tag.starts_with("GameplayCue.")
                        && !field.starts_with("GameplayCueName")
                        && !field.starts_with("GameplayCueTag") =>
                {
                    tag.as_str()
                }
                Data::File(file)
                    if words::AUDIO.is_in(field) && !node.class.starts_with("Sound") =>
                {
                    program.stem(file)
                }
                _ => continue,
            };
            sharers.entry((kind.as_str(), field.as_str(), cue)).or_default().push(item);
        }
    }
    for ((_, field, cue), items) in
        sharers.into_iter().filter(|(_, items)| items.len() <= MAX_SHARERS)
    {
        let name = |item| program.stem(scenes.file(item));
        let of_cue = words::split(cue);
        let has_own_word = |item, other| {
            let theirs = words::split(name(other));
            words::split(name(item))
                .iter()
                .any(|word| word.len() > 2 && !theirs.contains(word) && of_cue.contains(word))
        };
        for &borrower in &items {
            let lends = |&&lender: &&NodeId| {
                has_own_word(lender, borrower) && !has_own_word(borrower, lender)
            };
            let Some(&lender) = items.iter().find(lends) else { continue };
            let message = format!(
                "`{}` sounds like `{}`: its `{field}` is `{cue}`",
                name(borrower),
                name(lender)
            );
            let finding = Finding::new(
                RULE,
                scenes.node(borrower).place,
                message,
                "give it a cue of its own, or none",
            );
            audit.report(&[], finding.with(scenes.node(lender).place, "the cue is named for this"));
        }
    }
}
