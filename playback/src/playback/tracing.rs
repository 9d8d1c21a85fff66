//! What playback tells the trace.

use cuecast_shared::command::{Fate, VoiceId};
use cuecast_shared::trace::{Decision, Reason, Side};
use cuecast_shared::{Context, PlayId};

use super::Playback;
use crate::voice::{Role, Voice};

impl Playback {
    /// Traces what the mixer has done with a voice.
    pub fn handle_fate(&self, context: &mut Context, id: VoiceId, fate: Fate) {
        let recent = self.recent.binary_search_by_key(&id, |&(id, ..)| id).ok();
        let older =
            || self.voices.iter().find(|(_, voice)| voice.id == id && voice.role != Role::Note);
        let recent = recent.map(|index| &self.recent[index]);
        let known = (recent.and_then(|(_, play, cue)| Some((play, cue.upgrade()?))))
            .or_else(|| older().map(|(play, voice)| (play, voice.cue.clone())));
        let Some((&play, cue)) = known else { return };
        let reason = match fate {
            Fate::Virtual => Reason::Virtual,
            Fate::Stolen => Reason::Stolen,
            Fate::Late => Reason::Stale,
            Fate::Restored => {
                if let Some(voice) = self.voices.get(&play).filter(|it| it.id == id && !it.is_held)
                {
                    let now_s = context.now_s;
                    self.trace_played(context, (play, voice), now_s, voice.offset_s(now_s));
                }
                return;
            }
        };
        context.record(play, &cue.name, Decision::Dropped { by: Side::Client, reason });
    }

    pub(super) fn trace_played(
        &self,
        context: &mut Context,
        (play, voice): (PlayId, &Voice),
        at_s: f64,
        offset_s: f64,
    ) {
        if context.trace.enabled {
            let played = voice.played(at_s, offset_s, &self.desk, self.listener.as_ref());
            context.record(play, &voice.cue.name, played);
            self.trace_route(context, play, voice);
        } else {
            // Nobody wants to know how loud it is.
            context.trace.counters.played += 1;
        }
    }

    /// Traces a voice's way through the level, if that is news.
    pub(super) fn trace_route(&self, context: &mut Context, play: PlayId, voice: &Voice) {
        let Some(passage) = voice.passage.as_ref().filter(|_| context.trace.enabled) else {
            return;
        };
        let route = self.acoustics.route(voice).unwrap_or_default();
        if passage.is_news(&route) {
            let routed = Decision::Routed { player: None, route: Box::new(route) };
            context.record(play, &voice.cue.name, routed);
        }
    }
}
