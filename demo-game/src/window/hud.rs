//! The score, the gauges, the captions and the list of keys.

use cuecast::{DeviceState, PlayerId, Subtitle};
use macroquad::prelude::*;

use super::camera::Camera;
use super::overlay::Show;
use super::paint::{self, DIM, FIRE, GOOD, SHIELD, TEXT, bar, block, centred, panel, screen, text};
use crate::game::{Action, Announcement, Callout, Event, Phase, Player, TICK_HZ, Team, World};
use crate::net::Conditions;

const FEED_S: f64 = 5.0;
const BANNER_S: f64 = 1.6;

type Phrase = (String, Color);

#[derive(Default)]
pub struct Hud {
    /// Kills and radio calls, each with its time.
    feed: Vec<(f64, Vec<Phrase>)>,
    /// What the announcer last said, and when.
    banner: Option<(f64, Phrase)>,
}

fn news_of(team: Team, news: &str) -> Phrase {
    (format!("{team:?} {news}").to_uppercase(), paint::team(team))
}

impl Hud {
    pub fn add(&mut self, event: &Event, world: &World) {
        let name = |id: PlayerId| {
            let player = world.player(id);
            player.map_or((String::new(), DIM), |it| (it.name().into(), paint::team(it.team())))
        };
        let line = match *event {
            Event::Killed { victim, by, .. } if victim == by => {
                vec![name(victim), (" blew up".into(), DIM)]
            }
            Event::Killed { victim, by, .. } => vec![name(by), (" got ".into(), DIM), name(victim)],
            Event::Acted { player, action: Action::Radio(callout), .. } => {
                let words = if callout == Callout::Enemy { "Enemy here!" } else { "Need help!" };
                vec![name(player), (format!(" (radio): {words}"), GOOD)]
            }
            Event::Announced(Announcement::Fight) => return self.announce(("FIGHT".into(), FIRE)),
            Event::Announced(Announcement::Leads(team)) => {
                return self.announce(news_of(team, "leads"));
            }
            _ => return,
        };
        self.feed.push((get_time(), line));
    }

    fn announce(&mut self, phrase: Phrase) {
        self.banner = Some((get_time(), phrase));
    }

    /// The names and gauges that follow players about.
    pub fn draw_tags(&self, world: &World, me: &Player, camera: &Camera) {
        for player in world.players.iter().filter(|it| it.is_alive()) {
            let head = camera.to_screen(player.position - Vec2::Y * 1.15);
            let (colour, size) = (paint::team(player.team()), vec2(32.0, 3.0));
            let name = if player.id == me.id { "You" } else { player.name() };
            centred(name, head - Vec2::Y * 15.0, 16, colour);
            bar(head - vec2(16.0, 7.0), size, player.shield / Player::FULL, SHIELD);
            bar(head - vec2(16.0, 3.0), size, player.health / Player::FULL, colour);
        }
        if me.is_alive() && world.jeep.admits(me) {
            centred("E  drive", camera.to_screen(world.jeep.position + Vec2::Y * 2.2), 16, FIRE);
        }
    }

    pub fn draw(&mut self, world: &World, me: &Player) {
        self.feed.retain(|(at_s, _)| get_time() < at_s + FEED_S);
        for (row, (_, line)) in self.feed.iter().rev().take(6).enumerate() {
            let start = vec2(16.0, 22.0 + 18.0 * row as f32);
            line.iter().fold(start, |at, (words, colour)| text(words, at, 16, *colour));
        }
        draw_score(world);
        draw_gauges(me);

        let stage = screen() * vec2(0.5, 0.25);
        let seconds = world.round.ticks_left.div_ceil(TICK_HZ);
        let said = self.banner.clone().filter(|(at_s, _)| get_time() < at_s + BANNER_S);
        let headline = match world.round.phase {
            Phase::Ready => Some((format!("READY {seconds}"), TEXT)),
            Phase::Over => {
                draw_table(world, stage + Vec2::Y * 44.0);
                Some(world.round.leader().map_or(("DRAW".into(), TEXT), |it| news_of(it, "wins")))
            }
            Phase::Fight if !me.is_alive() => Some(("RESPAWNING".into(), DIM)),
            Phase::Fight => said.map(|(_, phrase)| phrase),
        };
        headline.into_iter().for_each(|(words, colour)| centred(&words, stage, 64, colour));
    }

    pub fn draw_crosshair(&self, has_just_hit: bool) {
        let centre = Vec2::from(mouse_position());
        let (colour, turn) = if has_just_hit { (FIRE, vec2(1.0, 1.0)) } else { (TEXT, Vec2::X) };
        for arm in [turn, -turn, turn.perp(), -turn.perp()] {
            paint::line(centre + arm * 4.0, centre + arm * 11.0, 2.0, colour);
        }
    }
}

fn draw_score(world: &World) {
    let (middle, round) = (vec2(screen().x / 2.0, 31.0), world.round);
    panel(middle - vec2(110.0, 21.0), vec2(220.0, 42.0));
    for (team, offset) in [(Team::Red, -76.0), (Team::Blue, 76.0)] {
        let score = round.scores[team as usize].to_string();
        centred(&score, middle + Vec2::X * offset, 32, paint::team(team));
    }
    let seconds = if round.phase == Phase::Fight { round.ticks_left.div_ceil(TICK_HZ) } else { 0 };
    centred(&format!("{}:{:02}", seconds / 60, seconds % 60), middle, 32, TEXT);
}

fn draw_table(world: &World, top: Vec2) {
    let mut players: Vec<&Player> = world.players.iter().collect();
    players.sort_by_key(|player| std::cmp::Reverse(player.kills));
    panel(top - Vec2::X * 130.0, vec2(260.0, 16.0 + 28.0 * players.len() as f32));
    for (row, player) in players.into_iter().enumerate() {
        let line = format!("{:<12}{:>3}", player.name(), player.kills);
        centred(&line, top + Vec2::Y * (22.0 + 28.0 * row as f32), 32, paint::team(player.team()));
    }
}

fn draw_gauges(me: &Player) {
    let corner = vec2(12.0, screen().y - 148.0);
    panel(corner, vec2(236.0, 92.0));
    let rounds = format!("{:?} {}", me.weapon, me.rounds[me.weapon as usize]).to_uppercase();
    // A short wait is only the weapon cycling.
    text(&rounds, corner + vec2(12.0, 20.0), 32, if me.busy_ticks > 10 { DIM } else { TEXT });
    let gauges = [
        ("shield", me.shield / Player::FULL, SHIELD),
        ("health", me.health / Player::FULL, paint::team(me.team())),
        ("grenade", 1.0 - me.grenade_ticks as f32 / Player::GRENADE_TICKS as f32, FIRE),
    ];
    for (row, (name, share, colour)) in gauges.into_iter().enumerate() {
        let start = corner + vec2(12.0, 46.0 + 16.0 * row as f32);
        text(name, start, 16, DIM);
        bar(start + vec2(60.0, -4.0), vec2(152.0, 9.0), share, colour);
    }
}

/// What is being said, and which way each sound that has a caption is.
pub fn draw_subtitles(subtitles: &[Subtitle], me: PlayerId) {
    let others = subtitles.iter().filter(|it| it.player != Some(me) || !it.is_caption);
    for (row, subtitle) in others.rev().take(4).enumerate() {
        let middle = vec2(screen().x / 2.0, screen().y - 66.0 - 24.0 * row as f32);
        let half = vec2(paint::width(&subtitle.text, 16) / 2.0 + 30.0, 11.0);
        block(middle - half, 2.0 * half, paint::NIGHT.with_alpha(0.8));
        centred(&subtitle.text, middle, 16, if subtitle.is_caption { DIM } else { TEXT });
        if let Some(bearing_deg) = subtitle.bearing_deg {
            let way = 7.0 * Vec2::from_angle(bearing_deg.to_radians()).rotate(Vec2::NEG_Y);
            let centre = middle - Vec2::X * (half.x - 14.0);
            draw_triangle(
                centre + way,
                centre - way + way.perp() * 0.6,
                centre - way - way.perp() * 0.6,
                FIRE,
            );
        }
    }
}

/// The strip along the bottom: the keys, and what those that step through settings are at.
pub fn draw_keys(conditions: Conditions, show: Show, ears: &Player, device: &DeviceState) {
    let Conditions { lag_ms, loss_percent } = conditions;
    let playing = [
        ("WASD", "move"),
        ("Click", "fire"),
        ("Right click", "grenade"),
        ("1 2", "weapon"),
        ("R", "reload"),
        ("E", "jeep"),
        ("Z X", "team radio"),
    ];
    let listening = [
        ("Tab", &*format!("overlay: {}", show.name())),
        ("L", &format!("lag: {lag_ms} ms")),
        ("K", &format!("loss: {loss_percent}%")),
        ("F", &format!("ears: {}", ears.name())),
        ("Esc", "options"),
    ];
    let top = screen().y - 44.0;
    block(vec2(0.0, top), vec2(screen().x, 44.0), paint::NIGHT.with_alpha(0.86));
    for (y, keys, colour) in [(13.0, &playing[..], DIM), (31.0, &listening[..], GOOD)] {
        keys.iter().fold(vec2(14.0, top + y), |at, (key, meaning)| {
            text(meaning, text(key, at, 16, TEXT) + Vec2::X * 7.0, 16, colour) + Vec2::X * 24.0
        });
    }
    if let DeviceState::Unavailable(reason) = device {
        let warning = format!("No sound: {reason}");
        text(&warning, vec2(260.0, top - 16.0), 16, FIRE);
    }
}
