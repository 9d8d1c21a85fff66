//! Which sounds give way when a cue, a group or an owner has too many.

use cuecast_shared::bank::{Limit, WhenFull};
use cuecast_shared::{PlayId, Pose};
use rustc_hash::FxHashMap;

use crate::desk::Desk;
use crate::voice::{Role, Voice};

/// A held loop takes another's place only if its claim is this much better, or two at about the
/// same distance would take turns.
const RETURN_MARGIN: f32 = 1.25;

/// The sounds that one more would have to share with.
pub(crate) struct Crowd<'a> {
    pub voices: &'a FxHashMap<PlayId, Voice>,
    pub desk: &'a Desk,
    pub listener: Option<&'a Pose>,
}

impl Crowd<'_> {
    /// The plays that must give way for a voice to sound at a time, or `None` if it must itself.
    /// Under several limits, nothing gives way unless the voice gets past them all.
    pub fn make_room(&self, voice: &Voice, time_s: f64) -> Option<Vec<PlayId>> {
        let of_cue = voice.cue.limit.map(|limit| (None, limit));
        let of_groups = self.desk.limits(voice.cue.group).map(|(group, it)| (Some(group), it));
        let mut losers = Vec::new();
        // An owner's own sounds give way first, which may leave room for everybody else's.
        let each_count = |(group, limit): (_, Limit)| {
            let own = voice.owner.and(limit.max_voices_per_owner).map(|most| (most, voice.owner));
            let counts = own.into_iter().chain(limit.max_voices.map(|most| (most, None)));
            counts.map(move |(most, owner)| (group, owner, most, limit.when_full))
        };
        for (group, owner, max_voices, when_full) in
            of_cue.into_iter().chain(of_groups).flat_map(each_count)
        {
            let shares = |other: &Voice| {
                let in_group = |group| self.desk.is_within(other.cue.group, group);
                other.role != Role::Note
                    && (owner.is_none() || owner == other.owner)
                    && group.map_or_else(|| other.cue.name == voice.cue.name, in_group)
            };
            let mut rivals: Vec<_> = (self.voices.iter())
                .filter(|(play, it)| it.sounds_at(time_s) && shares(it) && !losers.contains(*play))
                .map(|(&play, other)| ((self.claim(other, when_full), other.at_s, other.id), play))
                .collect();
            let Some(surplus) = rivals.len().checked_sub(max_voices) else { continue };
            rivals.sort_by(|(a, _), (b, _)| {
                a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2))
            });
            let ((strongest, ..), _) = rivals[surplus];
            if !beats(voice, self.claim(voice, when_full), strongest, when_full) {
                return None;
            }
            losers.extend(rivals[..=surplus].iter().map(|&(_, play)| play));
        }
        Some(losers)
    }

    /// How good a voice's claim is under a policy: 0 or more, and the higher the better.
    fn claim(&self, voice: &Voice, policy: WhenFull) -> f32 {
        match policy {
            WhenFull::FarthestThenOldest | WhenFull::FarthestThenPreventNew => {
                1.0 / (1.0 + voice.distance_m(self.listener).unwrap_or(0.0))
            }
            WhenFull::LowestPriority | WhenFull::LowestPriorityThenPreventNew => voice.priority,
            WhenFull::Quietest => voice.loudness(self.listener),
            _ => 1.0,
        }
    }
}

fn beats(voice: &Voice, claim: f32, rival: f32, policy: WhenFull) -> bool {
    match policy {
        _ if voice.is_held => claim > rival * RETURN_MARGIN,
        WhenFull::PreventNew
        | WhenFull::FarthestThenPreventNew
        | WhenFull::LowestPriorityThenPreventNew => claim > rival,
        _ => claim >= rival,
    }
}
