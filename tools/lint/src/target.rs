//! What a path on the command line asks to have audited.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::files::{self, Files, has_extension, name_of};

/// Code and assets, which mean little without the rest of their project.
const PROJECT_PARTS: &[&str] = &[
    "asset", "c", "cc", "cpp", "cs", "cxx", "gd", "h", "hh", "hpp", "inl", "prefab", "rs", "scn",
    "tres", "tscn", "uasset", "umap", "unity",
];

pub struct Target {
    /// The folder to which the report's paths are relative, with links resolved.
    pub root: PathBuf,
    scope: Scope,
}

enum Scope {
    Folder,
    /// The whole project is read, and only what involves this path in it is reported.
    Part(String),
    /// A file that stands alone, such as a bank, with any header of the same name.
    Alone(Vec<PathBuf>),
}

impl Target {
    pub fn new(path: &Path) -> Result<Self, Error> {
        let unusable = |error: std::io::Error| match error.kind() {
            std::io::ErrorKind::NotFound => Error::new(path, "no such file or folder"),
            kind => Error::new(path, format!("cannot be read: {kind}")),
        };
        let real = fs::canonicalize(path).map_err(unusable)?;
        if real.is_dir() {
            fs::read_dir(&real).map_err(unusable)?;
            return Ok(Self { root: real, scope: Scope::Folder });
        }
        if !real.is_file() {
            return Err(Error::new(path, "is a pipe or a device, and a file or folder is needed"));
        }
        let folder = real.parent().unwrap_or(&real).to_owned();
        if is_manifest(&real) {
            return Ok(Self { root: folder, scope: Scope::Folder });
        }
        if !is_project_part(&real) {
            return Ok(Self { root: folder, scope: Scope::Alone(vec![real]) });
        }
        let is_rust = has_extension(&real.to_string_lossy(), &["rs"]);
        let project = folder.ancestors().find(|folder| match is_rust {
            true => folder.join("Cargo.toml").is_file(),
            false => is_engine_project(folder),
        });
        Ok(match project {
            Some(root) => {
                let names = real.iter().skip(root.iter().count()).map(name_of);
                let part = names.collect::<Vec<_>>().join("/");
                Self { root: root.to_owned(), scope: Scope::Part(part) }
            }
            None => {
                let header = Some(real.with_extension("h"));
                let header = header.filter(|header| *header != real && files::open(header).is_ok());
                Self {
                    root: folder,
                    scope: Scope::Alone(header.into_iter().chain([real]).collect()),
                }
            }
        })
    }

    pub fn files(&self, excluded: &dyn Fn(&str, bool) -> bool) -> Files {
        match &self.scope {
            Scope::Folder | Scope::Part(_) => Files::list_except(&self.root, excluded),
            Scope::Alone(files) => Files::only(&self.root, files),
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.scope, Scope::Folder)
    }

    /// Whether it is a file that is audited with no project around it.
    pub fn is_alone(&self) -> bool {
        matches!(self.scope, Scope::Alone(_))
    }

    /// Whether it is a file that only its content could show to be ours, as with a bank or a trace.
    pub fn is_unknown(&self) -> bool {
        matches!(&self.scope, Scope::Alone(files) if !files.iter().any(|file| is_project_part(file)))
    }

    /// The one path of a project that is reported on, if not all are.
    pub fn part(&self) -> Option<&str> {
        if let Scope::Part(path) = &self.scope { Some(path) } else { None }
    }
}

fn is_project_part(path: &Path) -> bool {
    has_extension(&path.to_string_lossy(), PROJECT_PARTS)
}

/// Whether a file stands for the folder that it is in.
fn is_manifest(path: &Path) -> bool {
    has_extension(&path.to_string_lossy(), &["uproject", "uplugin", "sln", "csproj"])
        || path.ends_with("project.godot")
        || path.ends_with("Cargo.toml")
}

fn is_engine_project(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    folder.join("project.godot").is_file()
        || folder.join("Assets").is_dir() && folder.join("ProjectSettings").is_dir()
        || entries.any(|entry| has_extension(&name_of(&entry.file_name()), &["uproject"]))
}
