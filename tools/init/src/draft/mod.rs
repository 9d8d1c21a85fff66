//! Drafts a bank from a folder of sounds: finds the files, sorts them into families by their names,
//! guesses what each family is, and writes that down.

mod family;
mod guess;
mod scan;
mod text;
mod words;

use cuecast_assets::document::Document;
use cuecast_assets::{Text, read_bank_rules};
pub use scan::Source;

use crate::destination::Destination;
use crate::{BANK, Error, Made};

pub struct Draft {
    pub bank: String,
    pub scenario: String,
    pub made: Made,
}

pub fn draft(source: &Source, destination: &Destination) -> Result<Draft, Error> {
    let scan::Found { sounds, mut left_out } = source.scan(destination)?;
    let families = family::sort(sounds, &mut left_out);
    let cues: Vec<_> = families.into_iter().map(|it| guess::guess(it, source.name())).collect();
    let left_out: Vec<String> = left_out.iter().map(|line| text::one_line(line)).collect();
    let bank = text::bank(&cues, &left_out);

    // The bank's own reader knows its limits, such as how large it may be.
    let as_read = Text::decode(destination.folder().join(BANK), bank.as_bytes())?;
    let loaded = Document::parse(as_read).and_then(|document| read_bank_rules(&document));
    loaded.map_err(|error| error.within("the draft would not load, so it was not written"))?;

    let sounds = cues.iter().map(|cue| cue.sounds.len() + cue.owner_sounds.len()).sum();
    let made = Made { cues: cues.len(), sounds, left_out, ..Made::default() };
    Ok(Draft { bank, scenario: text::scenario(&cues), made })
}
