//! Finds the file that an object's path, such as `/Game/Audio/Shot.Shot`, stands for.

use rustc_hash::FxHashMap;

use crate::files::{FileId, Files};

/// Each move of an asset leaves one redirector, and a longer chain is taken for a cycle.
const MAX_REDIRECTS: usize = 32;

#[derive(Debug, Default)]
pub struct Mounts {
    /// By package name in lower case, since the engine ignores case.
    files: FxHashMap<String, FileId>,
    names: FxHashMap<FileId, String>,
    redirects: FxHashMap<FileId, String>,
}

impl Mounts {
    pub fn new(files: &Files, root: &str, members: &[FileId]) -> Self {
        let paths =
            members.iter().filter_map(|&file| Some((file, files.path(file).strip_prefix(root)?)));
        let plugins: FxHashMap<&str, &str> = paths
            .clone()
            .filter_map(|(_, path)| path.strip_suffix(".uplugin")?.rsplit_once('/'))
            .collect();
        let mut mounts = Self::default();
        for (file, path) in paths {
            let Some(stem) = package_stem(path) else { continue };
            let name = if let Some(inner) = stem.strip_prefix("Content/") {
                format!("/Game/{inner}")
            } else if let Some((folder, inner)) = stem.split_once("/Content/") {
                let plugin = plugins.get(folder).copied().or(folder.rsplit('/').next());
                format!("/{}/{inner}", plugin.unwrap_or(folder))
            } else {
                format!("/Game/{stem}")
            };
            mounts.files.entry(name.to_lowercase()).or_insert(file);
            mounts.names.insert(file, name);
        }
        mounts
    }

    pub fn redirect(&mut self, file: FileId, path: &str) {
        self.redirects.insert(file, path.to_owned());
    }

    /// A file's package name, such as `/Game/Audio/Shot`.
    pub fn name(&self, file: FileId) -> &str {
        self.names.get(&file).map_or("", String::as_str)
    }

    pub fn locate<'a>(&'a self, path: &'a str) -> Option<FileId> {
        // C++ and configuration files write `SoundWave'/Game/Shot.Shot'`.
        let mut path = path.split('\'').nth(1).unwrap_or(path);
        for _ in 0..MAX_REDIRECTS {
            let package = path.split(['.', ':']).next()?;
            let file = *self.files.get(&package.to_lowercase())?;
            match self.redirects.get(&file) {
                Some(destination) => path = destination,
                None => return Some(file),
            }
        }
        None
    }

    /// The name by which code knows a class: a Blueprint's is its asset's, wherever that has moved.
    pub fn class_name<'a>(&'a self, path: &'a str) -> &'a str {
        match self.locate(path) {
            Some(file) => super::package::leaf(self.name(file)),
            None => bare_class(super::package::leaf(path)),
        }
    }
}

/// A class's name without what the Blueprint compiler adds to it.
pub fn bare_class(name: &str) -> &str {
    name.strip_suffix("_C").map_or(name, |name| name.strip_prefix("SKEL_").unwrap_or(name))
}

/// A package's path without its extension, and `None` for any other file.
pub fn package_stem(path: &str) -> Option<&str> {
    let (stem, extension) = path.rsplit_once('.')?;
    ["uasset", "umap"].iter().any(|known| extension.eq_ignore_ascii_case(known)).then_some(stem)
}
