//! Sorts files into families, each of which becomes a cue, and names them.

use std::collections::{BTreeMap, HashMap, HashSet};

use cuecast_shared::bank::Cue;

use super::scan::Sound;
use super::words::{self, View};

/// Takes of one sound.
#[derive(Default)]
pub struct Family {
    /// Its cue's name, which no other family has.
    pub name: String,
    pub stem: Stem,
    pub sounds: Vec<Sound>,
    pub first_person: Vec<Sound>,
}

/// What a family's paths have in common.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Stem {
    /// Each folder's words, outermost first.
    pub folders: Vec<Vec<String>>,
    pub words: Vec<String>,
}

impl Stem {
    fn of(sound: &Sound) -> (Self, Option<View>) {
        let mut view = None;
        let mut read = |name: &str| {
            let mut words = words::split(name);
            view = words::take_view(&mut words).or(view);
            words
        };
        let folders =
            sound.folders.iter().map(|name| read(name)).filter(|it| !it.is_empty()).collect();
        let mut words = read(words::without_copy_number(&sound.stem));
        words::drop_take_marks(&mut words);
        (Self { folders, words }, view)
    }

    fn without_doubtful_mark(&self) -> Option<(Self, bool)> {
        let (words, is_early) = words::doubtful_mark(&self.words)?;
        Some((Self { folders: self.folders.clone(), words }, is_early))
    }

    /// Its words, after those of its nearest folders. Files such as `steps/01.wav` always take one.
    fn name(&self, folders: usize) -> String {
        /// Leaves room for a number that tells it from another.
        const MAX_BYTES: usize = Cue::MAX_NAME_BYTES - 8;
        let folders = folders.max(self.words.is_empty().into()).min(self.folders.len());
        let nearest = self.folders[self.folders.len() - folders..].concat();
        let name = [nearest, self.words.clone()].concat().join("_");
        if name.is_empty() { "sound" } else { &name[..name.floor_char_boundary(MAX_BYTES)] }.into()
    }
}

/// The families, in the order of their folders.
pub fn sort(sounds: Vec<Sound>, left_out: &mut Vec<String>) -> Vec<Family> {
    let read: Vec<_> = sounds.iter().map(Stem::of).collect();
    let runs = runs_of_takes(read.iter().map(|(stem, _)| stem).collect());
    let mut families = BTreeMap::<Stem, Family>::new();
    for (sound, (stem, view)) in sounds.into_iter().zip(read) {
        let shorter = stem.without_doubtful_mark().map(|(shorter, _)| shorter);
        let stem = shorter.filter(|shorter| runs.contains(shorter)).unwrap_or(stem);
        let family = families.entry(stem).or_default();
        let is_own = view == Some(View::FirstPerson);
        let takes = if is_own { &mut family.first_person } else { &mut family.sounds };
        if takes.len() < Cue::MAX_TAKES {
            takes.push(sound);
        } else {
            left_out.push(format!("{}: a cue has at most {} takes", sound.path, Cue::MAX_TAKES));
        }
    }
    let names = unique_names(&Vec::from_iter(families.keys()));
    let named = families.into_iter().zip(names);
    named.map(|((stem, family), name)| Family { name, stem, ..family }).collect()
}

/// The stems whose doubtful endings do mark takes: there are several, and they count from the
/// start. So `shot1` joins `shot2`, and `ak47` stays apart from `ak74`.
fn runs_of_takes(stems: HashSet<&Stem>) -> HashSet<Stem> {
    let mut runs = HashMap::<Stem, (usize, bool)>::new();
    for (shorter, is_early) in stems.iter().filter_map(|stem| stem.without_doubtful_mark()) {
        let unmarked = stems.contains(&shorter).into();
        let (count, starts_early) = runs.entry(shorter).or_insert((unmarked, false));
        *count += 1;
        *starts_early |= is_early;
    }
    runs.into_iter().filter(|(_, (count, early))| *count > 1 && *early).map(|run| run.0).collect()
}

/// Names that clash take on their folders' one by one, and then a number.
fn unique_names(stems: &[&Stem]) -> Vec<String> {
    let mut names: Vec<String> = stems.iter().map(|stem| stem.name(0)).collect();
    for folders in 1..=stems.iter().map(|stem| stem.folders.len()).max().unwrap_or(0) {
        let mut seen = HashSet::new();
        let clashes: HashSet<String> =
            names.iter().filter(|it| !seen.insert(*it)).cloned().collect();
        for (name, stem) in names.iter_mut().zip(stems).filter(|(name, _)| clashes.contains(*name))
        {
            *name = stem.name(folders);
        }
    }
    let mut taken = HashSet::new();
    for name in &mut names {
        let (plain, mut number) = (name.clone(), 1);
        while !taken.insert(name.clone()) {
            number += 1;
            *name = format!("{plain}_{number}");
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sound(path: &str) -> Sound {
        let mut folders: Vec<String> = path.split('/').map(String::from).collect();
        let stem = folders.pop().unwrap();
        Sound { path: path.into(), folders, stem, duration_s: 1.0, has_loop_points: false }
    }

    /// Each family's name, its number of takes, and its number of first-person takes.
    fn sorted(paths: &str) -> String {
        let families = sort(paths.split('|').map(sound).collect(), &mut Vec::new());
        let show =
            |it: &Family| format!("{} {}+{}", it.name, it.sounds.len(), it.first_person.len());
        Vec::from_iter(families.iter().map(show)).join(", ")
    }

    #[test]
    fn takes_join_however_they_are_marked() {
        for (paths, families) in [
            ("shot_01|Shot-2|shot (3)|SHOT 4|shot5|shot|shot1", "shot 7+0"),
            ("shot_v2|shot take 3|shot_01b|shot_01d|shot copy|shot_1 copy 2|04 shot", "shot 7+0"),
            ("shot_01|shot_01 (2)|shot2(1)|shot1", "shot 4+0"),
            ("step_a|step_b|StepC", "step 3+0"),
            ("RifleFire01|rifle-fire-02|rifle_fire", "rifle_fire 3+0"),
            ("steps/01|steps/02|jumps/a|jumps/b|1", "sound 1+0, jumps 2+0, steps 2+0"),
            ("Épée_1|épée 2|足音1|足音2", "épée 2+0, 足音 2+0"),
        ] {
            assert_eq!(sorted(paths), families);
        }
    }

    #[test]
    fn a_number_or_a_letter_that_is_part_of_a_name_stays() {
        assert_eq!(sorted("ak47_1|ak47_2|ak74|m1|m4"), "ak47 2+0, ak74 1+0, m1 1+0, m4 1+0");
        assert_eq!(sorted("plan_b|step_l|step_r"), "plan_b 1+0, step_l 1+0, step_r 1+0");
    }

    #[test]
    fn first_person_takes_join_the_rest() {
        let paths = "shot_3p|shot_fp_01|shot_02_1P|ShotFirstPerson|First Person/shot|tp/shot";
        assert_eq!(sorted(paths), "shot 2+4");
        assert_eq!(sorted("Shot1P_01|shot3p"), "shot 1+1");
    }

    #[test]
    fn clashing_names_take_as_many_folders_as_they_need() {
        let paths = "a/door/open|b/door/open|chest/open|chest/shut|chest_open";
        let names = "chest_open 1+0, a_door_open 1+0, b_door_open 1+0, chest_open_2 1+0, shut 1+0";
        assert_eq!(sorted(paths), names);
    }

    #[test]
    fn takes_past_a_cues_limit_are_left_out() {
        let (sounds, mut left_out) = ((0..=1024).map(|n| sound(&format!("hit_{n}"))), Vec::new());
        assert_eq!(sort(sounds.collect(), &mut left_out)[0].sounds.len(), 1024);
        assert_eq!(left_out, ["hit_1024: a cue has at most 1024 takes"]);
    }
}
