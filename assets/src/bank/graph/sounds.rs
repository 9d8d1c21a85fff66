//! A graph's files, in each of the bank's languages, with their subtitles.

use std::path::PathBuf;

use cuecast_shared::bank::{Cue, Take};
use cuecast_shared::graph::{Form, Node};
use cuecast_shared::language::Localised;

use super::{Builder, Within};
use crate::document::Value;
use crate::{Error, read_subtitles};

/// In a path, it stands for each of the bank's languages.
const LANGUAGE: &str = "{language}";

pub(super) fn is_translated(file: Value<'_>) -> bool {
    file.to::<&str>().is_ok_and(|path| path.contains(LANGUAGE))
}

impl Builder<'_> {
    pub(super) fn sound(&mut self, file: Value<'_>, within: Within) -> Result<Form, Error> {
        let written = file.relative_path()?;
        if !is_translated(file) {
            return self.take(file, written, within.loops);
        }
        let languages = self.shelf.languages;
        file.require(!languages.is_empty(), "has `{language}`, and the bank lists no `languages`")?;
        let mut all = Localised::default();
        for language in languages {
            let written = written.replace(LANGUAGE, language);
            // Only the first language must have everything.
            if all.0.is_empty() || self.library.has(&written, &file.beside(&written)) {
                let form = self.take(file, written, within.loops)?;
                all.0.push((language.clone(), self.push(Node::new(form), file)?));
            }
        }
        Ok(Form::Language(all))
    }

    fn take(&mut self, file: Value<'_>, written: String, looped: bool) -> Result<Form, Error> {
        let wanted = (written, looped);
        let index = self.loaded.iter().position(|it| *it == wanted).unwrap_or(self.takes.len());
        if index == self.takes.len() {
            file.require(
                index < Cue::MAX_TAKES,
                "is one too many: a graph has at most 1,024 sounds",
            )?;
            let take = self.load(file, &wanted.0, looped)?;
            self.takes.push(take);
            self.loaded.push(wanted);
        }
        Ok(Form::Take { index: index as u16, looped })
    }

    pub(super) fn load(
        &mut self,
        file: Value<'_>,
        written: &str,
        looped: bool,
    ) -> Result<Take, Error> {
        let path: PathBuf = file.beside(written);
        let mut take = file.load_at(&path, |path| match self.cue.stream {
            true => {
                self.library.streamed_take(written.to_owned(), path, looped, &mut self.cue.streams)
            }
            false => self.library.take(written.to_owned(), path, looped),
        })?;
        if self.cue.subtitles && take.lines.0.is_empty() {
            take.lines = read_subtitles(self.library.files(), &path, self.shelf.languages)?;
        }
        Ok(take)
    }
}
