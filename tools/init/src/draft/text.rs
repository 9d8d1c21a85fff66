//! Writes drafted cues as TOML.

use cuecast_shared::bank::Kind;

use super::guess::Cue;
use super::scan::Sound;

/// The scenario is a start to edit, and rendering every cue of a whole game would take gigabytes.
const MAX_PLAYED: usize = 60;
/// A loop or a longer sound is stopped after this.
const LONGEST_PLAY_S: f64 = 2.0;
const GAP_S: f64 = 0.4;

const BANK_HEAD: &str = "\
#:schema schemas/bank.schema.json
# Drafted from file names. Check each guess, and then delete its comment.
#
# A cue's kind says who hears it:
#   spatial  whoever is in range, from a place. By default it fades from 4 to 44 m
#   local    only the player whose it is, flat
#   global   everybody, anywhere, flat
format = 1
";

const PLAYERS: [(&str, u32); 3] = [("Owner", 0), ("Near", 6), ("Far", 500)];

pub fn bank(cues: &[Cue], left_out: &[String]) -> String {
    let mut text = BANK_HEAD.to_owned();
    for cue in cues {
        let is_bare = cue.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        text += &format!("\n[cue.{}]\n", if is_bare { cue.name.clone() } else { quote(&cue.name) });
        let mut line = |key: &str, value: &str, why: Option<&str>| {
            let comment = why.map(|why| format!(" # guess: {}", one_line(why))).unwrap_or_default();
            text += &format!("{key} = {value}{comment}\n");
        };
        line("kind", &format!("\"{}\"", cue.kind), Some(&cue.why_kind));
        let are_several = cue.sounds.len() > 1;
        line("sounds", &list(&cue.sounds), are_several.then_some("takes of one sound"));
        if !cue.owner_sounds.is_empty() {
            line("owner_sounds", &list(&cue.owner_sounds), Some("named as first-person"));
        }
        if let Some(group) = cue.group {
            line("group", &quote(group), Some("from its name"));
        }
        for (key, why) in [("loop", &cue.why_loop), ("stream", &cue.why_stream)] {
            why.iter().for_each(|why| line(key, "true", Some(why)));
        }
    }
    if !left_out.is_empty() {
        text += "\n# Left out:\n";
        text.extend(left_out.iter().map(|line| format!("#   {line}\n")));
    }
    text
}

pub fn scenario(cues: &[Cue]) -> String {
    let (mut body, mut at_s) = (String::new(), GAP_S);
    for (name, x) in PLAYERS {
        body += &format!("\n[[player]]\nname = \"{name}\"\nposition = [{x}, 0, 0]\n");
    }
    for cue in cues.iter().take(MAX_PLAYED) {
        let name = quote(&cue.name);
        let step = |at_s: f64, verb: &str| {
            format!("\n[[step]]\nat = {at_s:.1}\n{verb} = {name}\non = \"Owner\"\n")
        };
        body += &step(at_s, "play");
        if cue.why_loop.is_some() || cue.longest_s > LONGEST_PLAY_S {
            at_s += LONGEST_PLAY_S;
            body += &step(at_s, "stop");
        } else {
            at_s += cue.longest_s;
        }
        at_s += GAP_S;
        let heard = [true, cue.kind != Kind::Local, cue.kind == Kind::Global];
        for ((player, _), count) in PLAYERS.iter().zip(heard.map(u8::from)) {
            body +=
                &format!("\n[[expect]]\nplayer = \"{player}\"\ncue = {name}\ncount = {count}\n");
        }
    }
    let which = match cues.len() {
        ..=MAX_PLAYED => "each cue".to_owned(),
        all => format!("the first {MAX_PLAYED} of the {all} cues"),
    };
    format!(
        "#:schema schemas/scenario.schema.json\n\
         # Plays {which} in turn on Owner. When you change a cue's kind, change\n\
         # what Near and Far expect.\n\
         format = 1\nbank = \"bank.toml\"\nduration = {:.1}\n{body}",
        at_s + GAP_S
    )
}

fn list(sounds: &[Sound]) -> String {
    const WIDEST: usize = 60;
    let paths: Vec<String> = sounds.iter().map(|sound| quote(&sound.path)).collect();
    match paths.join(", ") {
        line if paths.len() == 1 || line.len() <= WIDEST => format!("[{line}]"),
        _ => format!("[\n    {},\n]", paths.join(",\n    ")),
    }
}

/// A TOML string. It has no `\n` or `\t`, which a bank takes for the start of a Windows file name.
fn quote(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04X}", u32::from(letter)),
        _ => letter.to_string(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}

/// Text that can neither end a comment nor upset a terminal.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
