//! One value, and the types that it can be read as.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::Table;
use super::parse::{Data, Node};
use crate::{Error, Text};

/// A value in a [`Document`](super::Document), which knows its key and its place.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    text: &'a Text,
    node: &'a Node,
    /// Where its key is. That is elsewhere if it stands in for a parameter.
    named: (&'a Text, &'a Node),
    /// What each `"$name"` within it stands for.
    arguments: &'a [(&'a str, Value<'a>)],
}

/// A type that a [`Value`] can be read as.
pub trait FromValue<'a>: Sized {
    /// Reads it, or says what the value should have been.
    fn from_value(value: Value<'a>) -> Result<Self, Error>;
}

impl<'a> Value<'a> {
    pub(super) fn new(text: &'a Text, node: &'a Node) -> Self {
        Self { text, node, named: (text, node), arguments: &[] }
    }

    /// The same, with each `"$name"` within it standing for an argument.
    #[must_use]
    pub fn given(self, arguments: &'a [(&'a str, Self)]) -> Self {
        Self { arguments, ..self }.part(self.node)
    }

    fn part(self, node: &'a Node) -> Self {
        let part = Self { node, named: (self.text, node), ..self };
        let argument =
            part.parameter().and_then(|name| self.arguments.iter().find(|it| it.0 == name));
        argument.map_or(part, |&(_, value)| Self { named: part.named, ..value })
    }

    /// The name in it, if it is `"$name"`.
    pub fn parameter(self) -> Option<&'a str> {
        match &self.node.data {
            Data::String(string) => string.strip_prefix('$'),
            _ => None,
        }
    }

    /// Whether it is text, for keys that take more than one form.
    pub fn is_text(self) -> bool {
        matches!(self.node.data, Data::String(_))
    }

    /// It, and every value within it.
    pub fn descendants(self) -> Vec<Self> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(&value) = all.get(next) {
            if let Data::List(nodes) | Data::Table(nodes) = &value.node.data {
                all.extend(nodes.iter().map(|node| value.part(node)));
            }
            next += 1;
        }
        all
    }

    /// The key that it is under. An item of a list has the list's key.
    pub fn key(self) -> &'a str {
        &self.named.1.key
    }

    /// The line on which it starts.
    pub fn line(self) -> usize {
        self.text.line_at(self.node.span.start)
    }

    /// The byte at which it starts.
    pub fn offset(self) -> usize {
        self.node.span.start
    }

    /// Reads it as a `T`.
    pub fn to<T: FromValue<'a>>(self) -> Result<T, Error> {
        T::from_value(self)
    }

    /// Reads it as a `T` within `range`.
    pub fn in_range<T>(self, range: RangeInclusive<T>) -> Result<T, Error>
    where
        T: FromValue<'a> + PartialOrd + fmt::Display,
    {
        let (number, low, high) = (self.to()?, range.start(), range.end());
        self.require(range.contains(&number), format_args!("must be from {low} to {high}"))?;
        Ok(number)
    }

    /// Reads it as one of `words`, in any letter case.
    pub fn word<T: Clone>(self, words: &[(&str, T)]) -> Result<T, Error> {
        let typed = self.to::<&str>()?.trim();
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(typed));
        found.map(|(_, meaning)| meaning.clone()).ok_or_else(|| {
            self.error(format!("`{}` cannot be `{typed}`", self.key()))
                .among(typed, words.iter().map(|&(word, _)| word))
        })
    }

    /// Reads it as a path relative to the document, with forward slashes whichever were typed.
    pub fn relative_path(self) -> Result<String, Error> {
        let typed = self.to::<&str>()?;
        self.require(!typed.is_empty(), "must name a file")?;
        Ok(typed.replace('\\', "/"))
    }

    /// A path from the folder of the document that it is in.
    pub fn beside(self, relative: &str) -> PathBuf {
        self.text.path().parent().unwrap_or(Path::new("")).join(relative)
    }

    /// Reads the file that it names. A fault in that file as a whole, such as its absence, is
    /// reported here, where the user can fix it.
    pub fn load<T>(self, read: impl FnOnce(&Path) -> Result<T, Error>) -> Result<T, Error> {
        self.load_at(&self.to::<PathBuf>()?, read)
    }

    /// The same for a file that it names with the help of something else.
    pub fn load_at<T>(
        self,
        path: &Path,
        read: impl FnOnce(&Path) -> Result<T, Error>,
    ) -> Result<T, Error> {
        read(path).map_err(|error| match error.line() {
            None if error.path() == path => self
                .error(format!("{}: {}", path.display(), error.message()))
                .naming(path)
                .with_help(error.help().map(str::to_owned)),
            _ => error,
        })
    }

    /// Opens it as a table that may hold only `keys`.
    pub fn table(self, keys: &'a [&'a str]) -> Result<Table<'a>, Error> {
        Table::open(self, keys)
    }

    /// Whether it is a list, for keys that take more than one form.
    pub fn is_list(self) -> bool {
        matches!(self.node.data, Data::List(_))
    }

    /// The items of a list. Any other value stands for a list of itself alone.
    pub fn items(self) -> impl ExactSizeIterator<Item = Self> {
        let nodes = match &self.node.data {
            Data::List(items) => items,
            _ => std::slice::from_ref(self.node),
        };
        nodes.iter().map(move |node| if self.is_list() { self.part(node) } else { self })
    }

    /// The values of a table whose keys are names that the user chose.
    pub fn entries(self) -> Result<impl Iterator<Item = Self>, Error> {
        match &self.node.data {
            Data::Table(nodes) => Ok(nodes.iter().map(move |node| self.part(node))),
            _ => Err(self.mismatch("a table")),
        }
    }

    /// An error that points at it.
    pub fn error(self, message: impl Into<String>) -> Error {
        self.text.error(self.node.span.clone(), message)
    }

    /// An error that points at its key.
    pub fn key_error(self, message: impl Into<String>) -> Error {
        self.named.0.error(self.named.1.key_span.clone(), message)
    }

    /// Fails unless a rule holds. The message is the key, followed by `problem`.
    pub fn require(self, holds: bool, problem: impl fmt::Display) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(self.error(format!("`{}` {problem}", self.key()))) }
    }

    fn mismatch(self, wanted: &str) -> Error {
        let found = match &self.node.data {
            Data::String(_) => "text in quotes".to_owned(),
            Data::Integer(_) | Data::Float(_) => "a number".to_owned(),
            Data::Boolean(boolean) => format!("`{boolean}`"),
            Data::Date => "a date".to_owned(),
            Data::List(items) => format!("a list of {}", items.len()),
            Data::Table(_) => "a table".to_owned(),
        };
        self.error(format!("`{}` needs {wanted} here, not {found}", self.key()))
    }
}

impl<'a> FromValue<'a> for Value<'a> {
    fn from_value(value: Self) -> Result<Self, Error> {
        Ok(value)
    }
}

impl<'a> FromValue<'a> for &'a str {
    fn from_value(value: Value<'a>) -> Result<Self, Error> {
        match &value.node.data {
            Data::String(string) => Ok(string),
            _ => Err(value.mismatch("text in quotes")),
        }
    }
}

impl FromValue<'_> for String {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        value.to::<&str>().map(str::to_owned)
    }
}

/// A path from the document's folder.
impl FromValue<'_> for PathBuf {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        Ok(value.beside(&value.relative_path()?))
    }
}

impl FromValue<'_> for bool {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        match value.node.data {
            Data::Boolean(boolean) => Ok(boolean),
            _ => Err(value.mismatch("`true` or `false`")),
        }
    }
}

/// Any finite number, whole or not.
impl FromValue<'_> for f64 {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        let number = match value.node.data {
            Data::Integer(integer) => integer as f64,
            Data::Float(float) => float,
            _ => return Err(value.mismatch("a number")),
        };
        value.require(number.is_finite(), "must be a finite number").map(|()| number)
    }
}

/// Any finite number that fits.
impl FromValue<'_> for f32 {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        let number = value.to::<f64>()? as f32;
        value.require(number.is_finite(), "is too large").map(|()| number)
    }
}

/// A whole number from 0, which may be written as `10.0`.
impl FromValue<'_> for u64 {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        let whole = match value.node.data {
            Data::Integer(integer) => integer,
            _ => {
                let number = value.to::<f64>()?;
                value.require(number.fract() == 0.0, "must be a whole number")?;
                number as i128
            }
        };
        value.require(whole >= 0, "must be 0 or more")?;
        value.require(whole <= i128::from(u64::MAX), "is too large").map(|()| whole as u64)
    }
}

/// A list of exactly `N`.
impl<'a, T: FromValue<'a>, const N: usize> FromValue<'a> for [T; N] {
    fn from_value(value: Value<'a>) -> Result<Self, Error> {
        let mismatch = || value.mismatch(&format!("a list of {N}"));
        if !value.is_list() {
            return Err(mismatch());
        }
        value.to::<Vec<T>>()?.try_into().map_err(|_| mismatch())
    }
}

/// A list of any length, or one item without the brackets.
impl<'a, T: FromValue<'a>> FromValue<'a> for Vec<T> {
    fn from_value(value: Value<'a>) -> Result<Self, Error> {
        value.items().map(Value::to).collect()
    }
}
