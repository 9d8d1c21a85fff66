//! Parsing, and a flat copy of the tree that is cheap to look around in.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, Parser, Tree};

use super::kinds::{Field, Kind};

/// The parser is given this much text at once, so that it can be stopped within a long token.
const CHUNK_BYTES: usize = 16 << 10;

/// A parser, with its grammar's ids translated once.
pub struct Grammar {
    parser: Parser,
    /// `None` for punctuation and keywords that mean nothing to us.
    kinds: Vec<Option<Kind>>,
    fields: Vec<Field>,
}

impl Grammar {
    pub fn new(language: &tree_sitter::Language) -> Self {
        let mut parser = Parser::new();
        parser.set_language(language).expect("the grammars are built for this tree-sitter");
        let kind = |id| match language.node_kind_for_id(id)? {
            name if language.node_kind_is_named(id) => Some(Kind::named(name)),
            name @ ("this" | "base" | "virtual" | "onready") => Some(Kind::named(name)),
            _ => None,
        };
        let field = |id| language.field_name_for_id(id).map_or(Field::Other, Field::named);
        Self {
            parser,
            kinds: (0..language.node_kind_count() as u16).map(kind).collect(),
            fields: (0..=language.field_count() as u16).map(field).collect(),
        }
    }

    /// `None` if it takes longer than the limit.
    pub fn parse(&mut self, text: &[u8], limit: Duration) -> Option<Tree> {
        let deadline = Instant::now() + limit;
        let late = Cell::new(false);
        let is_late = || {
            late.set(Instant::now() >= deadline);
            late.get()
        };
        let mut chunk = |at: usize, _| match text.get(at..) {
            Some(rest) if !is_late() => &rest[..rest.len().min(CHUNK_BYTES)],
            _ => &[],
        };
        let mut progress =
            |_: &_| if is_late() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let tree = self.parser.parse_with_options(&mut chunk, None, Some(options));
        self.parser.reset();
        tree.filter(|_| !late.get())
    }

    /// Copies the nodes that matter, parents before their children.
    pub fn flatten<'a>(&self, tree: Tree, text: &'a str) -> Syntax<'a> {
        let mut nodes: Vec<Entry> = Vec::with_capacity(text.len() / 12);
        let mut cursor = tree.walk();
        let mut parent = 0;
        'walk: loop {
            let node = cursor.node();
            let known = self.kinds.get(usize::from(node.kind_id()));
            let kind = known.copied().unwrap_or(Some(Kind::Error));
            let field =
                || cursor.field_id().map_or(Field::Other, |id| self.fields[id.get() as usize]);
            let kept = match kind {
                Some(Kind::Skipped) => None,
                Some(kind) => Some((kind, field())),
                // Of tokens, only operators and the names of accessors are needed.
                None if nodes.get(parent as usize).is_some_and(Entry::has_tokens) => {
                    Some((Kind::Other, field())).filter(|(_, field)| *field != Field::Other)
                }
                None => None,
            };
            if let Some((kind, field)) = kept {
                let index = nodes.len() as u32;
                nodes.push(Entry {
                    kind,
                    field,
                    read: Cell::new(false),
                    start: node.start_byte() as u32,
                    end: node.end_byte() as u32,
                    line: node.start_position().row as u32 + 1,
                    parent,
                    next: index + 1,
                });
                use Kind::*;
                let is_leaf = matches!(kind, Identifier | Primitive | Modifier | Text | GetNode);
                if !is_leaf && cursor.goto_first_child() {
                    parent = index;
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    break 'walk;
                }
                nodes[parent as usize].next = nodes.len() as u32;
                parent = nodes[parent as usize].parent;
            }
        }
        Syntax { nodes, text, has_errors: tree.root_node().has_error() }
    }
}

struct Entry {
    kind: Kind,
    field: Field,
    /// Whether its text became a name in the result.
    read: Cell<bool>,
    start: u32,
    end: u32,
    line: u32,
    parent: u32,
    /// The index after its last descendant.
    next: u32,
}

impl Entry {
    fn has_tokens(&self) -> bool {
        use Kind::*;
        matches!(self.kind, Accessor | Assignment | Binary | JoinedPattern)
    }
}

pub struct Syntax<'a> {
    nodes: Vec<Entry>,
    text: &'a str,
    pub has_errors: bool,
}

impl Syntax<'_> {
    pub fn root(&self) -> Node<'_> {
        Node { syntax: self, index: 0 }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    syntax: &'a Syntax<'a>,
    index: u32,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.syntax.nodes[self.index as usize]
    }

    fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    pub fn role(self) -> Field {
        self.entry().field
    }

    pub fn line(self) -> u32 {
        self.entry().line
    }

    pub fn start(self) -> usize {
        self.entry().start as usize
    }

    pub fn end(self) -> usize {
        self.entry().end as usize
    }

    pub fn text(self) -> &'a str {
        self.slice(self.start(), self.end())
    }

    /// Any part of the file.
    pub fn slice(self, start: usize, end: usize) -> &'a str {
        self.syntax.text.get(start..end).unwrap_or("")
    }

    pub fn name(self) -> crate::Name {
        self.entry().read.set(true);
        self.text().trim_start_matches('@').into()
    }

    pub fn was_read(self) -> bool {
        self.entry().read.get()
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.entry().parent))
    }

    pub fn next_sibling(self) -> Option<Self> {
        (self.entry().next < self.parent()?.entry().next).then(|| self.at(self.entry().next))
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let within = move |index| (index < self.entry().next).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().next))
    }

    /// Itself and all that is under it, in the order of the text.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index..self.entry().next).map(move |index| self.at(index))
    }

    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub fn field(self, field: Field) -> Option<Self> {
        self.children().find(|child| child.role() == field)
    }

    pub fn fields(self, field: Field) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.role() == field)
    }

    pub fn child(self, kind: Kind) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    pub fn all(self, kind: Kind) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.kind() == kind)
    }
}
