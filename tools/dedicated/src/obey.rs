//! Carries out one of the authority's commands, through the same API that a game has.

use std::time::Duration;

use cuecast::level::Shape;
use cuecast::{
    Call, Change, CueKind, Cuecast, Emitter, EmitterId, Outcome, Pose, Reason, SharedKind,
};
use cuecast_net::authority::messages::{self, Command, Event};

use crate::metrics::code;
use crate::world::World;

/// The reason of a line that is not a command.
const MALFORMED: &str = "malformed";
/// The reason of a level that the server was not started with.
const UNKNOWN_LEVEL: &str = "unknown_level";
/// How much of a line or a message is repeated in a refusal.
const MAX_QUOTED_BYTES: usize = 512;

/// Why a command did nothing.
struct Refusal {
    reason: String,
    why: String,
}

impl Refusal {
    fn new(reason: &str, why: impl ToString) -> Self {
        Self { reason: reason.into(), why: why.to_string() }
    }

    fn malformed(why: impl ToString) -> Self {
        Self::new(MALFORMED, why)
    }

    fn because(reason: Reason, why: impl ToString) -> Self {
        Self::new(&code(reason), why)
    }
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Self {
        Self::because(reason, reason)
    }
}

/// What to do with a call.
#[derive(Clone, Copy)]
enum Verb {
    Play,
    Stop,
    Change(Change),
    Ask(u64),
}

type Answer = Result<Option<Event>, Refusal>;

/// Carries out a line, and gives the event that answers it, if it needs one.
pub(crate) fn obey(world: &mut World, line: &[u8]) -> Option<Event> {
    let command = serde_json::from_slice(line).map_err(Refusal::malformed);
    command.and_then(|command| run(world, command)).unwrap_or_else(|it| Some(refuse(line, it)))
}

/// Whether code that runs everywhere meets a refusal in normal play.
pub(crate) fn is_routine(reason: &str) -> bool {
    [Reason::NothingPlaying, Reason::WrongTrigger].into_iter().any(|it| code(it) == reason)
}

fn run(World { bank, levels, audio, socket, .. }: &mut World, command: Command) -> Answer {
    let outcome = match command {
        Command::Play(call) => return place(bank, audio, &call, Verb::Play),
        Command::Stop(call) => return place(bank, audio, &call, Verb::Stop),
        Command::Change { call, to } => return place(bank, audio, &call, Verb::Change(to)),
        Command::AskPlaying { call, question } => {
            return place(bank, audio, &call, Verb::Ask(question));
        }
        Command::Spawn { emitter, pose, owner, world, adopting } => {
            let spawned = Emitter::at(pose).owned_by(owner).in_world(world);
            audio.spawn(emitter, adopting.into_iter().fold(spawned, Emitter::adopting))
        }
        Command::Despawn { emitter } => audio.despawn(emitter),
        Command::MoveEmitter { emitter, pose } => audio.move_emitter(emitter, pose),
        Command::TeleportEmitter { emitter, pose } => audio.teleport_emitter(emitter, pose),
        Command::SetOwner { emitter, owner } => audio.set_owner(emitter, owner),
        Command::SetEmitterWorld { emitter, world } => audio.set_emitter_world(emitter, world),
        Command::SetShape { emitter, shape } => {
            let shape = shape.map(Shape::try_from).transpose();
            audio.set_shape(emitter, shape.map_err(|it| Refusal::because(Reason::BadNumber, it))?)
        }
        Command::SetPoint { emitter, name, offset } => audio.set_point(emitter, &name, offset),
        Command::SetSignal { emitter, point, signal, value } => match point_of(emitter, &point)? {
            Some(emitter) => audio.set_signal(emitter, signal, value),
            None => audio.set_global_signal(signal, value),
        },
        Command::SetListeners { player, poses } => {
            audio.set_listeners(player, &poses.into_iter().map(Pose::from).collect::<Vec<_>>())
        }
        Command::SetTeam { player, team } => audio.set_team(player, team),
        Command::SetPlayerWorld { player, world } => audio.set_player_world(player, world),
        Command::Follow { player, followed } => audio.follow(player, followed),
        Command::Hide { player, except_from } => audio.hide(player, except_from),
        Command::Reveal { player } => audio.reveal(player),
        Command::SetBudget { player, bytes_per_second } => {
            audio.set_budget(player, bytes_per_second)
        }
        Command::StartReplay { player, subject, length_s } => {
            let length = Duration::try_from_secs_f64(length_s).map_err(|_| Reason::BadNumber)?;
            audio.start_replay(player, subject, length)
        }
        Command::StopReplay { player } => audio.stop_replay(player),
        Command::Kick { player } => {
            socket.kick(player);
            return Ok(None);
        }
        Command::RemovePlayer { player } => audio.remove_player(player),
        Command::EndScope { scope } => audio.end_scope(scope),
        Command::SetTimeScale { scale } => audio.set_time_scale(scale),
        Command::SetLevel { level, world } => {
            let level = levels.find(&level).map_err(|why| Refusal::new(UNKNOWN_LEVEL, why))?;
            let set = audio.set_level(&level.clone().in_world(world));
            return set.map(|()| None).map_err(|why| Refusal::because(Reason::UnknownCue, why));
        }
        Command::ClearLevel { world } => audio.clear_level(world),
        Command::OpenPortal { portal, open, world } => audio.open_portal((world, &*portal), open),
        Command::SetBleed { from, to, bleed } => audio.set_bleed(from, to, bleed),
    };
    answer(outcome)
}

/// Gives a call its place. What a Rust game's types would not let it write is refused here.
fn place(bank: &cuecast::Bank, audio: &mut Cuecast, call: &messages::Call, verb: Verb) -> Answer {
    let messages::Call { cue: name, at, on, point, towards, world, .. } = call;
    let on = point_of(*on, point)?;
    if at.is_some() && on.is_some() {
        return Err(Refusal::malformed("give `at` or `on`, and not both"));
    }
    if bank.length_s(name).is_none() {
        let why = bank.spatial(name).err().map(|error| error.to_string());
        return Err(Refusal::because(Reason::UnknownCue, why.unwrap_or_default()));
    }
    if let Ok(cue) = bank.spatial(name) {
        let placed = at.map(|at| cue.at(at)).or(on.map(|on| cue.on(on))).ok_or(Reason::NoPlace)?;
        let placed = towards.iter().copied().fold(placed, Call::towards);
        let placed = world.iter().copied().fold(placed, Call::in_world);
        return act(audio, address(placed, call), call, verb);
    }
    if at.is_some() || towards.is_some() || world.is_some() {
        return Err(Refusal::because(
            Reason::WrongKind,
            "only a spatial cue takes `at`, `towards` or `world`",
        ));
    }
    if let Ok(cue) = bank.global(name) {
        let placed = on.map_or(cue.everywhere(), |on| cue.on(on));
        return act(audio, address(placed, call), call, verb);
    }
    if call.to_team.is_some() || call.to_players.is_some() || call.except.is_some() {
        let why = "a local cue is for its owner alone: name them with `by` or `on`";
        return Err(Refusal::because(Reason::WrongKind, why));
    }
    let cue = bank.local(name).map_err(|error| Refusal::because(Reason::WrongKind, error))?;
    act(audio, on.map_or(cue.here(), |on| cue.on(on)), call, verb)
}

fn point_of(
    emitter: Option<EmitterId>,
    point: &Option<String>,
) -> Result<Option<EmitterId>, Refusal> {
    match (emitter, point) {
        (None, Some(_)) => Err(Refusal::malformed("`point` needs an emitter")),
        (Some(emitter), Some(point)) => Ok(Some(emitter.point(point))),
        (emitter, None) => Ok(emitter),
    }
}

fn address<K: SharedKind>(mut placed: Call<K>, call: &messages::Call) -> Call<K> {
    placed = call.to_team.into_iter().fold(placed, Call::to_team);
    placed = call.to_players.iter().cloned().fold(placed, Call::to_players);
    call.except.iter().cloned().fold(placed, Call::except)
}

fn act<K: CueKind>(
    audio: &mut Cuecast,
    placed: Call<K>,
    call: &messages::Call,
    verb: Verb,
) -> Answer {
    // A Rust game has looked its signals up in the bank.
    let changed =
        if let Verb::Change(Change::Signal(signal, _)) = verb { Some(signal) } else { None };
    if call.with.iter().map(|it| it.0).chain(changed).any(|it| audio.signal(None, it).is_none()) {
        return Err(Refusal::because(Reason::UnknownName, "the bank has no such signal"));
    }
    let mut full =
        placed.volume_db(call.volume_db).pitch(call.pitch).fade_s(call.fade_s).threat(call.threat);
    full = call.by.into_iter().fold(full, Call::by);
    full = call.key.into_iter().fold(full, Call::key);
    full = call.scope.into_iter().fold(full, Call::scope);
    full = call.lowpass_hz.into_iter().fold(full, Call::lowpass_hz);
    full = call.with.iter().fold(full, |full, &(signal, value)| full.with(signal, value));
    full = if call.tied { full.tied() } else { full };
    match verb {
        Verb::Play => answer(audio.play(full)),
        Verb::Stop => answer(audio.stop(full)),
        Verb::Change(change) => answer(audio.change(full, change)),
        Verb::Ask(question) => {
            let playing = audio.playing(full);
            Ok(Some(Event::Playing {
                question,
                position_s: playing.map(|it| it.position_s),
                length_s: playing.map(|it| it.length_s),
                pitch: playing.map(|it| it.pitch),
                is_paused: playing.map(|it| it.is_paused),
            }))
        }
    }
}

fn answer(outcome: Outcome) -> Answer {
    outcome.into_result()?;
    Ok(None)
}

/// Reads the line again, loosely, so that even a malformed command's refusal names its cue.
fn refuse(line: &[u8], Refusal { reason, why }: Refusal) -> Event {
    let value: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
    let named = value.as_object().and_then(|object| object.iter().next());
    let cue = named.and_then(|(_, body)| body["cue"].as_str().or(body["call"]["cue"].as_str()));
    let subject = match (named, cue) {
        (Some((name, _)), Some(cue)) => format!("`{name}` of cue `{cue}`"),
        (Some((name, body)), None) if body["emitter"].is_u64() => {
            format!("`{name}` of emitter {}", body["emitter"])
        }
        (Some((name, body)), None) if body["portal"].is_string() => {
            format!("`{name}` of {}", body["portal"])
        }
        (Some((name, _)), None) => format!("`{name}`"),
        (None, _) => "line".to_owned(),
    };
    Event::Refused {
        command: quote(&String::from_utf8_lossy(line)),
        cue: cue.map(quote),
        reason,
        message: quote(&format!("{subject} was refused: {why}")),
    }
}

/// Text that is short, and cannot pass for another line of a log.
fn quote(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_QUOTED_BYTES)].replace(char::is_control, " ")
}
