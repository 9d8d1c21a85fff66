//! Audits Unreal, Unity and Godot projects: reads each, traces its plays and applies the rules.

mod audit;
mod projects;
mod sites;
mod usage;
mod view;

use rayon::prelude::*;

pub use self::audit::Audit;
use self::projects::{Kind, Project};
use self::usage::Usage;
use crate::code::{self, Class, Language};
use crate::files::{FileId, Files};
use crate::findings::Findings;
use crate::program::{Program, Spelling};
use crate::trace::{self, Engine};
use crate::{godot, rules, unity, unreal};

pub fn audit(files: &Files, findings: &mut Findings) {
    for project in projects::find(files) {
        files.attempt(project.root.strip_suffix('/').unwrap_or("."), || {
            audit_project(files, &project, findings);
            Some(())
        });
    }
}

fn audit_project(files: &Files, project: &Project<'_>, findings: &mut Findings) {
    let mut classes = read_code(files, project);
    let (root, members) = (project.root, project.members.as_slice());
    let as_written = |locate| Spelling { class: |name| name, function: |name| name, locate };
    match project.kind {
        Kind::Unreal => {
            let mut assets = unreal::assets::read(files, root, members);
            classes.append(&mut assets.classes);
            let locate = &|_, path: &str| assets.locate(path);
            let spelling =
                Spelling { class: unreal::bare_class, function: unreal::bare_function, locate };
            let program = Program::new(files, &classes, &assets.scenes, spelling);
            check(project, &program, &unreal::Unreal::new(&program), findings);
        }
        Kind::Unity => {
            let scenes = unity::assets::read(files, root, members);
            let program = Program::new(files, &classes, &scenes, as_written(&|_, _| None));
            check(project, &program, &unity::Unity::new(&program, root), findings);
        }
        Kind::Godot => {
            list_other_scripts(files, members);
            let assets = godot::assets::read(files, root, members);
            let locate = |from, path: &str| assets.locate(files, from, path);
            let program = Program::new(files, &classes, &assets.scenes, as_written(&locate));
            check(project, &program, &godot::Godot::new(&program, &assets.autoloads), findings);
        }
    }
    // Freeing a large game's code takes long enough to be worth sharing out.
    classes.into_par_iter().for_each(drop);
}

fn read_code(files: &Files, project: &Project<'_>) -> Vec<Class> {
    let language = project.kind.language();
    let is_source = |&&file: &&FileId| {
        let path = files.path(file);
        Language::of(path) == Some(language) && !project.is_vendored(path)
    };
    let sources = project.members.par_iter().filter(is_source);
    let read = |&file| files.attempt(files.path(file), || Some(code::read(files, file, language)));
    sources.filter_map(read).flatten_iter().collect()
}

/// Godot's C# is not traced, so a script that has to do with sound must not pass as clean.
fn list_other_scripts(files: &Files, members: &[FileId]) {
    for &file in
        members.iter().filter(|&&file| Language::of(files.path(file)) == Some(Language::CSharp))
    {
        if files.text(file).is_some_and(|text| text.contains("AudioStreamPlayer")) {
            files.mark_unread(file, "C# in a Godot project is not audited");
        }
    }
}

fn check<'a>(
    project: &Project<'_>,
    program: &'a Program<'a>,
    engine: &dyn Engine<'a>,
    findings: &mut Findings,
) {
    let mut traced = trace::trace(program, engine);
    traced.plays.retain(|play| !project.is_vendored(program.files.path(play.site().place.file)));
    let is_engines = |class| {
        program.is_a(
            class,
            "Actor ActorComponent Character MonoBehaviour NetworkBehaviour Node Node2D Node3D",
        )
    };
    let is_empty =
        traced.plays.is_empty() && traced.unreached.is_empty() && !program.types().any(is_engines);
    if project.has_manifest || !is_empty {
        let what = if project.has_manifest { "project" } else { "files" };
        let place =
            project.root.strip_suffix('/').map(|root| format!(" in {root}")).unwrap_or_default();
        findings.subjects.push(format!("the {:?} {what}{place}", project.kind));
    }
    let audit = Audit::new(program, engine, &traced, Usage::new(program.files, &project.members));
    rules::ENGINE_RULES.iter().for_each(|(_, check)| check(&audit));
    findings.sites.extend(sites::list(&audit));
    findings.findings.extend(audit.into_findings());
}
