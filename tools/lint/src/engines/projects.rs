//! Finds the Unreal, Unity and Godot projects among the files.

use std::collections::BTreeMap;

use crate::code::Language;
use crate::files::{FileId, Files};

/// Folders of networking, audio and editor plug-ins, each known by a file that is somewhere inside it.
const VENDORED: &[(&str, &str)] = &[
    ("Mirror", "NetworkIdentity.cs"),
    ("FishNet", "NetworkObject.cs"),
    ("Photon", "PhotonView.cs"),
    ("Photon", "Fusion.Runtime.dll.meta"),
    ("Photon Unity Networking", "PhotonView.cs"),
    ("com.unity.netcode.gameobjects", "NetworkObject.cs"),
    ("FMOD", "RuntimeManager.cs"),
    ("FMODStudio", "FMODStudio.uplugin"),
    ("Wwise", "AkSoundEngine.cs"),
    ("Wwise", "Wwise.uplugin"),
    ("WwiseSoundEngine", "WwiseSoundEngine.uplugin"),
    ("RiderLink", "RiderLink.uplugin"),
    ("steam", "steam_api.h"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Unreal,
    Unity,
    Godot,
}

pub struct Project<'a> {
    pub kind: Kind,
    /// Empty, or ending in `/`.
    pub root: &'a str,
    /// Without one, these are only files of the right types.
    pub has_manifest: bool,
    pub members: Vec<FileId>,
    vendored: Vec<&'a str>,
}

impl Kind {
    pub fn language(self) -> Language {
        match self {
            Self::Unreal => Language::Cpp,
            Self::Unity => Language::CSharp,
            Self::Godot => Language::GdScript,
        }
    }

    /// The project that a file is the manifest of.
    fn of_manifest(path: &str) -> Option<(&str, Self)> {
        let root = |manifest| {
            path.strip_suffix(manifest).filter(|root| root.is_empty() || root.ends_with('/'))
        };
        if path.ends_with(".uproject") {
            Some((&path[..path.rfind('/').map_or(0, |slash| slash + 1)], Self::Unreal))
        } else {
            let unity = root("ProjectSettings/ProjectVersion.txt")
                .or(root("ProjectSettings/ProjectSettings.asset"));
            unity
                .map(|root| (root, Self::Unity))
                .or(root("project.godot").map(|root| (root, Self::Godot)))
        }
    }

    /// The engine that a file outside any project is for.
    fn of_stray(path: &str) -> Option<Self> {
        match (Language::of(path), path.rsplit_once('.')?.1) {
            (Some(Language::Cpp), _) | (_, "uasset" | "umap") => Some(Self::Unreal),
            (Some(Language::CSharp), _) | (_, "prefab" | "unity") => Some(Self::Unity),
            (Some(Language::GdScript), _) | (_, "tscn" | "scn") => Some(Self::Godot),
            _ => None,
        }
    }
}

impl Project<'_> {
    pub fn is_vendored(&self, path: &str) -> bool {
        self.vendored.iter().any(|folder| path.starts_with(folder))
    }
}

/// A file belongs to the innermost project around it. Those in none make one project for each engine.
pub fn find(files: &Files) -> Vec<Project<'_>> {
    let mut roots: BTreeMap<&str, Vec<Kind>> = BTreeMap::new();
    for (root, kind) in files.iter().filter_map(|(_, path)| Kind::of_manifest(path)) {
        let kinds = roots.entry(root).or_default();
        kinds.extend(Some(kind).filter(|kind| !kinds.contains(kind)));
    }
    let mut members: BTreeMap<Option<&str>, Vec<FileId>> = BTreeMap::new();
    for (file, path) in files.iter() {
        let mut folders = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).chain([""]);
        members.entry(folders.find(|folder| roots.contains_key(folder))).or_default().push(file);
    }
    let mut projects = Vec::new();
    for (root, members) in members {
        let strays = members.iter().filter_map(|&file| Kind::of_stray(files.path(file)));
        let mut kinds = root.map_or_else(|| strays.collect(), |root| roots[root].clone());
        kinds.sort_unstable();
        kinds.dedup();
        let vendored: Vec<&str> =
            members.iter().filter_map(|&file| vendored_folder(files.path(file))).collect();
        projects.extend(kinds.into_iter().map(|kind| Project {
            kind,
            root: root.unwrap_or_default(),
            has_manifest: root.is_some(),
            members: members.clone(),
            vendored: vendored.clone(),
        }));
    }
    projects
}

fn vendored_folder(path: &str) -> Option<&str> {
    let name = path.rsplit('/').next()?;
    VENDORED.iter().filter(|(_, marker)| *marker == name).find_map(|(folder, _)| {
        let mut folders = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
        folders.find(|whole| whole.rsplit('/').nth(1) == Some(folder))
    })
}
