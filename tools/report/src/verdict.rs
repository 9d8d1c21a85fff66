//! Whether one player heard one sound, and the reason in plain words.

use std::fmt;

use cuecast_shared::PlayerId;
use cuecast_shared::level::{Landmark, Route};
use cuecast_shared::trace::Reason;

use crate::Match;
use crate::plays::{Fate, Play, Voice};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    Heard,
    /// The server sent it, and their own trace is not here to say more.
    Sent,
    Withheld(Reason),
    Dropped(Reason),
    Refused(Reason),
    NeverArrived,
    /// It came, and was paused or stopped before it could sound.
    NeverBegan,
    /// Their trace stops too soon to say.
    Untold,
}

/// A trace must go on this long after the latest news of a sound, for its silence to mean anything.
const SETTLES_S: f64 = 1.0;

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Heard => write!(formatter, "heard"),
            Self::Sent => write!(formatter, "sent"),
            Self::Withheld(reason) => write!(formatter, "not sent: {reason}"),
            Self::Dropped(reason) => write!(formatter, "not played: {reason}"),
            Self::Refused(reason) => write!(formatter, "refused by the server: {reason}"),
            Self::NeverArrived => write!(formatter, "sent, but it never arrived"),
            Self::NeverBegan => write!(formatter, "stopped or paused before it began"),
            Self::Untold => write!(formatter, "unknown, as their trace ends first"),
        }
    }
}

impl Match {
    pub(crate) fn verdict(&self, play: &Play, player: PlayerId, fate: &Fate) -> Verdict {
        let until_s = self.traced_until_s.get(&player);
        let is_traced = until_s.is_some();
        let is_cut_short = until_s.is_some_and(|&it| it < fate.latest_s + SETTLES_S);
        let verdict = match (fate.dropped.first(), fate.withheld, play.refusal) {
            _ if fate.first_voice().is_some() => Verdict::Heard,
            (Some(&(_, reason)), ..) => Verdict::Dropped(reason),
            _ if fate.is_received => Verdict::NeverBegan,
            (_, Some((Reason::OverBudget, _)), _) => Verdict::Withheld(Reason::OverBudget),
            _ if fate.is_sent && is_traced => Verdict::NeverArrived,
            _ if fate.is_sent => Verdict::Sent,
            (_, Some((reason, _)), _) => Verdict::Withheld(reason),
            (.., Some(reason)) => Verdict::Refused(reason),
            _ if is_traced => Verdict::NeverBegan,
            _ => Verdict::Sent,
        };
        match verdict {
            // These rest on what their trace lacks.
            Verdict::NeverArrived | Verdict::NeverBegan if is_cut_short => Verdict::Untold,
            _ => verdict,
        }
    }
}

impl Fate {
    /// The first voice that sounded. The mixer may have found one too late to start.
    pub fn first_voice(&self) -> Option<&Voice> {
        let is_stale = self.dropped.iter().any(|&(_, reason)| reason == Reason::Stale);
        let sounded = |voice: &&Voice| voice.until_s() > voice.at_s;
        self.voices.iter().skip(usize::from(is_stale)).find(sounded)
    }

    /// Why it was cut short once it had begun.
    pub fn interruption(&self) -> Option<(f64, Reason)> {
        let voice = self.first_voice()?;
        let &(at_s, reason) =
            self.dropped[voice.earlier_drops..].iter().find(|it| it.1 != Reason::Sealed)?;
        // A client decides a little ahead of what its player hears.
        let silenced_at_s = voice.silenced_at_s.filter(|_| reason == Reason::OutOfRange);
        Some((silenced_at_s.unwrap_or(at_s).max(at_s), reason))
    }
}

/// What a sound passes or is stopped by, such as "through the portal `door`".
pub fn describe(route: &Route) -> String {
    let is_sealed = route.bands_db.iter().all(|&db| db <= -120.0);
    let is_bent = route.points.len() > 2;
    let each = route.past.iter().map(|landmark| match landmark {
        Landmark::Wall(room) if is_sealed => format!("behind the walls of `{room}`"),
        Landmark::Wall(room) => format!("through the walls of `{room}`"),
        Landmark::Portal { name, open: 0.0 } => format!("with `{name}` shut"),
        Landmark::Portal { name, open: 1.0 } => format!("through `{name}`"),
        Landmark::Portal { name, open } => format!("through `{name}` ({:.0}% open)", 100.0 * open),
        Landmark::Part(name) => {
            let part = if name.is_empty() { "an obstacle".into() } else { format!("`{name}`") };
            format!("{} {part}", if is_bent { "round" } else { "through" })
        }
        _ => "past something".to_owned(),
    });
    each.collect::<Vec<_>>().join(", ")
}
