//! What is known about the value of an expression.

use std::sync::Arc;

use super::machines::{Machines, Truth};
use crate::Name;
use crate::code::Function;
use crate::program::{MAX_INSTANCES, MethodId, NodeId, TypeId};
use crate::scene::Data;

/// A value that may be any of more constants than this is unknown.
const MAX_WORDS: usize = 8;
/// The gate that a key or a button is.
pub const PRESSED: &str = "input";

/// Each part is independent of the others, and any may be missing.
#[derive(Clone)]
pub struct Value<'a> {
    /// Where it can be true, or not null.
    pub truth: Truth,
    /// The test of the machine that `truth` comes from.
    pub gate: Option<Name>,
    /// It may differ between machines in a way that `truth` does not show.
    pub is_suspect: bool,
    /// Testing it only guards against a missing object.
    pub is_check: bool,
    /// A repeated call, here or on another machine, may not pass it, like `isPlaying` or a die's roll.
    pub is_latch: bool,
    /// It is a flag that code changes, perhaps in the first of several calls.
    pub is_flag: bool,
    pub class: Option<Name>,
    /// Its class, if that is one of the project's.
    pub ty: Option<TypeId>,
    /// The saved things that it may be.
    pub saved: Option<Arc<[Saved<'a>]>>,
    pub datum: Datum<'a>,
    /// The name that it went by where it was chosen.
    pub label: Option<Name>,
    /// If it was read from a field, the class that declares that.
    pub holder: Option<TypeId>,
    /// How deep the call stack was where it was chosen. A wrapper's caller chooses its sound.
    pub depth: u16,
}

/// A node, or a value saved in one.
#[derive(Clone, Copy)]
pub struct Saved<'a> {
    pub node: NodeId,
    pub data: Option<&'a Data>,
}

#[derive(Clone, Default)]
pub enum Datum<'a> {
    #[default]
    Unknown,
    Null,
    Number(f64),
    Text(Name),
    /// A member of something outside the project, such as an enumerator.
    Symbol(Name, Name),
    /// Any of several strings or enumerators.
    Words(Arc<[Datum<'a>]>),
    /// A new object, with all that it was given.
    Fresh(Arc<Arguments<'a>>),
    Callable(Arc<Callable<'a>>),
    /// A machine's id, or the player at it.
    Peer(Peer),
    /// An engine's enumerator that depends on the machine: where it has each of its values, in order.
    Varying(&'static [(&'static str, Machines)]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Peer {
    /// Whichever machine is asking.
    Local,
    Owner,
}

pub enum Callable<'a> {
    Method { receiver: Value<'a>, name: Name },
    Lambda { function: &'a Function, home: MethodId, this: Value<'a>, locals: Locals<'a> },
}

pub type Locals<'a> = Vec<(Name, Value<'a>)>;

#[derive(Clone, Default)]
pub struct Arguments<'a>(pub Vec<(Option<Name>, Value<'a>)>);

impl Default for Value<'_> {
    fn default() -> Self {
        Self {
            truth: Truth::UNKNOWN,
            gate: None,
            is_suspect: false,
            is_check: false,
            is_latch: false,
            is_flag: false,
            class: None,
            ty: None,
            saved: None,
            datum: Datum::Unknown,
            label: None,
            holder: None,
            depth: u16::MAX,
        }
    }
}

impl<'a> From<Datum<'a>> for Value<'a> {
    fn from(datum: Datum<'a>) -> Self {
        let truth = match datum {
            Datum::Null => Truth::constant(false),
            Datum::Number(number) => Truth::constant(number != 0.0),
            _ => Truth::UNKNOWN,
        };
        Self { truth, datum, ..Self::default() }
    }
}

impl<'a> Value<'a> {
    pub fn constant(value: bool) -> Self {
        Self { truth: Truth::constant(value), ..Self::default() }
    }

    /// A test that holds on some machines and fails on the rest.
    pub fn gate(name: Name, machines: Machines) -> Self {
        Self { truth: Truth::on(machines), gate: Some(name), ..Self::default() }
    }

    /// An object that some machines lack.
    pub fn existing_on(name: Name, machines: Machines) -> Self {
        let truth = Truth { holds: machines, fails: Machines::ALL };
        Self { truth, gate: Some(name), is_check: true, ..Self::default() }
    }

    /// A key or a button, which is down only for the player who presses it.
    pub fn pressed() -> Self {
        Self { is_check: false, ..Self::existing_on(PRESSED.into(), Machines::OWNER) }
    }

    pub fn latch() -> Self {
        Self { is_latch: true, ..Self::default() }
    }

    pub fn local_peer(name: Name) -> Self {
        Self { label: Some(name), is_check: true, ..Datum::Peer(Peer::Local).into() }
    }

    /// The result of an operator, which keeps only what bears on the machine.
    pub fn derived<'v>(truth: Truth, operands: impl IntoIterator<Item = &'v Self>) -> Self
    where
        'a: 'v,
    {
        let mut result = Self { truth, is_check: true, ..Self::default() };
        for operand in operands {
            result.gate = result.gate.or(operand.gate);
            result.is_suspect |= operand.is_suspect;
            result.is_latch |= operand.is_latch;
            result.is_flag |= operand.is_flag;
            result.is_check &= operand.is_check || operand.truth.is_settled();
            result.depth = result.depth.min(operand.depth);
        }
        result
    }

    /// A value that may be either of two.
    pub fn either(&self, other: &Self) -> Self {
        let mut saved = self.saved().to_vec();
        for item in other.saved() {
            if saved.len() < MAX_INSTANCES && !saved.iter().any(|known| known.is(item)) {
                saved.push(*item);
            }
        }
        let datum = match (&self.datum, &other.datum) {
            (Datum::Null, datum) | (datum, Datum::Null) => datum.clone(),
            (datum @ Datum::Peer(Peer::Local), _) | (_, datum @ Datum::Peer(Peer::Local)) => {
                datum.clone()
            }
            (a, b) if a.equals(b) == Some(true) => a.clone(),
            (a, b) => {
                let words = [a.words(), b.words()].concat();
                let is_all = !a.words().is_empty() && !b.words().is_empty();
                if is_all && words.len() <= MAX_WORDS {
                    Datum::Words(words.into())
                } else {
                    Datum::Unknown
                }
            }
        };
        Self {
            class: self.class.or(other.class),
            ty: self.ty.or(other.ty),
            saved: (!saved.is_empty()).then(|| saved.into()),
            datum,
            label: self.label.or(other.label),
            ..Self::derived(self.truth.either(other.truth), [self, other])
        }
    }

    pub fn saved(&self) -> &[Saved<'a>] {
        self.saved.as_deref().unwrap_or_default()
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.saved().iter().filter(|saved| saved.data.is_none()).map(|saved| saved.node)
    }

    pub fn text(&self) -> Option<Name> {
        if let Datum::Text(text) = self.datum { Some(text) } else { None }
    }

    /// A string, or an enumerator's own name.
    pub fn word(&self) -> Option<Name> {
        if let Datum::Symbol(_, word) = self.datum { Some(word) } else { self.text() }
    }

    /// Every string that it may be, each with the node that it was saved in.
    pub fn texts(&self) -> Vec<(Name, Option<NodeId>)> {
        let saved = self.saved().iter();
        let saved = saved.filter_map(|saved| Some((saved.data?.text()?, Some(saved.node))));
        let written = self.datum.words().iter().filter_map(|word| {
            if let Datum::Text(text) = word { Some((*text, None)) } else { None }
        });
        written.chain(saved).collect()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.datum, Datum::Null)
    }

    pub fn is_local(&self) -> bool {
        matches!(self.datum, Datum::Peer(Peer::Local))
    }

    pub fn is_callable(&self) -> bool {
        matches!(self.datum, Datum::Callable(_))
    }

    /// The object and the name, if it is a function of an object.
    pub fn as_method(&self) -> Option<(&Self, Name)> {
        let Datum::Callable(callable) = &self.datum else { return None };
        if let Callable::Method { receiver, name } = &**callable {
            Some((receiver, *name))
        } else {
            None
        }
    }

    pub fn has_class(&self, class: &str) -> bool {
        self.class.is_some_and(|own| own == class)
    }

    pub fn is_called(&self, label: &str) -> bool {
        [self.label, self.word()].into_iter().flatten().any(|own| own == label)
    }
}

impl Saved<'_> {
    fn is(&self, other: &Self) -> bool {
        let address = |saved: &Self| saved.data.map(std::ptr::from_ref);
        self.node == other.node && address(self) == address(other)
    }
}

impl Datum<'_> {
    /// The strings or enumerators that it may be.
    pub fn words(&self) -> &[Self] {
        match self {
            Self::Text(_) | Self::Symbol(..) => std::slice::from_ref(self),
            Self::Words(words) => words,
            _ => &[],
        }
    }

    /// A string, or an enumerator of a list of sounds.
    pub fn sound_name(&self) -> Option<Name> {
        let is_of_sounds = |list: Name| {
            ["sound", "sfx", "audio", "clip"].iter().any(|word| list.to_lowercase().contains(word))
        };
        match *self {
            Self::Text(text) => Some(crate::files::stem(&text).into()),
            Self::Symbol(list, name) if is_of_sounds(list) => Some(name),
            _ => None,
        }
    }

    /// `None` unless both are constants of one kind.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => Some(a == b),
            (Self::Text(a), Self::Text(b)) => Some(a == b),
            (Self::Symbol(of_a, a), Self::Symbol(of_b, b)) if of_a == of_b => Some(a == b),
            _ => None,
        }
    }
}

impl<'a> Arguments<'a> {
    /// The argument with a name, or else the unnamed one in a position.
    pub fn get(&self, position: usize, name: &str) -> Option<&Value<'a>> {
        let unnamed = || self.0.get(position).filter(|(name, _)| name.is_none());
        self.named(name).or_else(|| unnamed().map(|(_, value)| value))
    }

    pub fn named(&self, name: &str) -> Option<&Value<'a>> {
        let is_wanted = |given: Name| given.eq_ignore_ascii_case(name);
        self.0.iter().find(|(given, _)| given.is_some_and(is_wanted)).map(|(_, value)| value)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value<'a>> {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn first(&self) -> Option<&Value<'a>> {
        self.values().next()
    }

    /// Those after the first few.
    pub fn after(&self, count: usize) -> Self {
        Self(self.0.iter().skip(count).cloned().collect())
    }
}
