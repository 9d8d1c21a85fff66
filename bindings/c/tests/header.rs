//! Holds the header to the source. `UPDATE_SNAPSHOTS=1` writes it anew.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_what_the_source_generates() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let (path, mut generated) = (folder.join("include/cuecast.h"), Vec::new());
    builder.generate().unwrap().write(&mut generated);
    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let kept = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(kept.as_bytes() == generated, "run this again with UPDATE_SNAPSHOTS=1");
}
