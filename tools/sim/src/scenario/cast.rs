//! The players and emitters of a scenario, and the names that refer to them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use cuecast_assets::Error;
use cuecast_assets::document::{Table, Value};
use cuecast_shared::{TeamId, WorldId};

use super::values::{Mistake, Position, Seconds, read_placement};
use super::{Caller, Emitter, Plan, Player};

pub(super) const PLAYER_KEYS: &[&str] =
    &["name", "position", "yaw", "team", "world", "join", "leave", "language"];
pub(super) const EMITTER_KEYS: &[&str] = &["name", "position", "yaw", "owner", "points"];

/// What `by` calls the server.
const SERVER: &str = "server";
const DEFAULT_WORLD: &str = "main";

#[derive(Default)]
pub(super) struct Cast {
    pub players: Vec<Player>,
    pub emitters: Vec<Emitter>,
    /// The names of the level's portals.
    pub portals: BTreeSet<Arc<str>>,
    /// The names of any emitter's points.
    pub points: BTreeSet<String>,
    /// Every name that an emitter has at some time.
    emitter_names: BTreeSet<Arc<str>>,
    teams: HashMap<String, u32>,
    worlds: HashMap<String, u32>,
}

impl Cast {
    /// Adds a `[[player]]`.
    pub fn declare_player(&mut self, table: Table<'_>) -> Result<(), Error> {
        let name: Value = table.required("name")?;
        let index = self.add_player(name.to()?).map_err(|mistake| mistake.at(name))?;
        let team = table.optional("team")?.map(|team| self.team(team));
        let world = self.world(table.optional("world")?.unwrap_or(DEFAULT_WORLD));
        let time = |key| Ok::<_, Error>(table.optional(key)?.map(|Seconds(time_s)| time_s));
        let (join_s, leave_s) = (time("join")?, time("leave")?);
        if join_s.zip(leave_s).is_some_and(|(join_s, leave_s)| leave_s <= join_s) {
            return Err(table.error("leave", "`leave` must be later than `join`"));
        }
        let placement = table.get("position").map(|_| read_placement(table)).transpose()?;
        if let Some(yaw) = table.get("yaw") {
            yaw.require(placement.is_some(), "needs a `position`")?;
        }
        let language = table.optional("language")?.unwrap_or_default();
        let player = &mut self.players[index];
        *player = Player { placement, team, world, join_s, leave_s, language, ..player.clone() };
        if placement.is_some() {
            self.emitter_names.insert(player.name.clone());
        }
        Ok(())
    }

    /// Adds a player who is in the lobby, and returns its index.
    pub fn add_player(&mut self, name: &str) -> Result<usize, Mistake> {
        let refuse = |problem: &str| Err(Mistake::new(format!("player `{name}` {problem}")));
        if name.eq_ignore_ascii_case(SERVER) {
            return refuse("needs another name: that one means the server");
        }
        if let Some(rule) = broken_file_name_rule(name) {
            return refuse(&format!("needs another name: it is also a WAV file's, so it {rule}"));
        }
        let folded = name.to_lowercase();
        match self.players.iter().find(|player| player.name.to_lowercase() == folded) {
            Some(twin) if *twin.name == *name => return refuse("is declared twice"),
            Some(Player { name: twin, .. }) => {
                return refuse(&format!("differs only by case from `{twin}`: their files clash"));
            }
            None if self.players.len() == Plan::MAX_PLAYERS => {
                return refuse(&format!("is one too many: the limit is {}", Plan::MAX_PLAYERS));
            }
            None => {}
        }
        self.players.push(Player {
            name: name.into(),
            placement: None,
            track: None,
            team: None,
            world: WorldId::default(),
            join_s: None,
            leave_s: None,
            language: String::new(),
        });
        Ok(self.players.len() - 1)
    }

    /// Adds an `[[emitter]]`.
    pub fn declare_emitter(&mut self, table: Table<'_>) -> Result<(), Error> {
        let name: Value = table.required("name")?;
        let text = name.to()?;
        if self.find_player(text).is_some() || self.emitter_names.contains(text) {
            return Err(name.error(format!("there is already a player or emitter called `{text}`")));
        }
        self.introduce_emitter(text.into());
        self.introduce_points(table)?;
        self.emitters.push(self.read_emitter(name, table)?);
        Ok(())
    }

    /// Makes a name known as an emitter's.
    pub fn introduce_emitter(&mut self, name: Arc<str>) {
        self.emitter_names.insert(name);
    }

    /// Makes the names of an emitter's points known.
    pub fn introduce_points(&mut self, table: Table<'_>) -> Result<(), Error> {
        self.points.extend(read_points(table)?.into_iter().map(|(name, _)| name));
        Ok(())
    }

    /// Reads what an `[[emitter]]` and a `spawn` step have in common.
    pub fn read_emitter(&self, name: Value<'_>, table: Table<'_>) -> Result<Emitter, Error> {
        name.require(!name.to::<&str>()?.is_empty(), "must not be empty")?;
        Ok(Emitter {
            name: self.emitter(name)?,
            placement: read_placement(table)?,
            owner: table.get("owner").map(|owner| self.player(owner)).transpose()?,
            points: read_points(table)?,
        })
    }

    pub fn find_player(&self, name: &str) -> Option<usize> {
        self.players.iter().position(|player| *player.name == *name)
    }

    /// The player that a value names.
    pub fn player(&self, value: Value<'_>) -> Result<usize, Error> {
        let name = value.to()?;
        self.find_player(name)
            .ok_or_else(|| Mistake::unknown("player", name, self.player_names()).at(value))
    }

    /// The machine that a value names.
    pub fn caller(&self, value: Value<'_>) -> Result<Caller, Error> {
        let name: &str = value.to()?;
        if name.eq_ignore_ascii_case(SERVER) {
            return Ok(Caller::Server);
        }
        let unknown = || Mistake::unknown("player", name, self.player_names().chain([SERVER]));
        self.find_player(name).map(Caller::Player).ok_or_else(|| unknown().at(value))
    }

    /// The emitter that a value names.
    pub fn emitter(&self, value: Value<'_>) -> Result<Arc<str>, Error> {
        let name: &str = value.to()?;
        self.emitter_names.get(name).cloned().ok_or_else(|| match self.find_player(name) {
            Some(_) => value.error(format!("player `{name}` has no `position`, so no emitter")),
            None => {
                let known = self.emitter_names.iter().map(|name| &**name);
                Mistake::unknown("emitter", name, known).at(value)
            }
        })
    }

    pub fn team(&mut self, name: &str) -> TeamId {
        TeamId(number(&mut self.teams, name))
    }

    fn world(&mut self, name: &str) -> WorldId {
        WorldId(if name == DEFAULT_WORLD { 0 } else { 1 + number(&mut self.worlds, name) })
    }

    fn player_names(&self) -> impl Iterator<Item = &str> {
        self.players.iter().map(|player| &*player.name)
    }
}

fn read_points(table: Table<'_>) -> Result<Vec<(String, [f64; 3])>, Error> {
    let points = table.get("points").map(Value::entries).transpose()?.into_iter().flatten();
    points.map(|point| Ok((point.key().to_owned(), point.to::<Position>()?.0))).collect()
}

/// Numbers names from 0, in the order that they first come.
fn number(numbers: &mut HashMap<String, u32>, name: &str) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(name.to_owned()).or_insert(next)
}

/// The rule, of any common file system, that `NAME.wav` would break.
fn broken_file_name_rule(name: &str) -> Option<&'static str> {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"CON"
            | b"PRN"
            | b"AUX"
            | b"NUL"
            | [b'C', b'O', b'M', b'0'..=b'9']
            | [b'L', b'P', b'T', b'0'..=b'9']
    );
    if !(1..=128).contains(&name.len()) {
        Some("must be 1 to 128 bytes long")
    } else if name.contains(|c: char| c.is_control() || r#"/\<>:"|?*"#.contains(c)) {
        Some(r#"cannot hold control characters or any of / \ < > : " | ? *"#)
    } else if name.starts_with('.') || name.trim() != name {
        Some("cannot start with a dot, or start or end with a space")
    } else {
        is_device.then_some("cannot be one that Windows keeps for a device")
    }
}
