//! What a server built with no audio library can load.
#![cfg(not(feature = "decode"))]

use std::fs;

use cuecast_assets::{Load, pack, read_bank};
use cuecast_shared::bank::{Bank, Cue, Kind, Take};

#[test]
fn only_the_rules_of_a_packed_bank_load() {
    let take = Take::unloaded("a.wav", 0.5);
    let mut bank = Bank::default();
    bank.add(Cue::new("door", Kind::Spatial, vec![take])).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bank");

    fs::write(&path, pack(&bank)).unwrap();
    assert_eq!(read_bank(&path, Load::DurationsOnly).unwrap().rules_hash(), bank.rules_hash());
    assert!(read_bank(&path, Load::Samples).unwrap_err().message().contains("`decode`"));

    fs::write(&path, "format = 1").unwrap();
    let error = read_bank(&path, Load::DurationsOnly).unwrap_err();
    assert!(error.help().unwrap().contains("cuecast pack"));
}
