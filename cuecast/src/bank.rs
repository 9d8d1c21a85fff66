//! A set of cues, from a file or from code.

use std::collections::BTreeMap;
use std::path::Path;

use cuecast_assets::{Load, Text, parse_bank, read_bank, suggest};
use cuecast_shared::bank::{Control, ControlSpec, Group, GroupSpec, Mix, MixSpec, Mixing, Named};
use cuecast_shared::{CueId, bank};

use crate::cue::{Cue, CueKind, Global, Local, Spatial};
use crate::error::{Cause, Error};
use crate::spec::CueSpec;
use crate::{Signal, Sound};

/// Every sound that a game declares. A clone shares the samples.
#[derive(Clone, Debug, Default)]
pub struct Bank(pub(crate) bank::Bank);

impl Bank {
    /// A bank with no cues.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a TOML or packed bank, and decodes its sounds.
    #[cfg(feature = "decode")]
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self(read_bank(path, Load::Samples)?))
    }

    /// The same from files that the game holds, as in an archive. `read` gives the bytes at a path
    /// with forward slashes, or `None`. It is also asked for subtitles that may not be there. Sounds
    /// that would stream are decoded whole.
    #[cfg(feature = "decode")]
    pub fn load_with(path: &str, read: impl Fn(&str) -> Option<Vec<u8>>) -> Result<Self, Error> {
        let files = cuecast_assets::Files::Supplied(&read);
        Ok(Self(cuecast_assets::read_bank_from(files, path.as_ref(), Load::Samples)?))
    }

    /// Reads a bank's rules and durations, and keeps no samples. A packed bank needs no sound files.
    pub fn load_for_server(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self(read_bank(path, Load::DurationsOnly)?))
    }

    /// Reads a TOML bank from memory, with sounds that the game makes or unpacks itself. `sounds`
    /// is asked for each by the name that the bank gives. Errors call the text `name`.
    ///
    /// ```
    /// # use cuecast::*;
    /// let text = r#"
    ///     format = 1
    ///     cue.chime = { kind = "global", graph.sequence = ["ding", "dong"] }"#;
    /// let hz = |name: &str| if name == "ding" { 660.0 } else { 523.0 };
    /// let bank = Bank::parse("chimes", text, |name| Some(Sound::tone(hz(name), 0.5)))?;
    /// assert_eq!(bank.length_s("chime"), Some(1.0));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn parse(
        name: impl AsRef<Path>,
        text: impl AsRef<[u8]>,
        mut sounds: impl FnMut(&str) -> Option<Sound>,
    ) -> Result<Self, Error> {
        let take = |name: &str, looped| {
            Some(sounds(name)?.into_take(name, looped).map_err(|it| it.to_string()))
        };
        Ok(Self(parse_bank(Text::decode(name.as_ref(), text.as_ref())?, take)?))
    }

    /// Compiles a bank into one file for servers, as `cuecast pack` does, and gives it as packed.
    /// A failure leaves any earlier output as it was.
    #[cfg(feature = "decode")]
    pub fn pack(bank: impl AsRef<Path>, out: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self(cuecast_assets::pack_file(bank, out)?))
    }

    /// Declares a cue, under a name that the bank does not have yet. A machine that is already
    /// running takes it up through [`Cuecast::add_bank`](crate::Cuecast::add_bank).
    pub fn add<K: CueKind>(&mut self, name: &str, spec: CueSpec<K>) -> Result<Cue<K>, Error> {
        self.0.add(spec.compile(name)?).map(Cue::new).map_err(Error::new)
    }

    /// Declares a group, or says how a built-in one is mixed. Any group that it names must be
    /// declared first. One of the same name is replaced.
    pub fn add_group(&mut self, name: &str, spec: GroupSpec) -> Result<Group, Error> {
        self.edit_mixing(|mixing| mixing.add_group(name, spec))
    }

    /// Declares a control. One of the same name is replaced.
    pub fn add_control(&mut self, name: &str, spec: ControlSpec) -> Result<Control, Error> {
        self.edit_mixing(|mixing| mixing.add_control(name, spec))
    }

    /// Declares a mix. One of the same name is replaced.
    pub fn add_mix(&mut self, name: &str, spec: MixSpec) -> Result<Mix, Error> {
        self.edit_mixing(|mixing| mixing.add_mix(name, spec))
    }

    /// Looks up a group.
    pub fn group(&self, name: &str) -> Result<Group, Error> {
        look_up("group", name, Group::named(name), &self.0.mixing().complete().groups)
    }

    /// Looks up a control.
    pub fn control(&self, name: &str) -> Result<Control, Error> {
        look_up("control", name, Control::named(name), &self.0.mixing().complete().controls)
    }

    /// Looks up a mix.
    pub fn mix(&self, name: &str) -> Result<Mix, Error> {
        look_up("mix", name, Mix::named(name), &self.0.mixing().complete().mixes)
    }

    /// Looks up a signal.
    pub fn signal(&self, name: &str) -> Result<Signal, Error> {
        let (signal, all) = (Signal::named(name), self.0.signals());
        all.contains_key(&signal).then_some(signal).ok_or_else(|| {
            let help = suggest(name, all.values().map(|it| it.name.as_str()));
            Error::new(Cause::NoSuch { what: "signal", name: name.into(), help })
        })
    }

    /// Looks up a local cue. It is an error if the cue is of another kind.
    pub fn local(&self, name: &str) -> Result<Cue<Local>, Error> {
        self.find(name)
    }

    /// Looks up a spatial cue. It is an error if the cue is of another kind.
    pub fn spatial(&self, name: &str) -> Result<Cue<Spatial>, Error> {
        self.find(name)
    }

    /// Looks up a global cue. It is an error if the cue is of another kind.
    pub fn global(&self, name: &str) -> Result<Cue<Global>, Error> {
        self.find(name)
    }

    /// The longest that one play of a cue lasts at its own pitch, which for a loop is infinite.
    pub fn length_s(&self, name: &str) -> Option<f64> {
        self.0.cue(CueId::of(name)).map(|cue| cue.longest_s())
    }

    /// How far a spatial cue carries.
    pub fn range_m(&self, name: &str) -> Option<f32> {
        let cue = self.0.cue(CueId::of(name)).filter(|cue| cue.kind == bank::Kind::Spatial)?;
        Some(cue.attenuation.max_distance_m)
    }

    /// A cue's name, which is what traces, subtitles and a [`Query`](crate::Query) go by.
    pub fn name_of<K>(&self, cue: Cue<K>) -> Option<&str> {
        self.0.cue(cue.id).map(|cue| cue.name.as_str())
    }

    /// The cues' names, in no particular order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.cues().map(|cue| cue.name.as_str())
    }

    fn edit_mixing<T>(&mut self, edit: impl FnOnce(&mut Mixing) -> T) -> Result<T, Error> {
        let mut mixing = self.0.mixing().clone();
        let handle = edit(&mut mixing);
        self.0.set_mixing(mixing).map(|()| handle).map_err(Error::new)
    }

    fn find<K: CueKind>(&self, name: &str) -> Result<Cue<K>, Error> {
        let id = CueId::of(name);
        match self.0.cue(id).map(|cue| cue.kind) {
            Some(actual) if actual == K::KIND => Ok(Cue::new(id)),
            Some(actual) => {
                Err(Error::new(Cause::WrongKind { name: name.into(), actual, wanted: K::KIND }))
            }
            None => Err(Error::new(Cause::NoSuch {
                what: "cue",
                name: name.into(),
                help: suggest(name, self.names()),
            })),
        }
    }
}

fn look_up<K: Ord, T>(
    what: &'static str,
    name: &str,
    handle: K,
    all: &BTreeMap<K, Named<T>>,
) -> Result<K, Error> {
    if all.contains_key(&handle) {
        return Ok(handle);
    }
    let help = suggest(name, all.values().map(|named| named.name.as_str()));
    Err(Error::new(Cause::NoSuch { what, name: name.into(), help }))
}

#[doc(hidden)]
impl From<bank::Bank> for Bank {
    fn from(compiled: bank::Bank) -> Self {
        Self(compiled)
    }
}
