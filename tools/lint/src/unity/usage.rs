//! Which scripts and prefabs are in the game at all. Projects keep many that no scene has.

use rustc_hash::FxHashSet;

use super::network;
use crate::code::Expr;
use crate::files::FileId;
use crate::program::{NodeId, Program, TypeId, reached};

/// Where something that could not be read may lead anywhere, all is taken to be used.
#[derive(Default)]
pub struct Usage {
    loaded: Option<FxHashSet<FileId>>,
    /// The classes that are on nothing that is loaded, and that no code adds.
    pub unused: FxHashSet<TypeId>,
}

impl Usage {
    pub fn new(program: &Program<'_>, root: &str) -> Self {
        let is_networked = |loaded: &FxHashSet<FileId>| {
            placed(program, loaded).any(|class| network::is_network_behaviour(program, class))
        };
        // A game that is only ever run in the editor need not list its scenes.
        let built = loaded_files(program, &built_scenes(program, root)).filter(is_networked);
        let Some(loaded) = built.or_else(|| loaded_files(program, &all_scenes(program, root)))
        else {
            return Self::default();
        };
        let mut used: FxHashSet<TypeId> = placed(program, &loaded).collect();
        for class in program.types() {
            program[class].visit(&mut |expression| {
                if let Expr::Call(call) = expression
                    && call.callee.word().is_some_and(|name| name == "AddComponent")
                {
                    used.extend(
                        call.type_argument.and_then(|name| program.find(name, call.place.file)),
                    );
                }
            });
        }
        let used: FxHashSet<TypeId> =
            used.iter().flat_map(|&class| &program[class].lineage).copied().collect();
        let unused = program.types().filter(|class| !used.contains(class)).collect();
        Self { loaded: Some(loaded), unused }
    }

    pub fn has(&self, program: &Program<'_>, node: NodeId) -> bool {
        self.loaded.as_ref().is_none_or(|loaded| loaded.contains(&program.scenes.file(node)))
    }
}

fn placed<'p>(
    program: &'p Program<'_>,
    loaded: &'p FxHashSet<FileId>,
) -> impl Iterator<Item = TypeId> + 'p {
    let nodes = program.scenes.nodes().filter(|&node| loaded.contains(&program.scenes.file(node)));
    nodes.filter_map(|node| program.type_of(node))
}

/// The paths of the scenes in the build's list. A game with addressable scenes has others too.
fn built_scenes(program: &Program<'_>, root: &str) -> Vec<String> {
    let list = program.files.find(&format!("{root}ProjectSettings/EditorBuildSettings.asset"));
    let text = list.and_then(|file| program.files.peek(file)).unwrap_or_default();
    let paths = text.lines().filter_map(|line| line.trim().strip_prefix("path: "));
    paths.filter(|_| !text.contains("addressable")).map(|path| format!("{root}{path}")).collect()
}

/// A large scene is often left out of a repository while its `.meta` file stays.
fn all_scenes(program: &Program<'_>, root: &str) -> Vec<String> {
    let paths = program.files.iter().map(|(_, path)| path.strip_suffix(".meta").unwrap_or(path));
    paths
        .filter(|path| path.starts_with(root) && path.ends_with(".unity"))
        .map(Into::into)
        .collect()
}

/// Some scenes, whatever can be loaded by name, and all that those lead to. `None` if any of them
/// is missing or wholly unread.
fn loaded_files(program: &Program<'_>, scenes: &[String]) -> Option<FxHashSet<FileId>> {
    let files = program.files;
    let mut entries: Vec<FileId> =
        scenes.iter().map(|path| files.find(path)).collect::<Option<_>>()?;
    entries.first()?;
    let references = program.scenes.references();
    entries.extend(references.keys().filter(|&&file| {
        let path = files.path(file);
        !path.ends_with(".unity") && (!path.ends_with(".prefab") || path.contains("Resources/"))
    }));
    let loaded = reached(&references, entries);
    let is_lost = |(path, _): &(String, String)| {
        let file =
            files.find(path).filter(|_| path.ends_with(".unity") || path.ends_with(".prefab"));
        file.is_some_and(|file| loaded.contains(&file) && program.scenes.root(file).is_none())
    };
    (!files.unread().iter().any(is_lost)).then_some(loaded)
}
