//! Each play's story, in plain words.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use cuecast_assets::suggest;
use cuecast_shared::PlayerId;
use cuecast_shared::bank::{Kind, Trigger};
use cuecast_shared::trace::{Reason, Verb};

use crate::Match;
use crate::plays::{Fate, Play, Voice};
use crate::verdict::{Verdict, describe};

/// Which plays to tell of.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// Only what this player heard or missed, by name or id.
    pub player: Option<String>,
    /// Only this cue.
    pub cue: Option<String>,
    /// Only from this time.
    pub from_s: Option<f64>,
    /// Only up to this time.
    pub to_s: Option<f64>,
    /// Only the plays that the player missed, or with no player, that nobody heard.
    pub missed: bool,
    /// The most stories. The totals count every play.
    pub limit: Option<usize>,
}

impl Match {
    /// The stories, then each player's totals. It is an error to ask about a name that is not there.
    pub fn explain(&self, question: &Question) -> Result<String, String> {
        let player = question.player.as_deref().map(|name| self.find_player(name)).transpose()?;
        let cues: BTreeSet<&str> = self.plays.iter().map(|play| &play.cue[..]).collect();
        if let Some(cue) = question.cue.as_deref().filter(|cue| !cues.contains(cue)) {
            return Err(unknown("play of a cue", cue, cues));
        }
        let plays = self.told().filter(|play| self.is_asked(play, question, player));
        let (mut lines, mut count) = (Vec::new(), 0);
        let mut totals = BTreeMap::<PlayerId, BTreeMap<Verdict, usize>>::new();
        for play in plays {
            count += 1;
            if question.limit.is_none_or(|limit| count <= limit) {
                self.tell(play, player, &mut lines);
            }
            for (id, fate) in fates(play, player) {
                *totals.entry(id).or_default().entry(self.verdict(play, id, fate)).or_default() +=
                    1;
            }
        }
        match question.limit.filter(|&limit| count > limit) {
            Some(limit) => {
                lines.push(format!("{count} plays, of which the first {limit} are above."))
            }
            None if count == 0 => lines.push("No play matches.".to_owned()),
            None => lines.push(format!("{count} play{}.", if count == 1 { "" } else { "s" })),
        }
        for (id, verdicts) in totals {
            let counts = verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}"));
            let counts = counts.collect::<Vec<_>>().join("; ");
            lines.push(format!("  {}: {counts}", self.names.player(id)));
        }
        Ok(lines.iter().map(|line| printable(line) + "\n").collect())
    }

    /// The plays that are worth a story.
    pub(crate) fn told(&self) -> impl Iterator<Item = &Play> {
        self.plays.iter().filter(|play| match (play.verb, play.refusal) {
            // A server has no part in a cue that each client plays for itself.
            (_, Some(Reason::WrongTrigger)) if self.is_each(play) => false,
            (Verb::Play, _) => true,
            (_, refusal) => refusal.is_some_and(|reason| reason != Reason::NothingPlaying),
        })
    }

    fn is_each(&self, play: &Play) -> bool {
        self.names.cues.get(&play.cue).is_some_and(|cue| cue.trigger == Trigger::Each)
    }

    fn is_asked(&self, play: &Play, question: &Question, player: Option<PlayerId>) -> bool {
        let is_heard = |(_, fate): (_, &Fate)| fate.first_voice().is_some();
        question.cue.as_ref().is_none_or(|cue| *cue == play.cue)
            && question.from_s.is_none_or(|from_s| from_s <= play.at_s)
            && question.to_s.is_none_or(|to_s| play.at_s <= to_s)
            && !(question.missed && fates(play, player).any(is_heard))
            // One client's own copy says nothing of what the others heard.
            && !(question.missed && player.is_none() && self.is_each(play))
            && player.is_none_or(|player| play.fates.contains_key(&player) || !self.is_each(play))
    }

    fn find_player(&self, name: &str) -> Result<PlayerId, String> {
        let players = || self.names.players.iter();
        let found = players().find(|(_, its)| *its == name);
        let found = found.or_else(|| players().find(|(id, _)| id.to_string() == name));
        let unknown = || unknown("player", name, players().map(|(_, name)| &name[..]));
        found.map(|(&id, _)| id).ok_or_else(unknown)
    }

    fn tell(&self, play: &Play, player: Option<PlayerId>, lines: &mut Vec<String>) {
        lines.push(format!("{:.3} s  {}", play.at_s, self.title(play)));
        lines.push(format!("  {}", self.cause(play)));
        if play.verb == Verb::Play {
            lines.extend(
                fates(play, player).map(|(id, it)| format!("  {}", self.fate(play, id, it))),
            );
            let absent = player.filter(|player| !play.fates.contains_key(player));
            lines.extend(absent.map(|id| format!("  {}", self.absence(play, id))));
        }
        lines.push(String::new());
    }

    /// What it is, and where.
    pub(crate) fn title(&self, play: &Play) -> String {
        let mut title = match play.verb {
            Verb::Play => play.cue.clone(),
            Verb::Stop => format!("a stop of {}", play.cue),
            _ => format!("a change to {}", play.cue),
        };
        if let Some(emitter) = play.emitter {
            write!(title, " on {}", self.names.emitter(emitter, play.at_s)).ok();
        }
        if let Some([x, y, z]) = play.position {
            write!(title, " at ({:.1}, {:.1}, {:.1})", x + 0.0, y + 0.0, z + 0.0).ok();
        }
        if let Some(owner) = play.owner {
            write!(title, ", owned by {}", self.names.player(owner)).ok();
        }
        title
    }

    /// Who triggered it, and what the server made of that.
    pub(crate) fn cause(&self, play: &Play) -> String {
        let callers = play.callers.iter().map(|&(index, times)| {
            let machine = &self.machines[index];
            let name = match machine.player.map(|player| self.names.player(player)) {
                Some(name) if machine.serves => format!("the host, {name}"),
                name => name.unwrap_or("the server").to_owned(),
            };
            if times > 1 { format!("{name} ({times} times, as one sound)") } else { name }
        });
        let mut story = match callers.collect::<Vec<_>>().join(" and by ") {
            callers if callers.is_empty() => "Its call is in none of these traces.".to_owned(),
            callers => format!("Called by {callers}."),
        };
        if let Some(requester) = play.requester {
            write!(story, " {} asked the server to relay it.", self.names.player(requester)).ok();
        }
        if let Some(reason) = play.refusal {
            write!(story, " The server refused it: {reason}.").ok();
        }
        story
    }

    fn fate(&self, play: &Play, player: PlayerId, fate: &Fate) -> String {
        let name = self.names.player(player);
        let mut story = match (self.verdict(play, player, fate), fate.first_voice()) {
            (_, Some(voice)) => format!("{name} {}", hearing(play, fate, voice)),
            (Verdict::Sent, _) => format!("{name} was sent it, and their trace would say more"),
            (Verdict::Withheld(reason), _) => format!("{name} was not sent it: {reason}"),
            (Verdict::NeverArrived, _) => format!("{name} was sent it, but it never arrived"),
            (Verdict::Untold, _) => {
                format!("{name}'s trace ends too soon to say whether they heard it")
            }
            (Verdict::Dropped(reason), _) => format!("{name} did not play it: {reason}"),
            (verdict, _) => format!("{name} did not hear it: {verdict}"),
        };
        if fate.first_voice().is_none() {
            let range_m = self.names.cues.get(&play.cue).and_then(|cue| cue.range_m);
            if let (Some((Reason::OutOfRange, Some(distance_m))), Some(range_m)) =
                (fate.withheld, range_m)
            {
                write!(story, " ({distance_m:.1} m away, and it carries {range_m} m)").ok();
            }
            if let Some((_, route)) = fate.routes.first().filter(|(_, it)| !it.past.is_empty()) {
                write!(story, " ({})", describe(route)).ok();
            }
        }
        story.push('.');
        let silenced_at_s = fate.voices.last().and_then(|voice| voice.silenced_at_s);
        match (fate.interruption(), silenced_at_s.filter(|_| fate.first_voice().is_some())) {
            (Some((at_s, reason)), _) => {
                write!(story, " At {at_s:.3} s it was cut: {reason}.").ok()
            }
            (_, Some(at_s)) => {
                write!(story, " It was stopped, or left earshot, at {at_s:.3} s.").ok()
            }
            _ => None,
        };
        story
    }

    /// Why a play has no record of a player.
    fn absence(&self, play: &Play, player: PlayerId) -> String {
        let is_served = play.requester.is_some()
            || play.callers.iter().any(|&(index, _)| self.machines[index].serves);
        let reason = match self.names.cues.get(&play.cue).map(|cue| cue.kind) {
            Some(Kind::Local) => "a local cue is for its owner alone",
            _ if play.refusal.is_some() => "the server sent it to nobody",
            _ if self.machines.iter().all(|it| !it.serves) => "the server's trace would say why",
            _ if is_served => "they were not connected",
            _ => "only a client called it, and its call does not reach others",
        };
        format!("{} did not hear it: {reason}.", self.names.player(player))
    }
}

fn fates(play: &Play, only: Option<PlayerId>) -> impl Iterator<Item = (PlayerId, &Fate)> {
    let all = play.fates.iter().map(|(&player, fate)| (player, fate));
    all.filter(move |&(player, _)| play.verb == Verb::Play && only.is_none_or(|it| it == player))
}

/// How late, how loud, and by what way.
fn hearing(play: &Play, fate: &Fate, voice: &Voice) -> String {
    let mut story = match ((voice.at_s - play.at_s) * 1000.0).round() {
        _ if voice.offset_s > 0.0 => {
            format!("joined it at {:.3} s, {:.2} s in", voice.at_s, voice.offset_s)
        }
        ..1.0 if fate.is_called && fate.is_received => "heard it at once, as a prediction".into(),
        ..1.0 => "heard it at once".to_owned(),
        late_ms => format!("heard it {late_ms} ms after the call"),
    };
    match voice.distance_m {
        Some(distance_m) => write!(story, ", from {distance_m:.1} m").ok(),
        None => {
            write!(story, ", {}", if voice.is_first_person { "first-person" } else { "flat" }).ok()
        }
    };
    write!(story, ", at {:.1} dB", voice.level_db()).ok();
    // A sound that was sealed out at first has that route before the one that it came by.
    let route = fate.routes.iter().take_while(|(at_s, _)| *at_s <= voice.at_s).last();
    if let Some((_, route)) = route.filter(|(_, route)| !route.past.is_empty()) {
        let [bass, middle, treble] = route.bands_db.map(|db| db.round() + 0.0);
        write!(story, ", {} (bass {bass}, middle {middle}, treble {treble} dB)", describe(route))
            .ok();
    }
    story
}

fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let help = suggest(name, known).map_or(String::new(), |help| format!(": {help}"));
    printable(&format!("the traces have no {what} `{name}`{help}"))
}

/// Names come from players, and must not steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    let steers = |it: char| {
        it.is_control() || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().map(|it| if steers(it) { char::REPLACEMENT_CHARACTER } else { it }).collect()
}
