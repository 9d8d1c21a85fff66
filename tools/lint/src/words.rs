//! What a name says. Names only ever lower the lint's confidence or describe what a class is for;
//! who runs a call is always traced.

/// The words of an identifier or a file's name, in lower case. `SFX_rifleFire1P` is `sfx`, `rifle`,
/// `fire` and `1p`.
pub fn split(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (index, &letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map_or('_', |before| letters[before]);
        let is_capitalised = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let begins = match letter {
            _ if !letter.is_alphanumeric() => true,
            _ if letter.is_numeric() => !before.is_numeric(),
            _ if letter.is_uppercase() => before.is_lowercase() || is_capitalised,
            _ => false,
        };
        if begins {
            words.push(String::new());
        }
        if let (true, Some(word)) = (letter.is_alphanumeric(), words.last_mut()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Words, separated by spaces. One may stand for two that a name has side by side.
#[derive(Clone, Copy)]
pub struct Vocabulary(pub &'static str);

impl Vocabulary {
    pub fn has(self, word: &str) -> bool {
        let singular = word.strip_suffix('s');
        self.0.split_ascii_whitespace().any(|known| known == word || Some(known) == singular)
    }

    pub fn is_in(self, name: &str) -> bool {
        let words = split(name);
        words.iter().any(|word| self.has(word))
            || words.windows(2).any(|pair| self.has(&pair.concat()))
    }

    /// Whether the name has no other words.
    pub fn covers(self, name: &str) -> bool {
        split(name).iter().all(|word| self.has(word))
    }
}

/// A test with one of these may tell machines apart in a way that could not be traced.
pub const IDENTITY: Vocabulary = Vocabulary(
    "local locally mine me my self own owner owned authority id peer client host server master \
     online offline multiplayer singleplayer single solo network networked net remote proxy \
     controlled controller possessed team viewed viewer spectating camera isplayer currentplayer \
     mainplayer activeplayer distance dist puppet",
);

/// An object with one of these may exist for the local player alone.
pub const LOCAL_OBJECT: Vocabulary =
    Vocabulary("local controller pc hud widget ui camera cam overlay canvas input listener");

pub const AUDIO: Vocabulary = Vocabulary("audio sound sfx music bgm");

/// All the words of a function that plays whatever it is given.
pub const WRAPPER: Vocabulary = Vocabulary(
    "play sound sfx audio clip effect fx one shot oneshot at location position point local global \
     random 2d 3d 2 3 d cue by name rpc client server multicast multi cmd observer all spawn create",
);

/// A wrapper with one of these is meant to place its sound.
pub const POSITIONAL: Vocabulary = Vocabulary("3d spatial positional");

/// Classes that draw the interface.
pub const INTERFACE: Vocabulary = Vocabulary(
    "ui gui menu hud widget wbp screen panel canvas lobby popup dialog chat scoreboard \
     leaderboard setting option overlay title shop notification crosshair hitmarker killfeed",
);

/// Whether a class or a prefab is named as something of which each player has one.
pub fn is_player(name: &str) -> bool {
    Vocabulary("player avatar hero").is_in(name)
        && !Vocabulary("audioplayer soundplayer sfxplayer musicplayer videoplayer").is_in(name)
}

/// Characters that the server controls.
pub const CREATURE: Vocabulary = Vocabulary("enemy monster zombie npc ai bot mob boss creature");

/// Classes that are somewhere in the world, unless they manage several that are.
pub const BODY: Vocabulary =
    Vocabulary("character pawn enemy monster zombie npc vehicle car tank ship pickup");

/// Classes that belong to a body, whatever else their name says.
pub const GEAR: Vocabulary = Vocabulary(
    "weapon gun projectile bullet grenade rocket impact footstep combat health movement",
);

/// Classes that run the match as a whole.
pub const MATCH: Vocabulary = Vocabulary(
    "manager mgr game gamemode match round level world main global system subsystem director \
     session network server host event timer score wave map stage cutscene cinematic sequence \
     spawner handler service",
);

/// Sounds that are meant for everybody, wherever they are.
pub const ANNOUNCEMENT: Vocabulary = Vocabulary(
    "music mus bgm ost song theme soundtrack jingle fanfare stinger victory win won winner defeat \
     lose lost loser gameover countdown announce announcer announcement narrator narration round \
     match goal score result ui menu notification chat alarm siren radio intro outro ending \
     cutscene vote whistle streak killstreak multikill firstblood voiceover applause cheer crowd \
     overtime suddendeath gong",
);

/// A sound named with nothing but these marks a moment of the match. With other words, as in
/// `SkillStart`, it is no more public than any.
pub const MOMENT: Vocabulary = Vocabulary(
    "sound sfx audio clip cue player source stream game level stage start end finish clear \
     complete completed success fail count timer wave ready phase boss warning alert message notify \
     mission objective quest join joined leave",
);

/// The words of [`MOMENT`] that say nothing.
pub const GENERIC: Vocabulary = Vocabulary("sound sfx audio clip cue player source stream m 2d 3d");

/// Classes of modes that are played alone.
pub const OFFLINE: Vocabulary = Vocabulary("tutorial practice training offline singleplayer solo");

/// Functions that play such sounds.
pub const OCCASION: Vocabulary = Vocabulary(
    "music bgm victory win won winner defeat lose gameover endgame gameend startgame gamestart \
     countdown announce round match notification chat score goal result vote",
);

/// Sounds of one body's doing, whatever else their name says.
pub const ACTION: Vocabulary = Vocabulary(
    "fire shot shoot gunshot reload jump land footstep step walk run hit hurt damage swing attack \
     explosion explode equip dash throw pickup",
);

/// Sounds that have no one place.
pub const AMBIENCE: Vocabulary =
    Vocabulary("ambience ambiance ambient amb background bg wind rain thunder weather");

pub const CAMERA: Vocabulary = Vocabulary("camera cam cinemachine vcam look follow xr vr");

/// The engines' names, as they are written, for what turns a collider or a trigger off.
pub const COLLISION_SWITCH: Vocabulary =
    Vocabulary("NoCollision SetActorEnableCollision monitoring set_monitoring disabled enabled");

/// Things that one player takes.
pub const LOOT: Vocabulary =
    Vocabulary("pickup pick coin gem collect collectible collectable item loot powerup ammo key");

/// Things in flight.
pub const MISSILE: Vocabulary = Vocabulary("projectile bullet grenade rocket missile shell arrow");

/// Events that act on a sound, and are none.
pub const CONTROL: Vocabulary = Vocabulary("stop pause resume mute unmute");

/// Calls whose answer comes from one machine's own dice or physics.
pub const CHANCE: Vocabulary = Vocabulary("rand random randf randi chance floor grounded");

pub const FIRST_PERSON: Vocabulary = Vocabulary("1p fp fpp firstperson 1stperson");
pub const THIRD_PERSON: Vocabulary = Vocabulary("3p tp tpp thirdperson 3rdperson");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_in_every_style() {
        assert_eq!(split("SFX_rifleFire1P"), ["sfx", "rifle", "fire", "1p"]);
        assert_eq!(split("UIManager"), ["ui", "manager"]);
        assert_eq!(split("play_sound_3d"), ["play", "sound", "3d"]);
        assert_eq!(split("Shot02Sound"), ["shot", "02", "sound"]);
    }

    #[test]
    fn only_whole_words_count() {
        assert!(ANNOUNCEMENT.is_in("GameOverSound") && AUDIO.is_in("hit_sounds"));
        assert!(!ANNOUNCEMENT.is_in("WindowBreak") && !IDENTITY.is_in("isValid"));
    }
}
