use tempfile::TempDir;

use super::*;

fn project(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let location = folder.path().join(path);
        fs::create_dir_all(location.parent().unwrap()).unwrap();
        fs::write(location, text).unwrap();
    }
    folder
}

fn paths(root: &Path) -> Vec<String> {
    Files::list(root).iter().map(|(_, path)| path.to_owned()).collect()
}

/// Reads every file as text, and gives each `path: reason` that is then unread.
fn unread(root: &Path) -> Vec<String> {
    let files = Files::list(root);
    files.iter().for_each(|(file, _)| drop(files.text(file)));
    files.unread().iter().map(|(path, reason)| format!("{path}: {reason}")).collect()
}

#[test]
fn ignore_files_need_no_repository() {
    let folder = project(&[
        (".gitignore", "\u{feff}*.gen.cs\r\n[broken\r\n"),
        (".p4ignore", "Old\\Code\\\n"),
        (".ignore", "/Scratch\n"),
        ("a.gen.cs", ""),
        ("Old/Code/a.cs", ""),
        ("Scratch/a.cs", ""),
        ("Game/.gitignore", "!b.gen.cs\n"),
        ("Game/b.gen.cs", ""),
        ("Game/Scratch/c.cs", ""),
    ]);
    assert_eq!(paths(folder.path()), ["Game/Scratch/c.cs", "Game/b.gen.cs"]);
}

#[test]
fn outer_ignore_files_count_only_within_a_repository() {
    let folder = project(&[
        (".gitignore", "*\n"),
        ("loose/a.cs", ""),
        ("repo/.git/HEAD", ""),
        ("repo/.gitignore", "b.cs\nvendor/\n"),
        ("repo/game/a.cs", ""),
        ("repo/game/b.cs", ""),
        ("repo/vendor/game/b.cs", ""),
    ]);
    assert_eq!(paths(&folder.path().join("loose")), ["a.cs"]);
    assert_eq!(paths(&folder.path().join("repo/game")), ["a.cs"]);
    assert_eq!(paths(&folder.path().join("repo/vendor/game")), ["b.cs"]);
}

#[test]
fn build_folders_are_skipped_only_beside_their_project() {
    let kept = [
        "godot/target/a.gd",
        "rust/Cargo.toml",
        "unity/Assets/Library/a.cs",
        "unity/ProjectSettings/a.asset",
        "unreal/Game.uproject",
        "unreal/Source/Saved/a.cpp",
    ];
    let skipped = [
        "godot/.godot/a.gd",
        "godot/notes/.gdignore",
        "godot/notes/a.gd",
        "rust/target/a.rs",
        "unity/Assets/Samples~/a.cs",
        "unity/Library/a.cs",
        "unity/Temp/a.cs",
        "unreal/Intermediate/a.cpp",
        "unreal/Saved/a.uasset",
    ];
    let files: Vec<_> = kept.iter().chain(&skipped).map(|path| (*path, "")).collect();
    assert_eq!(paths(project(&files).path()), kept);
}

#[test]
fn pointers_binaries_and_huge_files_are_unread() {
    let folder = project(&[
        ("binary.unity", "\0\0\0\u{9c}scene"),
        ("fine.cs", "class A {}"),
        ("pointer.uasset", "version https://git-lfs.github.com/spec/v1\r\noid sha256:0\r\nsize 9"),
    ]);
    File::create(folder.path().join("huge.cs")).unwrap().set_len((MAX_MIB << 20) + 1).unwrap();
    let reasons = [
        "binary.unity: not a text file",
        "huge.cs: larger than the limit of 256 MiB",
        "pointer.uasset: large-file pointer",
    ];
    assert_eq!(unread(folder.path()), reasons);
}

#[test]
fn a_small_file_is_opened_at_its_start() {
    let folder = project(&[("a.uasset", "header")]);
    let file = Files::list(folder.path()).open(FileId(0)).unwrap();
    assert_eq!(io::read_to_string(file).unwrap(), "header");
}

#[test]
fn a_folder_that_cannot_be_listed_is_unread() {
    let folder = project(&[]);
    assert_eq!(unread(&folder.path().join("gone")), [".: cannot be read: entity not found"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_loops_end() {
    let folder = project(&[("game/code/a.cs", ""), ("shared/b.cs", ""), ("other/c.cs", "")]);
    let root = folder.path().join("game");
    let links = [
        ("alias", "code"),
        ("code/up", "../.."),
        ("common", "../shared"),
        ("../shared/again", "."),
        ("self.cs", "self.cs"),
        ("gone", "nowhere"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    assert_eq!(paths(&root), ["code/a.cs", "common/b.cs", "self.cs"]);
    let broken = ["gone", "self.cs"].map(|path| format!("{path}: {}", walk::BROKEN_LINK));
    assert_eq!(unread(&root), broken);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_never_waited_for() {
    let folder = project(&[]);
    let pipes = [".gitignore", "pipe.cs"].map(|name| folder.path().join(name));
    assert!(std::process::Command::new("mkfifo").args(pipes).status().unwrap().success());
    assert_eq!(unread(folder.path()), ["pipe.cs: not a regular file"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_unicode_is_still_read() {
    use std::os::unix::ffi::OsStrExt;
    let folder = project(&[]);
    let inner = folder.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&inner).unwrap();
    fs::write(inner.join("a.cs"), "class A {}").unwrap();
    let files = Files::list(folder.path());
    assert_eq!(files.text(files.find("caf%E9/a.cs").unwrap()).unwrap(), "class A {}");
}

#[test]
fn a_panic_in_one_reader_leaves_its_file_unread_and_the_rest_read() {
    use rayon::prelude::*;

    let folder = project(&[("a.cs", "1"), ("b.cs", "one"), ("c.cs", "3")]);
    let files = Files::list(folder.path());
    let read = |(file, path)| {
        files.attempt(path, || Some(files.text(file)?.parse::<u8>().expect("a number")))
    };
    let numbers: Vec<_> = Vec::from_iter(files.iter()).into_par_iter().filter_map(read).collect();
    assert_eq!(numbers, [1, 3]);
    let [(path, reason)] = &files.unread()[..] else { panic!("{:?}", files.unread()) };
    assert_eq!(path, "b.cs");
    assert!(reason.starts_with("a bug in the lint stopped it here: a number"), "{reason}");
}
