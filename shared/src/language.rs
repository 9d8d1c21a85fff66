//! What differs between languages: takes, subtitles and captions.

use serde::{Deserialize, Serialize};

/// Something in each of several languages, by tags such as `pt-BR`. The first is the fallback.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Localised<T>(pub Vec<(String, T)>);

impl<T> Default for Localised<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Localised<T> {
    /// The one for a language, or else for another form of that language, or else the first.
    pub fn pick(&self, language: &str) -> Option<&T> {
        let agreement = |tag: &str| {
            let [ours, theirs] = [tag, language].map(|tag| tag.split(['-', '_']));
            let same =
                ours.clone().zip(theirs).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
            (same, same == ours.count())
        };
        self.0.iter().rev().max_by_key(|(tag, _)| agreement(tag)).map(|(_, it)| it)
    }
}

/// One subtitle, in its recording's seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// When it appears.
    pub from_s: f64,
    /// When it goes.
    pub to_s: f64,
    /// Its words, with no styling.
    pub text: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_language_is_picked() {
        let tags = ["en", "pt-BR", "pt", "zh-Hans"];
        let all = Localised(tags.map(|tag| (tag.to_owned(), tag)).into());
        let picked = ["PT_br", "pt-PT", "zh", "fi", ""].map(|tag| *all.pick(tag).unwrap());
        assert_eq!(picked, ["pt-BR", "pt", "zh-Hans", "en", "en"]);
    }
}
