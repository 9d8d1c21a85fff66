//! Keeps cues and groups within their limits on voices.

use cuecast_shared::Context;
use cuecast_shared::trace::{Decision, Reason, Side};

use super::Playback;
use crate::limits::Crowd;
use crate::voice::{Role, Voice};

/// A sound that gives way to another fades over this long, under the other's attack.
const GIVE_WAY_S: f32 = 0.02;

pub(super) const OVER_LIMIT: Decision =
    Decision::Dropped { by: Side::Client, reason: Reason::VoiceLimit };

impl Playback {
    /// Silences whatever must give way to a voice, or returns false if that is the voice itself.
    pub(super) fn make_room(&mut self, context: &mut Context, voice: &Voice, at_s: f64) -> bool {
        let (voices, desk, listener) = (&self.voices, &self.desk, self.listener.as_ref());
        let Some(losers) = Crowd { voices, desk, listener }.make_room(voice, at_s) else {
            return false;
        };
        for play in losers {
            let cue = &self.voices[&play].cue;
            context.record(play, &cue.name, OVER_LIMIT);
            if cue.looped {
                self.change(play, context.now_s, |loser| loser.is_held = true);
            } else {
                self.stop(play, at_s, GIVE_WAY_S);
            }
        }
        true
    }

    /// Lets in the held loops for which there is now room, newest first.
    pub(super) fn review(&mut self, context: &mut Context) {
        let held = self
            .voices
            .iter()
            .filter(|(_, voice)| voice.is_held && !voice.is_sealed && voice.role != Role::Note);
        let mut held: Vec<_> = held.map(|(&play, voice)| (voice.id, play)).collect();
        held.sort_unstable();
        let now_s = context.now_s;
        for (_, play) in held.into_iter().rev() {
            let Some(voice) = self.voices.remove(&play) else { continue };
            let is_held = !self.make_room(context, &voice, now_s);
            if !is_held {
                self.trace_played(context, (play, &voice), now_s, voice.offset_s(now_s));
            }
            self.voices.insert(play, voice);
            self.change(play, now_s, |voice| voice.is_held = is_held);
        }
    }
}
