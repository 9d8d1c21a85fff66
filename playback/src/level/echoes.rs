//! Early reflections and distinct echoes. Each tap is a late copy of its sound with a path of its
//! own, so it comes from its wall in any mixer, and on headphones too.

use cuecast_acoustics::rays::reflections;
use cuecast_acoustics::rooms::Aperture;
use cuecast_shared::Decibels;
use cuecast_shared::command::Path;
use cuecast_shared::level::Reflector;
use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::{Acoustics, Ear};
use crate::voice::Voice;
use cuecast_shared::SPEED_OF_SOUND_M_S;

/// The most echoes that sound at once. Past this, a sound has fewer or none.
const MAX_ECHOES: usize = 96;
/// The rays for one sound's reflections.
const RAYS: usize = 128;
/// The most reflectors that answer one sound.
const MAX_REFLECTORS: usize = 4;
/// A reflection that is less late than this, such as the floor's under a footstep, would only
/// colour its sound.
const LEAST_EXTRA_M: f32 = 0.5;
/// An echo is not heard this long after its sound (10 s), nor this far below it (-50 dB).
const MOST_EXTRA_M: f64 = 3430.0;
const FAINTEST: f32 = 0.003;
/// Air takes all but a third of an echo's treble over this way.
const TREBLE_FADE_M: f64 = 300.0;

/// A late copy of a sound.
pub(crate) struct Echo {
    pub delay_s: f64,
    pub path: Path,
}

impl Echo {
    /// Nothing higher is reflected. Nothing under 300 Hz is either, where echoes would boom.
    pub const CUTOFF_HZ: f32 = 10_000.0;
}

impl Acoustics {
    /// The echoes of a voice that is starting.
    pub fn echoes(&mut self, voice: &Voice) -> SmallVec<[Echo; 8]> {
        let mut echoes = SmallVec::new();
        if !voice.cue.reflections || !self.scenery.has_been_used || voice.is_foreign {
            return echoes;
        }
        // A first-person sound is where its listener is.
        let (ear, source) = match voice.passage.as_deref() {
            Some(passage) if passage.other_room().is_some() => return echoes,
            Some(passage) => (passage.ear, passage.source()),
            None => match self.ears.first() {
                Some(ear) => (*ear, ear.position),
                None => return echoes,
            },
        };
        let direct_m = source.distance(ear.position);
        let mut add = |extra_m: f64, direction: Vec3, [middle, treble]: [f32; 2]| {
            let (direction, band_gains) = ((ear.turn * direction).into(), [0.0, middle, treble]);
            let path = Path { direction, length_m: direct_m as f32, band_gains };
            echoes.push(Echo { delay_s: extra_m / f64::from(SPEED_OF_SOUND_M_S), path });
        };
        let near_m = direct_m.max(voice.cue.attenuation.min_distance_m.into()).max(1.0);
        for (gain, length_m, point) in self.answers(source, &ear, near_m) {
            let treble = gain * (-length_m / TREBLE_FADE_M).exp() as f32;
            add(
                length_m - direct_m,
                (point - ear.position).normalize_or_zero().as_vec3(),
                [gain, treble],
            );
        }
        if let Some(obstacles) = self.scenery.obstacles() {
            let rays = RAYS.min(self.rays_for_starts.saturating_sub(self.rays_for_walls()));
            self.rays_for_starts -= rays;
            for tap in reflections(obstacles, source, ear.position, rays) {
                let [_, middle, treble] = tap.band_gains;
                if tap.extra_m >= LEAST_EXTRA_M && tap.gain() >= FAINTEST {
                    add(
                        tap.extra_m.into(),
                        tap.direction.into(),
                        [tap.gain(), tap.gain() * treble / middle],
                    );
                }
            }
        }
        self.echo_ends_s.retain(|&end_s| end_s > self.now_s);
        echoes.truncate(MAX_ECHOES.saturating_sub(self.echo_ends_s.len()));
        let end_s = voice.at_s + voice.pick.duration_s / f64::from(voice.own.speed);
        self.echo_ends_s.extend(echoes.iter().map(|echo| end_s + echo.delay_s));
        echoes
    }

    /// The loudest reflectors in a listener's room: the gain, length and turning point of each.
    fn answers(&self, source: DVec3, ear: &Ear, near_m: f64) -> Vec<(f32, f64, DVec3)> {
        let Some(level) = self.scenery.current() else { return Vec::new() };
        let answer = |reflector: &Reflector| {
            let centre = DVec3::from(reflector.position);
            let point =
                match reflector.normal.map(|it| Aperture::new(centre, it.into(), reflector.size)) {
                    Some(face) if face.height_m(source).min(face.height_m(ear.position)) <= 0.0 => {
                        return None;
                    }
                    Some(face) => face.between(source, ear.position),
                    None => centre,
                };
            let length_m = source.distance(point) + point.distance(ear.position);
            // The root, since a cliff's echo by the true law would be lost in any game's mix.
            let gain = 0.5
                * Decibels(reflector.volume_db).gain()
                * (near_m / length_m).min(1.0).sqrt() as f32;
            let is_heard =
                gain >= FAINTEST && length_m - source.distance(ear.position) < MOST_EXTRA_M;
            // One on the wall of a building answers those outside it.
            let before_it = point + (ear.position - point).clamp_length_max(1.0);
            (is_heard && level.site.layout.locate(before_it) == ear.room).then_some((
                gain.min(1.0),
                length_m,
                point,
            ))
        };
        let mut answers: Vec<_> = level.level.reflectors.values().filter_map(answer).collect();
        answers.sort_by(|a, b| b.0.total_cmp(&a.0));
        answers.truncate(MAX_REFLECTORS);
        answers
    }
}
