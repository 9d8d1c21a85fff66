//! Where Rust code names a cue. Past that point the compiler checks its use, by its type.

use std::collections::BTreeMap;

use cuecast_shared::bank::{Audience, Kind};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bank::Shelf;
use super::tokens::{self, Token};
use super::{has_extension, split};
use crate::files::{FileId, Files, Place};
use crate::findings::{Site, Verdict};

/// How many tokens of a type or an argument list are looked at, which bounds the work on nested code.
const REACH: usize = 48;

/// What all the Rust among the files does with banks.
#[derive(Default)]
pub struct Calls {
    pub lookups: Vec<Lookup>,
    pub declarations: Vec<Declaration>,
    /// The banks on the shelf that it loads by name.
    pub loaded: FxHashSet<FileId>,
    /// Whether it loads a bank that cannot be told to be on the shelf.
    pub loads_unseen: bool,
    /// Whether it may reach cues that it does not name: it lists them, or some of it is unread.
    pub is_open_ended: bool,
    /// Every name that is looked up, and every other string in the files that use a bank.
    pub strings: FxHashSet<String>,
    /// How many files take part.
    pub files: usize,
}

/// `bank.spatial("name")` and the like.
pub struct Lookup {
    pub place: Place,
    /// `None` if it is computed.
    pub name: Option<String>,
    pub kind: Kind,
    /// Whether the code goes on without the cue, so that it may be meant to be missing.
    pub is_optional: bool,
}

/// `bank.add("name", spec)`.
pub struct Declaration {
    pub place: Place,
    pub name: Option<String>,
    /// `None` if the spec is made elsewhere.
    pub kind: Option<Kind>,
}

impl Calls {
    pub fn is_empty(&self) -> bool {
        self.lookups.is_empty() && self.declarations.is_empty()
    }

    fn join(mut self, other: Self) -> Self {
        self.files += usize::from(!other.is_empty());
        self.lookups.extend(other.lookups);
        self.declarations.extend(other.declarations);
        self.loaded.extend(other.loaded);
        self.loads_unseen |= other.loads_unseen;
        self.is_open_ended |= other.is_open_ended;
        self.strings.extend(other.strings);
        self
    }
}

pub fn read_all(files: &Files, shelf: &Shelf) -> Calls {
    let sources = sources(files);
    // Names first, since a call may use one from any file. Each pass parses only the files that
    // could matter to it and keeps none, so a large game costs little time or memory.
    let declares = |text: &str| {
        let is_string = |line: &str| line.contains("str") && line.contains(['=', ':']);
        let is_constant = |line: &str| line.contains("const ") || line.contains("static ");
        text.contains("Bank") || text.lines().any(|line| is_string(line) && is_constant(line))
    };
    let names = scan(files, &sources, declares, |scan| scan.names());
    let mut is_whole = names.iter().all(Option::is_some);
    let names = names.into_iter().flatten().fold(Names::default(), Names::join);

    let uses = |text: &str| {
        ["Bank", "bank", ".local", ".spatial", ".global", ".names", "CueSpec"]
            .iter()
            .any(|it| text.contains(it))
    };
    let calls = scan(files, &sources, uses, |scan| scan.calls(files, shelf, &names));
    is_whole &= calls.iter().all(Option::is_some);
    calls
        .into_iter()
        .flatten()
        .fold(Calls { is_open_ended: !is_whole, ..Calls::default() }, Calls::join)
}

/// What `read` makes of each source that is `wanted`, or `None` for one that is unread.
fn scan<T: Send>(
    files: &Files,
    sources: &[FileId],
    wanted: impl Fn(&str) -> bool + Sync,
    read: impl Fn(Scan<'_>) -> T + Sync,
) -> Vec<Option<T>> {
    let parse = |file: FileId, text: &str| {
        let (tokens, error) = files.or_unread(file, tokens::read(text))?;
        error.inspect(|line| files.mark_unread(file, format!("syntax error at line {line}")));
        Some(read(Scan { file, tokens, is_whole: error.is_none() }))
    };
    let each = |&file: &FileId| match files.text(file) {
        Some(text) => wanted(&text).then(|| parse(file, &text)),
        None => Some(None),
    };
    sources.par_iter().filter_map(each).collect()
}

/// The Rust files of each crate that mentions Cuecast, in its manifest or in its code.
fn sources(files: &Files) -> Vec<FileId> {
    let mut crates = BTreeMap::<Option<FileId>, Vec<FileId>>::new();
    for (file, path) in files.iter().filter(|(_, path)| has_extension(path, &["rs"])) {
        let folders = path.rmatch_indices('/').map(|(end, _)| &path[..=end]).chain([""]);
        let manifest = folders.into_iter().find_map(|it| files.find(&format!("{it}Cargo.toml")));
        crates.entry(manifest).or_default().push(file);
    }
    let mentions = |file: &FileId| files.peek(*file).is_some_and(|text| text.contains("cuecast"));
    crates.retain(|manifest, sources| manifest.iter().chain(&*sources).any(mentions));
    crates.into_values().flatten().collect()
}

/// What the names in the code stand for.
#[derive(Default)]
struct Names {
    /// The value of each constant, or `None` if it is not one known string.
    constants: FxHashMap<String, Option<String>>,
    /// The variables, fields and functions whose type is `Bank`.
    banks: FxHashSet<String>,
}

impl Names {
    fn join(mut self, other: Self) -> Self {
        other.constants.into_iter().for_each(|(name, value)| self.add_constant(name, value));
        self.banks.extend(other.banks);
        self
    }

    fn add_constant(&mut self, name: String, value: Option<String>) {
        let known = self.constants.entry(name).or_insert_with(|| value.clone());
        known.take_if(|known| Some(&*known) != value.as_ref());
    }

    /// The string that an argument is, as a literal or as a constant.
    fn value_of(&self, argument: &[Token<'_>]) -> Option<String> {
        let (last, path) = argument.split_last()?;
        let is_plain = path.iter().all(|token| matches!(token.text, "&" | "::") || token.is_word());
        last.string().or_else(|| self.constants.get(last.text).cloned()?).filter(|_| is_plain)
    }
}

struct Scan<'a> {
    file: FileId,
    tokens: Vec<Token<'a>>,
    is_whole: bool,
}

impl<'a> Scan<'a> {
    /// Empty beyond either end.
    fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    fn before(&self, index: usize, steps: usize) -> &'a str {
        self.text(index.wrapping_sub(steps))
    }

    fn follows(&self, index: usize, texts: &[&str]) -> bool {
        texts.iter().zip(index..).all(|(text, index)| self.text(index) == *text)
    }

    fn names(&self) -> Names {
        let banks = self.bank_names().into_iter().map(str::to_owned).collect();
        let mut names = Names { banks, ..Names::default() };
        for index in
            (0..self.tokens.len()).filter(|&it| matches!(self.text(it), "const" | "static"))
        {
            let end = (index..index + REACH).find(|&end| self.text(end) == ";");
            if let Some(end) = end.filter(|_| self.text(index + 2) == ":") {
                let value = self.tokens[end - 1].string().filter(|_| self.before(end, 2) == "=");
                names.add_constant(self.text(index + 1).to_owned(), value);
            }
        }
        names
    }

    fn calls(&self, files: &Files, shelf: &Shelf, names: &Names) -> Calls {
        let mut calls = Calls { is_open_ended: !self.is_whole, ..Calls::default() };
        let banks = self.bank_names();
        for (index, token) in self.tokens.iter().enumerate() {
            calls.strings.extend(token.string());
            let is_path = self.before(index, 1) == "::" && self.before(index, 2) == "Bank";
            if self.text(index + 1) != "(" {
                // `Bank::spatial` passed as a function looks up whatever it is given.
                calls.is_open_ended |= is_path && kind_named(token.text).is_some();
                continue;
            }
            let is_method = self.before(index, 1) == "." && index >= 2;
            let is_known = matches!(token.text, "add" | "names" | "load" | "load_for_server")
                || kind_named(token.text).is_some();
            if !is_known {
                continue;
            }
            if !(is_path || is_method && self.is_bank(index - 2, &banks, names)) {
                // It may yet be a bank, so a name that it computes may be any cue's.
                let is_computed =
                    matches!(self.arguments(index + 1)[..], [it] if it[0].string().is_none());
                calls.is_open_ended |= is_method && is_computed && kind_named(token.text).is_some();
                continue;
            }
            let place = Place::line(self.file, token.line);
            let arguments = self.arguments(index + 1);
            let name = |argument: &[Token]| names.value_of(argument);
            match (token.text, arguments.get(usize::from(is_path)..).unwrap_or_default()) {
                ("load" | "load_for_server", _) if is_path => {
                    let parts = arguments.iter().flat_map(|it| it.chunks(1).take(REACH));
                    let paths: Vec<String> = parts.filter_map(name).collect();
                    let is_named = |file: &FileId| {
                        let known = split(files.path(*file)).1;
                        paths.iter().any(|path| path.rsplit(['/', '\\']).next() == Some(known))
                    };
                    let named: Vec<_> =
                        shelf.banks.iter().map(|it| it.file).filter(is_named).collect();
                    calls.loads_unseen |= named.is_empty();
                    calls.loaded.extend(named);
                }
                ("names", []) => calls.is_open_ended = true,
                ("add", [first, spec]) => {
                    let made = spec.windows(3).take(REACH).find(|it| it[0].text == "CueSpec");
                    let kind = made.and_then(|it| kind_named(it[2].text));
                    calls.declarations.push(Declaration { place, name: name(first), kind });
                }
                (method, [only]) => calls.lookups.extend(kind_named(method).map(|kind| Lookup {
                    place,
                    name: name(only),
                    kind,
                    is_optional: self.is_optional(index),
                })),
                _ => {}
            }
        }
        calls.strings.extend(calls.lookups.iter().filter_map(|lookup| lookup.name.clone()));
        calls
    }

    /// The variables, fields and functions that this file gives the type `Bank`.
    fn bank_names(&self) -> FxHashSet<&'a str> {
        let named = |index: usize| {
            let mut start = index.saturating_sub(REACH)..index;
            let is_type = |text: &str| {
                matches!(text, "::" | "<" | "&" | "'" | "(")
                    || text.starts_with(char::is_alphabetic)
            };
            let sign = start.rfind(|&it| !is_type(self.text(it)))?;
            match self.text(sign) {
                ":" | "=" => Some(self.before(sign, 1)),
                "->" if self.before(sign, 1) == ")" => {
                    Some(self.before(self.tokens[sign - 1].partner, 1))
                }
                _ => None,
            }
        };
        (0..self.tokens.len()).filter(|&it| self.text(it) == "Bank").filter_map(named).collect()
    }

    /// Whether the expression that ends at a token is a bank.
    fn is_bank(&self, mut end: usize, banks: &FxHashSet<&str>, names: &Names) -> bool {
        const PASS_THROUGH: &[&str] =
            &["as_mut", "as_ref", "borrow", "clone", "expect", "lock", "read", "unwrap", "write"];
        for _ in 0..REACH {
            let Some(token) = self.tokens.get(end) else { break };
            end = match token.text {
                "?" => end.wrapping_sub(1),
                ")" | "]" => token.partner.wrapping_sub(1),
                word if PASS_THROUGH.contains(&word) || word == "0" => end.wrapping_sub(2),
                word => {
                    // A field or a function may be declared in another file, and a variable not.
                    let is_shared = self.before(end, 1) == "." || self.text(end + 1) == "(";
                    return banks.contains(word)
                        || is_shared && names.banks.contains(word)
                        || word.to_lowercase().contains("bank")
                        || self.before(end, 1) == "::" && self.before(end, 2) == "Bank";
                }
            };
        }
        false
    }

    /// The arguments in the brackets that open at a token. Past three, the rest are left out.
    fn arguments(&self, open: usize) -> Vec<&[Token<'a>]> {
        let (close, mut arguments) = (self.tokens[open].partner, Vec::new());
        let (mut start, mut index) = (open + 1, open + 1);
        while index <= close && arguments.len() < 4 {
            if (index == close || self.text(index) == ",") && start < index {
                arguments.push(&self.tokens[start..index]);
                start = index + 1;
            }
            index = self.tokens[index].partner.max(index) + 1;
        }
        arguments
    }

    /// Whether the result of the call named at a token is tested, rather than required.
    fn is_optional(&self, index: usize) -> bool {
        const TESTS: &[&str] = &[
            "err",
            "expect_err",
            "is_err",
            "is_ok",
            "is_ok_and",
            "map_or",
            "map_or_else",
            "ok",
            "or",
            "or_else",
            "unwrap_err",
            "unwrap_or",
        ];
        let after = self.tokens[index + 1].partner + 1;
        TESTS.iter().any(|test| self.follows(after, &[".", test]))
            || matches!(self.text(after), "{" | "else" | "&&")
    }
}

fn kind_named(word: &str) -> Option<Kind> {
    [("local", Kind::Local), ("spatial", Kind::Spatial), ("global", Kind::Global)]
        .into_iter()
        .find_map(|(name, kind)| (name == word).then_some(kind))
}

/// Every cue that a bank or the code declares. Any bank may be layered on any other.
pub struct Catalogue<'a> {
    pub cues: BTreeMap<&'a str, Vec<Entry>>,
    /// Whether a cue may exist that is not here.
    pub has_gaps: bool,
    /// Whether the code declares cues under names that it computes, which may be anything.
    pub makes_names: bool,
}

pub struct Entry {
    pub kind: Option<Kind>,
    pub audience: Option<Audience>,
    pub place: Place,
}

impl<'a> Catalogue<'a> {
    pub fn new(shelf: &'a Shelf, calls: &'a Calls) -> Self {
        let mut cues = BTreeMap::<&str, Vec<Entry>>::new();
        for declared in shelf.banks.iter().flat_map(|bank| &bank.cues) {
            let (kind, audience) = (Some(declared.cue.kind), Some(declared.cue.audience));
            let entry = Entry { kind, audience, place: declared.key("kind") };
            cues.entry(&declared.cue.name).or_default().push(entry);
        }
        for Declaration { place, name, kind } in &calls.declarations {
            if let Some(name) = name {
                cues.entry(name).or_default().push(Entry {
                    kind: *kind,
                    audience: None,
                    place: *place,
                });
            }
        }
        let makes_names = calls.declarations.iter().any(|declaration| declaration.name.is_none());
        let has_gaps = cues.is_empty() || shelf.has_gaps || calls.loads_unseen || makes_names;
        Self { cues, has_gaps, makes_names }
    }

    pub fn site(&self, lookup: &Lookup, is_faulty: bool) -> Site {
        let entries = lookup.name.as_deref().and_then(|name| self.cues.get(name));
        let entry =
            entries.into_iter().flatten().find(|it| it.kind.is_none_or(|it| it == lookup.kind));
        let (verdict, remark) = match (entry, &lookup.name) {
            _ if is_faulty => (Verdict::Fault, ""),
            (Some(Entry { kind: Some(_), .. }), _) => (Verdict::Fine, ""),
            (Some(_), _) => (Verdict::Unverified, "its kind is set where the lint cannot follow"),
            (None, Some(_)) => (Verdict::Unverified, "no bank that was read has it"),
            (None, None) => (Verdict::Unverified, "its name is computed"),
        };
        let audience = entry.and_then(|entry| entry.audience);
        Site {
            verdict,
            remark: remark.into(),
            ..site(lookup.place, &lookup.name, Some(lookup.kind), audience)
        }
    }
}

impl Declaration {
    pub fn site(&self) -> Site {
        let remark = "declared in code, so the compiler checks its kind".to_owned();
        Site { remark, ..site(self.place, &self.name, self.kind, None) }
    }
}

fn site(
    place: Place,
    name: &Option<String>,
    kind: Option<Kind>,
    audience: Option<Audience>,
) -> Site {
    let audience = match audience {
        Some(Audience::Everyone) => "everyone",
        Some(Audience::Team) => "the owner's team",
        Some(Audience::Enemies) => "the owner's enemies",
        _ => "its audience",
    };
    let (heard_by, placement) = match kind {
        Some(Kind::Local) => ("the owner".to_owned(), "flat"),
        Some(Kind::Spatial) => (format!("{audience} in range"), "spatial"),
        Some(Kind::Global) => (audience.to_owned(), "flat"),
        None => (audience.to_owned(), "unknown"),
    };
    let sound = name.clone().unwrap_or_default();
    let (gate, remark) = (String::new(), String::new());
    Site { place, sound, heard_by, placement, gate, verdict: Verdict::Fine, remark }
}
