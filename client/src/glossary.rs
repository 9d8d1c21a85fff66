//! What the server's numbers mean, and the cues as its rules have them.

use std::collections::BTreeMap;
use std::sync::Arc;

use cuecast_shared::CueId;
use cuecast_shared::bank::{Bank, Cue, Rules};
use cuecast_shared::wire::down::Name;
use rustc_hash::FxHashMap;

/// Room for a full bank under both its old and its new numbers. Past this the oldest go.
const MAX_CUE_NUMBERS: usize = 2 * Bank::MAX_CUES;
/// More emitters than a server can name within the time that it keeps a name.
const MAX_NAMES: u32 = 1 << 16;

struct Ruling {
    number: u32,
    rules: Rules,
    /// Our cue under these rules. It has no sounds if we lack it.
    cue: Arc<Cue>,
}

/// One connection's numbers.
#[derive(Default)]
pub struct Glossary {
    /// The hash of the bank that the hello described, which the server uses if it has the same.
    pub rules_hash: u64,
    own: Vec<CueId>,
    numbers: BTreeMap<u32, CueId>,
    rulings: FxHashMap<CueId, Ruling>,
    names: FxHashMap<u32, Name>,
}

impl Glossary {
    pub fn new(bank: &Bank) -> Self {
        Self { rules_hash: bank.rules_hash(), own: bank.ids().to_vec(), ..Self::default() }
    }

    pub fn define_cue(&mut self, number: u32, name: &str, rules: Rules, bank: &Bank) {
        let id = CueId::of(name);
        if let Some(replaced) = self.numbers.insert(number, id).filter(|&replaced| replaced != id) {
            self.rulings.remove(&replaced);
        }
        if self.rulings.get(&id).is_none_or(|ruling| ruling.number < number) {
            self.rulings.insert(id, Ruling { number, rules, cue: impose(rules, name, bank) });
        }
        if self.numbers.len() > MAX_CUE_NUMBERS
            && let Some((number, id)) = self.numbers.pop_first()
            && self.rulings.get(&id).is_some_and(|ruling| ruling.number == number)
        {
            self.rulings.remove(&id);
        }
    }

    pub fn define_emitter(&mut self, number: u32, name: Name) {
        if number < MAX_NAMES {
            self.names.insert(number, name);
        }
    }

    pub fn handle_bank_change(&mut self, bank: &Bank) {
        for ruling in self.rulings.values_mut() {
            ruling.cue = impose(ruling.rules, &ruling.cue.name, bank);
        }
    }

    pub fn cue_id(&self, number: u32) -> Option<CueId> {
        self.numbers.get(&number).or(self.own.get(number as usize)).copied()
    }

    /// A cue, under the server's rules if it has sent any.
    pub fn cue<'a>(&'a self, id: CueId, bank: &'a Bank) -> Option<&'a Arc<Cue>> {
        self.rulings.get(&id).map(|ruling| &ruling.cue).or_else(|| bank.cue(id))
    }

    pub fn emitter(&self, number: u32) -> Option<Name> {
        self.names.get(&number).copied()
    }

    /// The names of the server's cues that this bank lacks.
    pub fn missing(&self) -> impl Iterator<Item = &str> {
        let cues = self.rulings.values().map(|ruling| &ruling.cue);
        cues.filter(|cue| cue.is_missing()).map(|cue| cue.name.as_str())
    }
}

fn impose(rules: Rules, name: &str, bank: &Bank) -> Arc<Cue> {
    match bank.cue(CueId::of(name)) {
        Some(cue) if Rules::of(cue) == rules => Arc::clone(cue),
        Some(cue) => Arc::new(rules.imposed_on(Cue::clone(cue))),
        None => Arc::new(rules.imposed_on(Cue::new(name, rules.kind, Vec::new()))),
    }
}
