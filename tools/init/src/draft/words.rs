//! Takes a file's or a folder's name apart.

/// A name's words in lower case, however they were joined: `RifleFire`, `rifle-fire`, `Rifle fire`.
pub fn split(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().filter(|letter| !['\'', '’'].contains(letter)).collect();
    let mut words = Vec::new();
    for run in letters.split(|&letter| is_separator(letter)).filter(|run| !run.is_empty()) {
        // The `C` starts a word in both `menuClick` and `UIClick`.
        let starts_word = |&at: &usize| {
            let opens = run.get(at + 1).is_some_and(|next| next.is_lowercase());
            run[at].is_uppercase() && (run[at - 1].is_lowercase() || opens)
        };
        let mut start = 0;
        for end in (1..run.len()).filter(starts_word).chain([run.len()]) {
            words.push(String::from_iter(&run[start..end]).to_lowercase());
            start = end;
        }
    }
    words
}

/// Outside ASCII, all but spaces and punctuation is kept, since accents may be characters of their own.
fn is_separator(letter: char) -> bool {
    let is_mark = matches!(letter, '\u{2010}'..='\u{206f}' | '«' | '»' | '（' | '）' | '＿');
    letter.is_ascii_punctuation() || letter.is_whitespace() || letter.is_control() || is_mark
}

/// A name without the ` (2)` that a file manager adds to a copy, which may have a number already.
pub fn without_copy_number(name: &str) -> &str {
    let parts = name.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    parts.filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(before, _)| before)
}

/// Whose ears a recording is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    FirstPerson,
    ThirdPerson,
}

/// Removes the words that name a view, and returns it.
pub fn take_view(words: &mut Vec<String>) -> Option<View> {
    // No change of case parts the words of `shot1p`.
    let is_joined = |word: &String| {
        let before = word.strip_suffix("1p").or_else(|| word.strip_suffix("3p"));
        before.is_some_and(|before| before.ends_with(char::is_alphabetic))
    };
    if let Some(at) = words.iter().position(is_joined) {
        let length = words[at].len();
        let view = words[at].split_off(length - 2);
        words.insert(at + 1, view);
    }
    let (at, length, view) = (0..words.len()).find_map(|at| {
        let has_person = words.get(at + 1).is_some_and(|next| next == "person");
        match (words[at].as_str(), has_person) {
            ("first" | "1st", true) => Some((at, 2, View::FirstPerson)),
            ("third" | "3rd", true) => Some((at, 2, View::ThirdPerson)),
            ("fp" | "1p" | "fpp" | "firstperson", _) => Some((at, 1, View::FirstPerson)),
            ("tp" | "3p" | "tpp" | "thirdperson", _) => Some((at, 1, View::ThirdPerson)),
            _ => None,
        }
    })?;
    words.drain(at..at + length);
    Some(view)
}

/// Removes what can only be a take's mark: `shot_01`, `02 shot`, `shot_v2`, `shot_3b`, `shot copy`.
pub fn drop_take_marks(words: &mut Vec<String>) {
    const PREFIXES: &[&str] = &["v", "var", "variant", "variation", "take", "alt", "rr"];
    let is_number = |word: &str| word.chars().all(char::is_numeric);
    let ends_with =
        |words: &[String], word: &str| words.len() > 1 && words[words.len() - 1] == word;
    // File managers add `copy` or `copy 2` to a name that may have a number already.
    if words.len() > 2 && words[words.len() - 2] == "copy" && is_number(&words[words.len() - 1]) {
        words.pop();
    }
    if ends_with(words, "copy") {
        words.pop();
    }
    let Some(last) = words.last() else { return };
    let digits = last.strip_suffix(['a', 'b', 'c', 'e', 'f']).filter(|rest| !rest.is_empty());
    let prefixed = |prefix: &&str| {
        last.strip_prefix(prefix).is_some_and(|rest| !rest.is_empty() && is_number(rest))
    };
    let is_lettered = digits.is_some_and(is_number) || last.starts_with('0');
    if is_number(last) || is_lettered || PREFIXES.iter().any(prefixed) {
        words.pop();
        if PREFIXES.iter().any(|prefix| ends_with(words, prefix)) {
            words.pop();
        }
    } else if words.len() > 1 && is_number(&words[0]) {
        words.remove(0);
    }
}

/// Splits off an ending that may be a take's mark or part of the name, such as those of `step_a`,
/// `shot2` and `ak47`. The flag says whether a run of takes could start with it.
pub fn doubtful_mark(words: &[String]) -> Option<(Vec<String>, bool)> {
    let (last, before) = words.split_last()?;
    if let [letter @ b'a'..=b'z'] = last.as_bytes() {
        return Some((before.to_vec(), *letter <= b'b'));
    }
    let stem = last.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let number = &last[stem.len()..];
    let is_early = number.starts_with('0') || ["1", "2"].contains(&number);
    // One letter and a number is a model, such as the M1.
    let is_marked = !number.is_empty() && (stem.len() > 1 || !before.is_empty());
    (is_marked && !stem.is_empty()).then(|| ([before, &[stem.to_owned()]].concat(), is_early))
}
