//! Cues whose samples the game supplies, such as voice chat.

use cuecast_engine::Feed;
use cuecast_shared::PlayId;
use cuecast_shared::call::{Action, Call};
use cuecast_shared::command::VoiceId;

use super::{Cuecast, Seat};
use crate::{Playable, Reason};

/// A feed that is playing.
pub(super) struct Fed {
    play: PlayId,
    voice: VoiceId,
    call: Call,
}

impl Cuecast {
    /// Plays a feed cue on this machine alone, and returns the [`Feed`] that takes its samples:
    /// 1 to 8 channels at 1,000 to 768,000 Hz, up to a second ahead.
    ///
    /// It is placed, mixed and limited as any other cue is. Samples that arrive while it is out of
    /// earshot or stopped are thrown away as their time comes. It ends once the feed has been
    /// dropped and has played out. It needs the built-in mixer.
    ///
    /// ```
    /// # use cuecast::*;
    /// # let mut bank = Bank::new();
    /// let speech = bank.add("speech", CueSpec::spatial(Sound::feed()).group(Group::Chat))?;
    /// # let mut audio = Cuecast::solo(&bank);
    /// # let (friend, decoded) = (EmitterId(1), [0.0; 320]);
    /// # audio.spawn(friend, Emitter::at([1, 0, 0]));
    /// let mut feed = audio.play_feed(speech.on(friend), 16_000, 1)?;
    /// feed.push(&decoded);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn play_feed(
        &mut self,
        call: impl Playable,
        rate_hz: u32,
        channels: usize,
    ) -> Result<Feed, Reason> {
        let opened = self.open_feed(call.into_call().inner, rate_hz, channels);
        self.flush();
        opened.inspect_err(|&reason| self.context.trace.count(reason, 1))
    }

    fn open_feed(&mut self, call: Call, rate_hz: u32, channels: usize) -> Result<Feed, Reason> {
        let call = self.with_instigator(call, None);
        let Seat { client, playback, outlet, feeds } =
            self.seat.as_mut().ok_or(Reason::WrongRole)?;
        let engine = outlet.engine.as_mut().ok_or(Reason::WrongRole)?;
        let cue = self.context.bank.cue(call.cue).cloned().ok_or(Reason::UnknownCue)?;
        if !cue.feed {
            return Err(Reason::WrongKind);
        }
        let feed = engine.add_feed(rate_hz, channels, rate_hz as usize).ok_or(Reason::BadNumber)?;
        let play = self.context.trace.next_play();
        client.call(&mut self.context, play, Action::Play, &call, false)?;
        feeds.push(Fed { play, voice: playback.open_feed(play, &cue, feed.id()), call });
        Ok(feed)
    }

    /// Ends the plays whose feeds have played out.
    pub(super) fn close_feeds(&mut self) {
        let Some(Seat { client, playback, outlet, feeds }) = &mut self.seat else { return };
        let Some(engine) = &outlet.engine else { return };
        let ended: Vec<Fed> = feeds.extract_if(.., |fed| !engine.is_active(fed.voice)).collect();
        for Fed { play, call, .. } in ended {
            playback.close_feed(play);
            // A stop ends every play of the cue there, so it waits for the last.
            if feeds.iter().all(|fed| (fed.call.cue, fed.call.target) != (call.cue, call.target)) {
                let (stop, call) =
                    (self.context.trace.next_play(), Call { key: None, fade_s: 0.0, ..call });
                // The game may have stopped it already, or despawned its emitter.
                client.call(&mut self.context, stop, Action::Stop, &call, false).ok();
            }
        }
    }
}
