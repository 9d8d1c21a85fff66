//! Rust source as a flat list of tokens.
//!
//! A macro's arguments have no syntax tree, and games look cues up inside `vec!` and `assert!` too.
//! As tokens, code reads the same inside a macro and out.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

/// The largest Rust file that is parsed, in mebibytes. Only generated code is larger.
const MAX_MIB: usize = 4;
/// The parser's recovery from errors can be very slow. An ordinary file takes milliseconds.
const MAX_PARSE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// As written, with a string's quotes.
    pub text: &'a str,
    pub line: u32,
    /// For a bracket, the index of its partner. For anything else, its own.
    pub partner: usize,
}

impl Token<'_> {
    /// A string literal's value, unless it has an escape that no name or path would need.
    pub fn string(&self) -> Option<String> {
        let quoted = self.text.strip_prefix('r').unwrap_or(self.text).trim_matches('#');
        let content = quoted.strip_prefix('"')?.strip_suffix('"')?;
        if self.text.starts_with('r') {
            return Some(content.to_owned());
        }
        let parts: Vec<String> = content.split("\\\\").map(|it| it.replace("\\\"", "\"")).collect();
        parts.iter().all(|part| !part.contains('\\')).then(|| parts.join("\\"))
    }

    pub fn is_word(&self) -> bool {
        self.text.chars().all(|character| character.is_alphanumeric() || character == '_')
    }
}

/// The tokens without comments, and the line of a syntax error if they cannot be trusted.
///
/// The grammar trails the language, so an error counts only if quotes or brackets are left open.
pub fn read(text: &str) -> Result<(Vec<Token<'_>>, Option<u32>), String> {
    if text.len() > MAX_MIB << 20 {
        return Err(format!("larger than the limit of {MAX_MIB} MiB for Rust"));
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_rust::LANGUAGE.into()).map_err(|error| error.to_string())?;
    let started = Instant::now();
    let mut watch = |_: &ParseState| match started.elapsed() < MAX_PARSE {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let mut source = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    let options = ParseOptions::new().progress_callback(&mut watch);
    let tree = parser.parse_with_options(&mut source, None, Some(options));
    let tree = tree.ok_or_else(|| format!("not parsed within {} s", MAX_PARSE.as_secs()))?;

    let (mut tokens, mut error, mut cursor) = (Vec::new(), None, tree.walk());
    let line = |node: Node| node.start_position().row as u32 + 1;
    loop {
        let node = cursor.node();
        if node.is_error() || node.is_missing() {
            error.get_or_insert(line(node));
        }
        let is_comment = node.kind().ends_with("comment");
        let is_whole = is_comment || node.kind().ends_with("string_literal");
        if !is_whole && cursor.goto_first_child() {
            continue;
        }
        if let Some(text) = text.get(node.byte_range()).filter(|it| !it.is_empty() && !is_comment) {
            tokens.push(Token { text, line: line(node), partner: tokens.len() });
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                let is_sound =
                    pair_brackets(&mut tokens) && tokens.iter().all(|it| it.text != "\"");
                return Ok((tokens, error.filter(|_| !is_sound)));
            }
        }
    }
}

/// Says whether every bracket has a partner.
fn pair_brackets(tokens: &mut [Token<'_>]) -> bool {
    let (mut open, mut is_balanced) = (Vec::new(), true);
    for index in 0..tokens.len() {
        match tokens[index].text {
            "(" | "[" | "{" => open.push(index),
            ")" | "]" | "}" => match open.pop() {
                Some(start) => (tokens[start].partner, tokens[index].partner) = (index, start),
                None => is_balanced = false,
            },
            _ => {}
        }
    }
    is_balanced && open.is_empty()
}
