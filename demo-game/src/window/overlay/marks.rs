//! Joins the server's trace to this player's, to tell what became of each recent sound.

use std::collections::{BTreeMap, HashSet};

use cuecast::trace::{Decision, PlayId, Record, Ticket, Verb};
use cuecast::{PlayerId, Reason, Side};
use glam::{Vec2, vec2};

use crate::cues::Sounds;
use crate::game::TICK_S;
use crate::net::Session;

const KEPT_S: f32 = 4.0;

/// What a sound came to, for the player at this machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    OnItsWay,
    /// It had been heard already when the server's word came, and was not played again.
    Predicted,
    FirstPerson,
    Flat,
    Placed {
        distance_m: f32,
    },
    Unheard(Reason),
}

impl Fate {
    pub fn is_heard(self) -> bool {
        !matches!(self, Self::OnItsWay | Self::Unheard(_))
    }
}

/// One play of a cue.
#[derive(Debug)]
pub struct Mark {
    pub cue: String,
    pub owner: Option<PlayerId>,
    pub place: Option<Vec2>,
    pub age_s: f32,
    /// A placed loop, which stays until the next play of its cue.
    pub lasts: bool,
    pub fate: Fate,
    /// For each player, that the server sent it or why it did not.
    pub sent: BTreeMap<PlayerId, Result<(), Reason>>,
    on_server: Option<PlayId>,
    ticket: Option<Ticket>,
    on_client: Option<PlayId>,
}

pub struct Marks {
    /// From the oldest to the newest.
    pub all: Vec<Mark>,
    /// Whether the server is in this process. Its reasons never cross the network.
    pub has_server: bool,
    me: PlayerId,
    placed_loops: HashSet<String>,
}

impl Mark {
    /// Footsteps never reach the server, and are too many to list.
    pub fn is_footstep(&self) -> bool {
        self.cue == "footstep"
    }
}

impl Marks {
    pub fn new(sounds: &Sounds, me: PlayerId) -> Self {
        let loops = |name: &&str| {
            sounds.bank.length_s(name) == Some(f64::INFINITY) && sounds.bank.range_m(name).is_some()
        };
        let placed_loops = sounds.bank.names().filter(loops).map(str::to_owned).collect();
        Self { all: Vec::new(), has_server: false, me, placed_loops }
    }

    /// After each tick.
    pub fn watch(&mut self, session: &mut Session) {
        self.all.iter_mut().for_each(|mark| mark.age_s += TICK_S);
        self.all.retain(|mark| mark.lasts || mark.age_s < KEPT_S);
        if let Some(server) = session.server() {
            self.has_server = true;
            let is_mine = server.player == Some(self.me);
            server.records.iter().for_each(|record| _ = self.read_server(record, is_mine));
        }
        session.machine(self.me).records.iter().for_each(|record| _ = self.read_own(record));
    }

    fn add(&mut self, record: &Record, position: Option<[f64; 3]>) -> Option<&mut Mark> {
        self.all.retain(|mark| !mark.lasts || mark.cue != record.cue);
        self.all.push(Mark {
            cue: record.cue.clone(),
            owner: None,
            place: position.map(|[x, _, z]| vec2(x as f32, z as f32)),
            age_s: 0.0,
            lasts: self.placed_loops.contains(&*record.cue),
            fate: Fate::OnItsWay,
            sent: BTreeMap::new(),
            on_server: None,
            ticket: None,
            on_client: None,
        });
        self.all.last_mut()
    }

    fn find(&mut self, is_it: impl Fn(&Mark) -> bool) -> Option<&mut Mark> {
        self.all.iter_mut().rfind(|mark| is_it(mark))
    }

    fn read_server(&mut self, record: &Record, is_mine: bool) -> Option<()> {
        let (me, play) = (self.me, Some(record.play));
        let (player, sent, ticket) = match record.decision {
            Decision::Called { verb: Verb::Play, position, owner, .. } => {
                let mark = self.add(record, position)?;
                // A host's one call is both its server's play and its client's.
                (mark.owner, mark.on_server, mark.on_client) =
                    (owner, play, play.filter(|_| is_mine));
                return None;
            }
            Decision::Sent { ticket } => (ticket.player, Ok(()), Some(ticket)),
            Decision::Withheld { player, reason, .. } => (player, Err(reason), None),
            _ => return None,
        };
        let mark = self.find(|mark| mark.on_server == play)?;
        mark.sent.insert(player, sent);
        if player == me {
            (mark.ticket, mark.fate) = (ticket, sent.err().map_or(mark.fate, Fate::Unheard));
        }
        Some(())
    }

    fn read_own(&mut self, record: &Record) -> Option<()> {
        let play = Some(record.play);
        let is_known = self.find(|mark| mark.on_client == play).is_some();
        let fate = match record.decision {
            Decision::Received { ticket } => {
                let mark = self.find(|mark| mark.ticket == Some(ticket))?;
                // A host has heard its own call already, and needs no copy.
                if mark.on_client != mark.on_server || !mark.fate.is_heard() {
                    mark.on_client = play;
                }
                return None;
            }
            Decision::Played { distance_m, first_person, position, .. } => {
                // With the server here, a prediction is left for its record to bring up.
                if !is_known && (!self.has_server || record.cue == "footstep") {
                    self.add(record, position)?.on_client = play;
                }
                let flat = if first_person { Fate::FirstPerson } else { Fate::Flat };
                distance_m.map_or(flat, |distance_m| Fate::Placed { distance_m })
            }
            Decision::Merged { by: Side::Client, .. } if self.has_server => Fate::Predicted,
            Decision::Dropped { by: Side::Client, reason } => Fate::Unheard(reason),
            Decision::Silenced { .. } if self.placed_loops.contains(&*record.cue) => {
                Fate::Unheard(Reason::OutOfRange)
            }
            _ => return None,
        };
        self.find(|mark| mark.on_client == play)?.fate = fate;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use cuecast::Output;

    use super::*;
    use crate::game::{Callout, Input, Weapon};
    use crate::net::{Conditions, Pilot, TICK};

    /// The marks after each of two enemies, far apart, has drawn a shotgun and used the radio.
    fn watch(sounds: &Sounds, mut session: Session, me: PlayerId) -> (Marks, PlayerId) {
        let enemy = session.add_player(Pilot::Human, Output::Commands).unwrap();
        session.conditions = Conditions { lag_ms: 100, loss_percent: 0 };
        let mut marks = Marks::new(sounds, me);
        let input =
            Input { weapon: Some(Weapon::Shotgun), radio: Some(Callout::Help), ..Input::default() };
        for tick in 0..120 {
            let inputs = [(me, input), (enemy, input)];
            session.tick(TICK * tick, if tick == 60 { &inputs } else { &[] }).unwrap();
            marks.watch(&mut session);
        }
        (marks, enemy)
    }

    #[test]
    fn each_sound_gets_its_fate_and_the_servers_reasons_on_a_client_and_on_a_host() {
        let sounds = Sounds::declare().unwrap();
        let mut dedicated = Session::dedicated(&sounds);
        let client = dedicated.add_player(Pilot::Human, Output::Commands).unwrap();
        let cases = [
            ((dedicated, client), Fate::Predicted),
            (Session::host(&sounds, Output::Commands), Fate::FirstPerson),
        ];
        for ((session, me), own_fate) in cases {
            let (marks, enemy) = watch(&sounds, session, me);
            let mark = |cue: &str, owner| {
                marks.all.iter().find(|it| it.cue == cue && it.owner == Some(owner)).unwrap()
            };
            let own = mark("shotgun_equip", me);
            assert_eq!((own.fate, own.sent[&enemy]), (own_fate, Err(Reason::OutOfRange)));
            let far = mark("shotgun_equip", enemy);
            assert_eq!((far.fate, far.sent[&enemy]), (Fate::Unheard(Reason::OutOfRange), Ok(())));
            assert_eq!(far.place, Some(vec2(30.0, 4.0)));
            assert_eq!(mark("radio_help", enemy).fate, Fate::Unheard(Reason::NotInAudience));
        }
    }
}
