//! What `.meta` files say: each asset's guid, and how clips and models are imported.

use std::io::Read;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::lines::Lines;
use super::{extension, stem, yaml};
use crate::files::{FileId, Files, Place};
use crate::scene::{Data, Node, Scene};
use crate::{Name, clip};

/// The guid is on the second line, and a native asset's main object a few lines later.
const HEAD_BYTES: u64 = 1024;

/// Finds assets by guid.
pub struct Guids(FxHashMap<Name, Asset>);

#[derive(Clone, Copy)]
pub struct Asset {
    pub meta: FileId,
    /// Large assets are often left out of a repository while their `.meta` files stay.
    pub file: Option<FileId>,
}

impl Guids {
    pub fn read(files: &Files, members: &[FileId]) -> Self {
        let entry = |&meta: &FileId| {
            let file = files.find(files.path(meta).strip_suffix(".meta")?);
            let head = head(files, meta)?;
            let guid = head.split(['\n', '\r']).find_map(|line| line.strip_prefix("guid:"));
            let guid = files.or_unread(meta, guid.ok_or("it gives no guid"))?;
            Some((Name::from(guid.trim()), Asset { meta, file }))
        };
        let mut entries: Vec<_> = members.par_iter().filter_map(entry).collect();
        // A moved asset can leave its old `.meta` behind, which must not hide the new one.
        entries.sort_by_key(|(_, asset)| asset.file.is_some());
        Self(entries.into_iter().collect())
    }

    pub fn get(&self, guid: Name) -> Option<Asset> {
        self.0.get(&guid).copied()
    }

    pub fn data(&self, guid: Name) -> Data {
        self.get(guid).and_then(|asset| asset.file).map_or(Data::Missing(guid), Data::File)
    }
}

fn head(files: &Files, file: FileId) -> Option<String> {
    let mut bytes = Vec::new();
    files.or_unread(file, files.open(file)?.take(HEAD_BYTES).read_to_end(&mut bytes))?;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Whether an `.asset` file's `.meta` says that it holds a script's object.
pub fn is_scripted(files: &Files, asset: FileId) -> bool {
    let meta = files.find(&format!("{}.meta", files.path(asset)));
    let head = meta.and_then(|meta| head(files, meta)).unwrap_or_default();
    head.lines().any(|line| line.trim() == "mainObjectFileID: 11400000")
}

/// The scene that a clip's or a model's `.meta` file gives.
pub fn import_settings(files: &Files, meta: FileId) -> Option<Scene> {
    const MODELS: [&str; 9] = ["fbx", "blend", "dae", "ma", "mb", "max", "3ds", "glb", "gltf"];
    let path = files.path(meta).strip_suffix(".meta")?;
    if clip::is_clip(path) {
        let file = files.find(path)?;
        let force_mono = files.text(meta)?.lines().any(|line| line.trim() == "forceToMono: 1");
        Some(clip::scene(files, file, &[("force_mono", force_mono)]))
    } else if MODELS.contains(&extension(path).as_str()) {
        animation_events(files, meta, files.find(path).unwrap_or(meta))
    } else {
        None
    }
}

/// The functions that the animation events in `file` call, as a scene for `asset`.
pub fn animation_events(files: &Files, file: FileId, asset: FileId) -> Option<Scene> {
    let mut lines = Lines::open(files, file)?;
    if let Some(reason) = lines.not_yaml().filter(|_| !files.path(file).ends_with(".meta")) {
        files.mark_unread(file, reason);
        return None;
    }
    let mut events = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    let mut first_line = None;
    while let Some(line) = files.or_unread(file, lines.next())? {
        let line = line.trim_ascii_start();
        let line = line.strip_prefix(b"- ").unwrap_or(line);
        let Some(name) = line.strip_prefix(b"functionName: ") else { continue };
        if let Some(name) = yaml::text(&String::from_utf8_lossy(name)).filter(|&n| seen.insert(n)) {
            events.push(Data::Text(name));
            first_line.get_or_insert(lines.number);
        }
    }
    let node = Node {
        place: Place::line(file, first_line?),
        name: stem(files.path(asset)).into(),
        class: "AnimationClip".into(),
        parent: None,
        script: None,
        instance_of: None,
        properties: vec![("events".into(), Data::List(events))],
    };
    Some(Scene { file: asset, nodes: vec![node] })
}
