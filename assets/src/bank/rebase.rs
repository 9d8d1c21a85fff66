//! Keeps a sound's relative path pointing at the same file when its bank moves.

use std::path::{Component, Path};

/// Rewrites `path`, which is relative to the folder `from`, to be relative to the folder `to`.
/// Both folders are canonical.
pub(super) fn rebase(path: &str, from: &Path, to: &Path) -> String {
    if path.is_empty() || Path::new(path).has_root() {
        return path.to_owned();
    }
    // Only leading `..`s are folded away: a later one may follow a symbolic link.
    let (mut from, mut path) = (from, path);
    while let (Some(rest), Some(parent)) = (path.strip_prefix("../"), from.parent()) {
        (from, path) = (parent, rest.trim_start_matches('/'));
    }
    let target = from.join(path);
    let common = to.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    if common == 0 {
        // No relative path leads to another Windows drive.
        return target.to_string_lossy().into_owned();
    }
    let up = to.components().skip(common).map(|_| Component::ParentDir);
    let parts = up.chain(target.components().skip(common));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_takes_the_shortest_way_to_the_same_file() {
        let moved = |path, to| rebase(path, Path::new("/game/audio"), Path::new(to));
        assert_eq!(moved("sfx/a.wav", "/game/audio"), "sfx/a.wav");
        assert_eq!(moved("sfx/a.wav", "/game/audio/sfx"), "a.wav");
        assert_eq!(moved("a.wav", "/game/out/server"), "../../audio/a.wav");
        assert_eq!(moved("../sfx/a.wav", "/game"), "sfx/a.wav");
        assert_eq!(moved("/library/a.wav", "/game"), "/library/a.wav");
    }
}
