//! Recognises calls that are the same sound: repeats from a rollback, and the two halves of a
//! call that both a client and the server make.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::bank::Cue;
use crate::call::Origin;
use crate::signal::Sense;
use crate::stage::{EmitterKey, Stage};
use crate::trace::Side;
use crate::{CueId, EmitterId, PlayId, PlayerId, hash};

/// A key is remembered for this long after its sound ends.
const KEY_MEMORY_S: f64 = 2.0;
/// The most calls remembered for one cue on one emitter, or on none. It bounds each search.
const MAX_ENTRIES: usize = 1024;
/// Calls without keys pair up within a round trip plus this.
pub const PAIRING_SLACK_S: f64 = 0.25;
/// Points this close are the same point: two machines rarely agree exactly on where a bullet hit.
pub const SAME_POINT_M: f64 = 0.5;

/// What every choice of a play follows from, and all that a client is told of its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seed {
    /// The key, folded so that keys which differ by less than 65,536 in their low bits stay apart.
    Keyed(u16),
    /// How many plays of the cue its emitter has had, from an arbitrary start.
    Counted(u16),
}

impl Seed {
    /// The width of a counted seed: 1,024 takes pass before a sequence comes round again.
    pub const COUNTED_BITS: u32 = 10;

    /// The seed of a call with a key.
    pub fn of_key(key: u64) -> Self {
        Self::Keyed((key as u16).wrapping_add(hash::mix(key >> 16) as u16))
    }

    /// The seed of the play with this ordinal.
    pub fn of_ordinal(ordinal: u16) -> Self {
        Self::Counted(ordinal % (1 << Self::COUNTED_BITS))
    }

    /// A seed that says nothing of a play's key or ordinal to those who lack the secret.
    pub fn veiled(secret: u64, play: PlayId) -> Self {
        // Our own hashes can be run backwards.
        Self::of_ordinal(BuildHasherDefault::<DefaultHasher>::new().hash_one((secret, play)) as u16)
    }

    /// The number to make choices from.
    pub fn value(self) -> u16 {
        let (Self::Keyed(value) | Self::Counted(value)) = self;
        value
    }
}

/// A call's key, as far as it is known.
#[derive(Clone, Copy, Debug)]
pub enum Key {
    /// As the game gave it.
    Whole(u64),
    /// As the server sent it.
    Folded(Seed),
}

impl Key {
    fn matches(self, other: Self) -> bool {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => a == b,
            (Self::Folded(a), Self::Folded(b)) => a == b,
            (Self::Whole(key), Self::Folded(seed)) | (Self::Folded(seed), Self::Whole(key)) => {
                Seed::of_key(key) == seed
            }
        }
    }
}

/// What a call is about, for telling whether two calls mean the same thing.
#[derive(Clone, Copy, Debug)]
pub enum Subject {
    /// An emitter, by the id that it had first.
    Emitter(EmitterId),
    /// No emitter.
    Loose {
        /// Its position, if it is spatial.
        point: Option<DVec3>,
        /// Its instigator.
        owner: Option<PlayerId>,
    },
}

impl Subject {
    /// The subject of a resolved call.
    pub fn of(origin: &Origin) -> Self {
        let loose = Self::Loose { point: origin.position, owner: origin.owner };
        origin.emitter.map_or(loose, |emitter| Self::Emitter(emitter.first_id))
    }

    /// Its emitter.
    pub fn emitter(self) -> Option<EmitterId> {
        match self {
            Self::Emitter(id) => Some(id),
            Self::Loose { .. } => None,
        }
    }

    /// Whether both are one emitter, or points within `tolerance_m` with one instigator.
    pub fn matches(self, other: Self, tolerance_m: f64) -> bool {
        match (self, other) {
            (Self::Loose { point, owner }, Self::Loose { point: there, owner: theirs }) => {
                owner == theirs
                    && point.zip(there).is_none_or(|(a, b)| a.distance(b) <= tolerance_m)
            }
            _ => self.emitter() == other.emitter(),
        }
    }
}

/// One call, as the ledger sees it.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// The play that it becomes if it is new.
    pub play: PlayId,
    /// Its cue.
    pub cue: CueId,
    /// Stops and starts never match each other.
    pub is_stop: bool,
    /// What it is about.
    pub subject: Subject,
    /// Its key.
    pub key: Option<Key>,
    /// Whose code made it.
    pub side: Side,
    /// When it was made or, from the other side, when it was due to arrive.
    pub at_s: f64,
}

/// A sound of a claim's cue that is still playing, and that the claim could be part-way through.
#[derive(Clone, Copy, Debug)]
pub struct Lasting {
    /// The play.
    pub play: PlayId,
    /// What it is about now.
    pub subject: Subject,
    /// Whose code started it.
    pub side: Side,
}

/// What the ledger makes of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is a sound of its own.
    New,
    /// This side has made it before.
    Repeat(PlayId),
    /// The other side made it first.
    Pair(PlayId),
}

struct Entry {
    claim: Claim,
    paired: bool,
    alive_at_s: f64,
    /// The latest that it may really have been made.
    latest_s: f64,
}

/// The recent calls of one server or one client.
#[derive(Default)]
pub struct Ledger {
    entries: FxHashMap<(CueId, bool, Option<EmitterId>), Vec<Entry>>,
    ordinals: FxHashMap<(CueId, Option<EmitterId>), u16>,
    /// How many plays there have been, of the cues that want to know.
    tallies: FxHashMap<(CueId, Option<EmitterKey>), u32>,
    /// How many ordinals the last sweep left.
    swept: usize,
}

/// Which play of a cue on an emitter one is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    count: u32,
    start: u32,
}

impl Tally {
    /// The value of a built-in signal, if it is one that counts.
    pub fn read(self, sense: Option<Sense>) -> Option<f32> {
        /// Past its range, a count goes back by a number that every short cycle divides.
        const CYCLE: u32 = 55_440;
        const KEPT: u32 = u16::MAX as u32 - CYCLE;
        match sense? {
            Sense::Count if self.count <= KEPT => Some(self.count as f32),
            Sense::Count => Some((KEPT + (self.count - KEPT) % CYCLE) as f32),
            Sense::Ordinal => {
                Some((self.count.wrapping_add(self.start) % u32::from(Sense::ORDINALS)) as f32)
            }
            _ => None,
        }
    }
}

impl Ledger {
    /// Matches a call against those before it, and remembers it if it is new.
    ///
    /// It is known by its key, or else by its order within `window_s`, or else as one of the
    /// other side's `lasting` sounds, however long ago that began.
    pub fn claim(
        &mut self,
        now_s: f64,
        claim: Claim,
        (window_s, tolerance_m): (f64, f64),
        lasting: impl IntoIterator<Item = Lasting>,
    ) -> Verdict {
        let entries =
            self.entries.entry((claim.cue, claim.is_stop, claim.subject.emitter())).or_default();
        let about_the_same =
            |entry: &Entry| entry.claim.subject.matches(claim.subject, tolerance_m);
        let is_open = |entry: &Entry| !entry.paired && entry.claim.side != claim.side;
        let by_key = |entry: &Entry| {
            let keys = entry.claim.key.zip(claim.key);
            // The server never repeats itself, so a folded key seen twice is two sounds.
            let may_repeat = matches!(claim.key, Some(Key::Whole(_)));
            keys.is_some_and(|(a, b)| a.matches(b)) && (may_repeat || is_open(entry))
        };
        let by_order = |entry: &Entry| {
            is_open(entry)
                && (entry.claim.key.is_none() || claim.key.is_none())
                && (entry.claim.at_s - window_s..=entry.latest_s + window_s).contains(&claim.at_s)
        };
        let found = (entries.iter().position(|entry| by_key(entry) && about_the_same(entry)))
            .or_else(|| entries.iter().position(|entry| by_order(entry) && about_the_same(entry)));
        let Some(entry) = found.map(|index| &mut entries[index]) else {
            let twin = lasting.into_iter().find(|other| {
                other.side != claim.side && other.subject.matches(claim.subject, tolerance_m)
            });
            let play = twin.map_or(claim.play, |twin| twin.play);
            self.claim_alone(now_s, Claim { play, ..claim }, tolerance_m);
            if twin.is_none() {
                return Verdict::New;
            }
            self.close(claim.cue, claim.subject, play);
            return Verdict::Pair(play);
        };
        if !is_open(entry) {
            return Verdict::Repeat(entry.claim.play);
        }
        entry.paired = true;
        if !matches!(entry.claim.key, Some(Key::Whole(_))) {
            entry.claim.key = claim.key.or(entry.claim.key);
        }
        Verdict::Pair(entry.claim.play)
    }

    /// Remembers a call as one of its own, without pairing it with any before it.
    pub fn claim_alone(&mut self, now_s: f64, claim: Claim, tolerance_m: f64) {
        let entries =
            self.entries.entry((claim.cue, claim.is_stop, claim.subject.emitter())).or_default();
        entries.drain(..(entries.len() + 1).saturating_sub(MAX_ENTRIES));
        entries.push(Entry { claim, paired: false, alive_at_s: now_s, latest_s: claim.at_s });
        self.supersede(&claim, tolerance_m);
    }

    /// A side that stops a cue has moved past the other side's starts so far, and one that starts
    /// it has moved past the other's stops. Nothing that it calls later can be their twin.
    fn supersede(&mut self, claim: &Claim, tolerance_m: f64) {
        let opposites = self.entries.get_mut(&(claim.cue, !claim.is_stop, claim.subject.emitter()));
        for entry in opposites.into_iter().flatten() {
            entry.paired |= entry.claim.side != claim.side
                && entry.claim.key.is_none()
                && entry.claim.subject.matches(claim.subject, tolerance_m);
        }
    }

    /// Allows for a client's stall: a call stamped with its start may have been made at its end.
    pub fn stretch(&mut self, from_s: f64, to_s: f64) {
        let entries = self.entries.values_mut().flatten();
        for entry in
            entries.filter(|entry| entry.claim.side == Side::Client && entry.claim.at_s >= from_s)
        {
            (entry.latest_s, entry.alive_at_s) = (to_s, to_s);
        }
    }

    /// Whether the server has stopped a cue since some time, with no stop of the owner's to match.
    pub fn was_stopped_since(&self, cue: CueId, subject: Subject, since_s: f64) -> bool {
        let mut stops = self.entries.get(&(cue, true, subject.emitter())).into_iter().flatten();
        stops.any(|Entry { claim, paired, .. }| {
            !paired
                && claim.side == Side::Server
                && claim.at_s > since_s
                && claim.subject.matches(subject, SAME_POINT_M)
        })
    }

    /// Stops a call without a key from pairing with some later sound.
    pub fn close(&mut self, cue: CueId, subject: Subject, play: PlayId) {
        for entry in self.entries.get_mut(&(cue, false, subject.emitter())).into_iter().flatten() {
            entry.paired |= entry.claim.play == play && entry.claim.key.is_none();
        }
    }

    /// The seed that the next play without a key would get.
    pub fn next_seed(&self, cue: CueId, subject: Subject) -> Seed {
        let first = || hash::mix(subject.emitter().map_or(0, |id| id.0)) as u16;
        Seed::of_ordinal(
            self.ordinals.get(&(cue, subject.emitter())).copied().unwrap_or_else(first),
        )
    }

    /// Counts a play, so that the next one gets the following seed.
    pub fn count(&mut self, cue: CueId, subject: Subject, seed: Seed) {
        if let Seed::Counted(ordinal) = seed {
            self.ordinals.insert((cue, subject.emitter()), ordinal + 1);
        }
    }

    /// Counts a play of a cue that has counters or shuffles.
    pub fn tally(&mut self, id: CueId, cue: &Cue, origin: &Origin) -> Tally {
        if cue.inputs.iter().all(|input| Tally::default().read(input.sense).is_none()) {
            return Tally::default();
        }
        let count = self.tallies.entry((id, origin.emitter.map(|it| it.key))).or_default();
        *count = count.wrapping_add(1);
        // A start of its own would tell whose a concealed sound is.
        let emitter = origin.emitter.filter(|_| cue.concealed.is_none());
        Tally { count: *count, start: emitter.map_or(0, |it| hash::mix(it.first_id.0) as u32) }
    }

    /// Brings an owner's tally in line with the server's, allowing for the predictions made since
    /// `since_s` that the server has yet to answer.
    pub fn retally(
        &mut self,
        (cue, subject, emitter): (CueId, Subject, Option<EmitterKey>),
        count: u32,
        since_s: f64,
    ) {
        let entries = self.entries.get(&(cue, false, subject.emitter())).into_iter().flatten();
        let is_waiting = |Entry { claim, paired, .. }: &&Entry| {
            !paired && claim.side == Side::Client && claim.at_s >= since_s
        };
        self.tallies.insert((cue, emitter), count + entries.filter(is_waiting).count() as u32);
    }

    /// Brings an owner's count in line with a seed that the server used, allowing for the
    /// predictions made since `since_s` that the server has yet to answer.
    pub fn recount(&mut self, cue: CueId, subject: Subject, seed: Seed, since_s: f64) {
        let Seed::Counted(ordinal) = seed else { return };
        let entries = self.entries.get(&(cue, false, subject.emitter())).into_iter().flatten();
        let waiting = entries.filter(|Entry { claim, paired, .. }| {
            !paired && claim.side == Side::Client && claim.key.is_none() && claim.at_s >= since_s
        });
        self.count(cue, subject, Seed::of_ordinal(ordinal.wrapping_add(waiting.count() as u16)));
    }

    /// Forgets calls whose sounds ended long enough ago. To be called every `interval_s`.
    pub fn prune(
        &mut self,
        now_s: f64,
        interval_s: f64,
        stage: &Stage,
        is_alive: impl Fn(PlayId) -> bool,
    ) {
        self.entries.retain(|_, entries| {
            entries.retain_mut(|entry| {
                if is_alive(entry.claim.play) {
                    entry.alive_at_s = now_s;
                }
                // It may have lived for up to one interval after it was last seen alive.
                now_s - entry.alive_at_s <= KEY_MEMORY_S + interval_s
            });
            !entries.is_empty()
        });
        // A world of sleeping emitters is not walked for nothing.
        if stage.has_departures() || self.ordinals.len() > 2 * self.swept {
            self.ordinals
                .retain(|(_, emitter), _| emitter.is_none_or(|id| stage.find(id).is_some()));
            self.tallies
                .retain(|(_, emitter), _| emitter.is_none_or(|it| stage.emitter(it).is_some()));
            self.swept = self.ordinals.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(ledger: &mut Ledger, play: u64, side: Side, key: Option<Key>, at_s: f64) -> Verdict {
        let subject = Subject::Emitter(EmitterId(1));
        let claim =
            Claim { play: PlayId(play), cue: CueId(1), is_stop: false, subject, key, side, at_s };
        ledger.claim(at_s, claim, (0.35, SAME_POINT_M), [])
    }

    #[test]
    fn a_key_is_one_sound_until_two_seconds_after_it_ends() {
        let (ledger, key) = (&mut Ledger::default(), Some(Key::Whole(7)));
        assert_eq!(call(ledger, 1, Side::Client, key, 0.0), Verdict::New);
        let folded = Some(Key::Folded(Seed::of_key(7)));
        assert_eq!(call(ledger, 2, Side::Server, folded, 1.0), Verdict::Pair(PlayId(1)));
        ledger.prune(5.0, 0.25, &Stage::default(), |_| true);
        ledger.prune(7.0, 0.25, &Stage::default(), |_| false);
        assert_eq!(call(ledger, 3, Side::Client, key, 7.0), Verdict::Repeat(PlayId(1)));
        ledger.prune(7.5, 0.25, &Stage::default(), |_| false);
        assert_eq!(call(ledger, 4, Side::Client, key, 7.5), Verdict::New);
    }

    #[test]
    fn calls_without_keys_pair_oldest_first_and_only_across_sides() {
        let ledger = &mut Ledger::default();
        assert_eq!(call(ledger, 1, Side::Client, None, 0.0), Verdict::New);
        assert_eq!(call(ledger, 2, Side::Client, None, 0.1), Verdict::New);
        assert_eq!(call(ledger, 3, Side::Server, None, 0.2), Verdict::Pair(PlayId(1)));
        assert_eq!(call(ledger, 4, Side::Server, None, 0.5), Verdict::New);
        assert_eq!(call(ledger, 5, Side::Client, None, 0.6), Verdict::Pair(PlayId(4)));
    }

    #[test]
    fn different_keys_never_pair() {
        let ledger = &mut Ledger::default();
        call(ledger, 1, Side::Client, Some(Key::Whole(1)), 0.0);
        assert_eq!(call(ledger, 2, Side::Server, Some(Key::Whole(2)), 0.0), Verdict::New);
    }
}
