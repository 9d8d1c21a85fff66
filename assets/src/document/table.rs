//! A table whose keys have been checked.

use super::{FromValue, Value};
use crate::Error;

/// A table that holds only keys that its reader knows.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    value: Value<'a>,
    keys: &'a [&'a str],
}

impl<'a> Table<'a> {
    pub(super) fn open(value: Value<'a>, keys: &'a [&'a str]) -> Result<Self, Error> {
        match value.entries()?.find(|entry| !keys.contains(&entry.key())) {
            None => Ok(Self { value, keys }),
            Some(stranger) => Err(stranger
                .key_error(format!("unknown key `{}`", stranger.key()))
                .among(stranger.key(), keys.iter().copied())),
        }
    }

    /// The value under a key, which must be one of those that the table was opened with.
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        debug_assert!(self.keys.contains(&key), "`{key}` is read but is not among the keys");
        self.values().find(|value| value.key() == key)
    }

    /// Every value, in the file's order.
    pub fn values(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        self.value.entries().into_iter().flatten()
    }

    /// Reads a key that may be left out.
    pub fn optional<T: FromValue<'a>>(&self, key: &str) -> Result<Option<T>, Error> {
        self.get(key).map(Value::to).transpose()
    }

    /// Reads a key that must be there.
    pub fn required<T: FromValue<'a>>(&self, key: &str) -> Result<T, Error> {
        self.optional(key)?.ok_or_else(|| self.value.error(format!("`{key}` is missing")))
    }

    /// Reads a key whose value is one of `words`, in any letter case.
    pub fn word<T: Clone>(&self, key: &str, words: &[(&str, T)]) -> Result<Option<T>, Error> {
        self.get(key).map(|value| value.word(words)).transpose()
    }

    /// Each `[key.NAME]`, of which there may be none. [`Value::key`] gives the name.
    pub fn named(&self, key: &str) -> Result<Vec<Value<'a>>, Error> {
        self.get(key).map_or(Ok(Vec::new()), |value| {
            let help = || format!("write each one as `[{key}.NAME]`");
            Ok(value.entries().map_err(|error| error.with_help(help()))?.collect())
        })
    }

    /// Each `[[key]]`, of which there may be none, opened with `keys`.
    pub fn listed(&self, key: &str, keys: &'a [&'a str]) -> Result<Vec<Self>, Error> {
        self.get(key).into_iter().flat_map(Value::items).map(|item| item.table(keys)).collect()
    }

    /// An error that points at a key's value, or at the table if the key was left out.
    pub fn error(&self, key: &str, message: impl Into<String>) -> Error {
        self.values().find(|value| value.key() == key).unwrap_or(self.value).error(message)
    }

    /// The line on which the table starts.
    pub fn line(&self) -> usize {
        self.value.line()
    }
}
