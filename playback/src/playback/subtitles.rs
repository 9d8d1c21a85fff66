//! The words on the screen. They are read off the voices, so they follow whatever those do, and are
//! shown only for what can be heard.

use std::sync::Arc;

use cuecast_shared::bank::Cue;
use cuecast_shared::cueing::Owner;
use cuecast_shared::{EmitterId, PlayId, PlayerId};
use glam::{DVec3, Quat};

use super::Playback;
use crate::performance::Performance;
use crate::voice::{Role, Voice};

/// Below this gain (-60 dB) a sound is not heard. The player's sliders do not count.
const AUDIBLE: f32 = 0.001;
/// A short sound's caption stays long enough to be read.
const CAPTION_S: f64 = 2.0;
/// With more recent captions than this, the oldest goes.
const MAX_CAPTIONS: usize = 64;

/// Something to show on the screen now.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Subtitle {
    /// The name of its cue.
    pub cue: String,
    /// Plain text in the player's language. It may have several lines.
    pub text: String,
    /// Whether it describes a sound. If not, it is what somebody says.
    pub is_caption: bool,
    /// Degrees from where the listener faces to where it seems to be, from -180 to 180 with the right
    /// positive. A flat sound has none.
    pub bearing_deg: Option<f32>,
    /// How far away it is, unless it is flat.
    pub distance_m: Option<f32>,
    /// Its owner, if this client knows them.
    pub player: Option<PlayerId>,
    /// Its emitter, if that has no known owner.
    pub emitter: Option<EmitterId>,
}

/// A short sound that has a caption.
pub(super) struct Caption {
    play: PlayId,
    cue: Arc<Cue>,
    owner: Option<Owner>,
    /// Where it seemed to be.
    position: Option<DVec3>,
    at_s: f64,
}

impl Playback {
    /// Keeps a new play's caption, if it has one, for after its voice has gone.
    pub(super) fn caption(&mut self, play: PlayId, voice: &Voice, offset_s: f64) {
        if !voice.cue.caption.0.is_empty() && offset_s == 0.0 && self.is_heard(voice) {
            self.captions.retain(|it| self.now_s < it.at_s + CAPTION_S && it.play != play);
            self.captions.drain(..(self.captions.len() + 1).saturating_sub(MAX_CAPTIONS));
            let (cue, owner, position) =
                (Arc::clone(&voice.cue), voice.owner, self.seems_at(voice));
            self.captions.push_back(Caption { play, cue, owner, position, at_s: voice.at_s });
        }
    }

    /// What to show, oldest first.
    pub fn subtitles(&self, language: &str) -> Vec<Subtitle> {
        let now_s = self.now_s;
        let is_on =
            |voice: &Voice| voice.at_s <= now_s && voice.sounds_at(now_s) && self.is_heard(voice);
        let mut shown = Vec::new();
        for (play, voice) in self.voices.iter().filter(|(_, it)| is_on(it)) {
            let mut show = |text: &str, is_caption| {
                let about = (&*voice.cue, voice.owner, self.seems_at(voice));
                shown.push((voice.at_s, self.subtitle(text, is_caption, about)));
            };
            let takes = voice.cue.takes_for(voice.pick.first_person);
            let take = takes
                .get(voice.pick.take)
                .filter(|_| voice.role != Role::Conductor && voice.cue.subtitles);
            if let Some((take, lines)) =
                take.and_then(|take| Some((take, take.lines.pick(language)?)))
            {
                let position_s = voice.playhead.position_s(now_s);
                let position_s = if voice.pick.duration_s.is_finite() {
                    position_s
                } else {
                    take.wrap(position_s)
                };
                let current =
                    lines.iter().filter(|line| (line.from_s..line.to_s).contains(&position_s));
                current.for_each(|line| show(&line.text, false));
            }
            let performance = self.performances.get(play).and_then(Option::as_ref);
            if let Some(performance) = performance.filter(|_| voice.cue.subtitles) {
                sentence(performance, language, now_s)
                    .into_iter()
                    .for_each(|text| show(&text, false));
            }
            let caption = voice.cue.caption.pick(language).filter(|_| voice.role != Role::Note);
            caption.into_iter().for_each(|text| show(text, true));
        }
        let has_ended = |it: &&Caption| !self.voices.get(&it.play).is_some_and(is_on);
        for it in self
            .captions
            .iter()
            .filter(|it| (it.at_s..it.at_s + CAPTION_S).contains(&now_s))
            .filter(has_ended)
        {
            let caption = it.cue.caption.pick(language);
            shown.extend(caption.map(|text| {
                (it.at_s, self.subtitle(text, true, (&it.cue, it.owner, it.position)))
            }));
        }
        shown.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.text.cmp(&b.1.text)));
        let mut subtitles: Vec<Subtitle> = Vec::new();
        // A burst of fire is one caption, from where its latest shot was.
        for (_, new) in shown {
            let is_same = |it: &&mut Subtitle| {
                (&it.text, it.player, it.emitter) == (&new.text, new.player, new.emitter)
            };
            match subtitles.iter_mut().find(is_same) {
                Some(old) => *old = new,
                None => subtitles.push(new),
            }
        }
        subtitles
    }

    fn is_heard(&self, voice: &Voice) -> bool {
        !voice.is_held && !voice.is_sealed && voice.loudness(self.listener.as_ref()) >= AUDIBLE
    }

    /// Where a voice seems to be, which may be beyond a door.
    fn seems_at(&self, voice: &Voice) -> Option<DVec3> {
        let (body, ear) = (voice.body?, DVec3::from(self.listener?.position()));
        let way = voice
            .passage
            .as_ref()
            .and_then(|it| Some(it.direction()?.normalize_or_zero() * it.length_m()));
        Some(way.map_or(body.position, |way| ear + way.as_dvec3()))
    }

    fn subtitle(
        &self,
        text: &str,
        is_caption: bool,
        (cue, owner, position): (&Cue, Option<Owner>, Option<DVec3>),
    ) -> Subtitle {
        let seen = self.listener.zip(position).map(|(listener, position)| {
            Quat::from_array(listener.rotation()).inverse()
                * (position - DVec3::from(listener.position())).as_vec3()
        });
        let (player, emitter) = match owner {
            Some(Owner::Player(player)) => (Some(player), None),
            Some(Owner::Emitter(emitter)) => (None, Some(emitter)),
            None => (None, None),
        };
        Subtitle {
            cue: cue.name.clone(),
            text: text.to_owned(),
            is_caption,
            bearing_deg: seen.map(|seen| seen.x.atan2(0.0 - seen.z).to_degrees()),
            distance_m: seen.map(|seen| seen.length()),
            player,
            emitter,
        }
    }
}

/// The texts of a graph's nodes, joined: all of them if it ends, or else those that are sounding.
fn sentence(performance: &Performance, language: &str, now_s: f64) -> Option<String> {
    let position_s = performance.playhead.position_s(now_s);
    let stretch = if performance.entrance.cue.looped {
        position_s..position_s.next_up()
    } else {
        0.0..f64::INFINITY
    };
    let mut said = Vec::new();
    performance.score().notes(stretch, &mut |note| {
        said.extend(
            note.text
                .filter(|text| said.iter().all(|(_, other)| other != text))
                .map(|text| (note.from_s, text)),
        );
    });
    said.sort_by(|a, b| a.0.total_cmp(&b.0));
    let words = said.iter().filter_map(|&(_, (node, _))| {
        performance.graph().nodes[usize::from(node)].text.pick(language)
    });
    Some(words.map(String::as_str).collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}
