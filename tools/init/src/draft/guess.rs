//! Guesses from a family's names who should hear it.
//!
//! In doubt a cue is spatial. A wrong guess of that kind fails to compile where the game plays it
//! without a place, while a wrong flat one is only found in a playtest.

use cuecast_shared::bank::Kind;

use super::family::Family;
use super::scan::Sound;
use super::words;

/// Half a minute of stereo takes 11 MB once decoded.
const STREAMED_FROM_S: f64 = 30.0;

/// A cue as it is drafted. Each guess comes with its reason.
pub struct Cue {
    pub name: String,
    pub kind: Kind,
    pub why_kind: String,
    pub group: Option<&'static str>,
    pub why_loop: Option<String>,
    pub why_stream: Option<String>,
    pub sounds: Vec<Sound>,
    pub owner_sounds: Vec<Sound>,
    pub longest_s: f64,
}

struct Sort {
    words: &'static [&'static str],
    what: &'static str,
    kind: Kind,
    group: &'static str,
    loops: bool,
}

/// Within one name the earlier wins, so `menu_music` is music.
const SORTS: &[Sort] = &[
    Sort {
        words: &["stinger", "stingers", "sting", "jingle", "jingles", "fanfare"],
        what: "a short piece of music",
        kind: Kind::Global,
        group: "music",
        loops: false,
    },
    Sort {
        words: &["music", "mus", "bgm", "ost", "soundtrack", "theme", "themes", "song", "songs"],
        what: "music",
        kind: Kind::Global,
        group: "music",
        loops: true,
    },
    Sort {
        words: &["announcer", "announcement", "announcements", "narrator"],
        what: "an announcer",
        kind: Kind::Global,
        group: "voice",
        loops: false,
    },
    Sort {
        words: &["ui", "gui", "hud", "menu", "menus", "interface", "hitmarker"],
        what: "the interface",
        kind: Kind::Local,
        group: "interface",
        loops: false,
    },
    Sort {
        words: &["amb", "ambience", "ambiences", "ambiance", "ambient"],
        what: "ambience",
        kind: Kind::Spatial,
        group: "ambience",
        loops: true,
    },
    Sort {
        words: &["vo", "voice", "voices", "dialog", "dialogue"],
        what: "speech",
        kind: Kind::Spatial,
        group: "voice",
        loops: false,
    },
];
/// These mean the interface only with no other word beside them: `gun_click` is in the world.
const BARE_INTERFACE_WORDS: &[&str] =
    &["button", "btn", "click", "hover", "select", "confirm", "cancel"];
const LOOP_WORDS: &[&str] = &["loop", "loops", "looped", "looping", "lp"];
/// Parts of a lasting sound that play once, such as `engine_loop_start`.
const ONCE_WORDS: &[&str] = &["start", "stop", "end", "intro", "outro", "oneshot"];

/// `source` is the name of the folder that was drafted.
pub fn guess(family: Family, source: &str) -> Cue {
    let Family { name, stem, mut sounds, first_person: mut owner_sounds } = family;
    let source = words::split(source);
    // The nearest name knows best.
    let names: Vec<_> = [&stem.words].into_iter().chain(stem.folders.iter().rev()).collect();
    let sort = names
        .iter()
        .chain([&&source])
        .find_map(|words| SORTS.iter().find_map(|sort| Some((sort, find(words, sort.words)?))));
    let is_bare = |word: &String| BARE_INTERFACE_WORDS.contains(&word.as_str());
    let is_control = stem.folders.is_empty() && stem.words.iter().all(is_bare);
    let bare = || Some((SORTS.iter().find(|it| it.kind == Kind::Local)?, stem.words.first()?));
    let sort = sort.or_else(|| bare().filter(|_| is_control));

    let (kind, why_kind) = match sort {
        _ if sounds.is_empty() => {
            sounds.append(&mut owner_sounds);
            (Kind::Local, "it has only first-person takes".to_owned())
        }
        _ if !owner_sounds.is_empty() => {
            (Kind::Spatial, "it has takes for its owner and for others".to_owned())
        }
        Some((sort, word)) => (sort.kind, format!("`{word}` suggests {}", sort.what)),
        None => (Kind::Spatial, "nothing in its name says that it is flat".to_owned()),
    };

    let takes = || sounds.iter().chain(&owner_sounds);
    let why_loop = if takes().all(|take| take.has_loop_points) {
        Some("it has loop points".to_owned())
    } else if find(&stem.words, ONCE_WORDS).is_some() {
        None
    } else if let Some(word) = names.iter().find_map(|words| find(words, LOOP_WORDS)) {
        Some(format!("`{word}` suggests a loop"))
    } else {
        sort.filter(|(sort, _)| sort.loops).map(|(sort, _)| format!("{} usually loops", sort.what))
    };
    let longest_s = takes().map(|take| take.duration_s).fold(0.0, f64::max);
    let why_stream = (longest_s >= STREAMED_FROM_S).then(|| format!("it lasts {longest_s:.0} s"));
    let group = sort.map(|(sort, _)| sort.group);
    Cue { name, kind, why_kind, group, why_loop, why_stream, sounds, owner_sounds, longest_s }
}

/// The first of `words` that is among `known`, give or take a number on its end.
fn find<'a>(words: &'a [String], known: &[&str]) -> Option<&'a String> {
    words.iter().find(|word| known.contains(&word.trim_end_matches(char::is_numeric)))
}
