//! Packages are made by the writer in `tests/packages`, and each is read in every layout.

mod bad_input;
mod blueprints;
#[path = "../../../../tests/packages/mod.rs"]
mod packages;
mod print;
mod scenes;

use super::Assets;
use crate::files::Files;
use crate::scene::{Data, Node};
use packages::{Asset, Layout};

const ACTOR: &str = "/Script/Engine.Actor";

struct Project {
    files: Files,
    assets: Assets,
}

impl Project {
    fn read(folder: &std::path::Path) -> Self {
        let files = Files::list(folder);
        let members: Vec<_> = files.iter().map(|(file, _)| file).collect();
        Self { assets: super::read(&files, "", &members), files }
    }

    fn in_each_layout(assets: &[Asset]) -> [Self; 3] {
        Layout::ALL.map(|layout| {
            let folder = tempfile::tempdir().unwrap();
            assets.iter().for_each(|asset| asset.save(folder.path(), layout));
            Self::read(folder.path())
        })
    }

    fn file(&self, path: &str) -> Data {
        Data::File(self.assets.locate(path).expect(path))
    }

    fn nodes(&self, path: &str) -> &[Node] {
        let scene =
            self.assets.scenes.iter().find(|scene| Some(scene.file) == self.assets.locate(path));
        &scene.expect(path).nodes
    }

    fn unread(&self) -> Vec<String> {
        self.files.unread().into_iter().map(|(_, reason)| reason).collect()
    }
}

fn text(text: &str) -> Data {
    Data::Text(text.into())
}
