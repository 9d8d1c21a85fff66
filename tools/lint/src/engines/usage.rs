//! Code that is no part of the game. Projects keep much that nothing runs any more.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::code::Expr;
use crate::files::{FileId, Files, has_extension};
use crate::program::{MethodId, Program};
use crate::scene::Data;
use crate::trace::{Arguments, Engine, Play, Step};
use crate::{Name, words};

pub struct Usage {
    /// Without a level these are only parts of a game, and their callers may be elsewhere.
    has_level: bool,
    mentions: OnceCell<FxHashSet<Name>>,
}

impl Usage {
    pub fn new(files: &Files, members: &[FileId]) -> Self {
        let has_level = members.iter().any(|&file| {
            let path = files.path(file);
            has_extension(path, &["unity", "umap"])
                || path.ends_with("project.godot")
                    && files.peek(file).is_some_and(|text| text.contains("run/main_scene"))
        });
        Self { has_level, mentions: OnceCell::new() }
    }

    pub fn is_whole_game(&self) -> bool {
        self.has_level
    }

    /// Why a path may never be taken.
    pub fn doubt<'a>(
        &self,
        program: &Program<'a>,
        engine: &dyn Engine<'a>,
        play: &Play,
    ) -> Option<&'static str> {
        let methods = |step: &Step| {
            step.class.map_or(&[][..], |class| program.overloads(&[class], step.function))
        };
        let is_unused = |step: &Step| {
            step.class.is_some_and(|class| engine.is_unused(class))
                && methods(step).iter().all(|&id| program[id].attribute("static").is_none())
        };
        let is_forgotten = |&id: &MethodId| {
            !may_be_called_unseen(program, engine, id)
                && !self.mentions.get_or_init(|| mentions(program)).contains(&program[id].name)
        };
        let first = methods(&play.steps[0]);
        if !self.has_level {
            None
        } else if play.steps.iter().any(is_unused) {
            Some("nothing in the game leads to a class on the way here")
        } else {
            (!first.is_empty() && first.iter().all(is_forgotten))
                .then_some("nothing names the function that leads here")
        }
    }
}

/// Whether the engine, a library or a Blueprint that is not here may call a function.
fn may_be_called_unseen<'a>(program: &Program<'a>, engine: &dyn Engine<'a>, id: MethodId) -> bool {
    let method = &program[id];
    let is_remote = engine.route(id, &Arguments::default()).is_some();
    let is_callback = method.name.starts_with('_') && !method.name.starts_with("_on_")
        || method.name.starts_with(char::is_uppercase) && words::split(&method.name)[0] == "on"
        || method.name.contains(':')
        || ["override", "virtual"].iter().any(|word| method.attribute(word).is_some());
    engine.entry(id).is_some()
        || is_callback && !is_remote
        || method
            .attribute("UFUNCTION")
            .is_some_and(|macro_| ["BlueprintCallable", "Exec"].iter().any(|word| macro_.has(word)))
}

/// Every name and string in the project's code and scenes.
fn mentions(program: &Program<'_>) -> FxHashSet<Name> {
    let mut names = FxHashSet::default();
    let mut note = |expression: &Expr| {
        let Some(word) = expression.word() else { return };
        let function = (program.spelling.function)(word.trim_start_matches("Execute_"));
        names.insert(if function.len() == word.len() { word } else { function.into() });
    };
    for class in program.types().map(|class| &program[class]) {
        class.visit(&mut note);
        for field in class.fields() {
            let given = field.attributes.iter().flat_map(|attribute| &attribute.arguments);
            let values = given.map(|given| &given.value).chain(&field.value);
            values.for_each(|value| value.visit(&mut note));
        }
    }
    for node in program.scenes.nodes() {
        for (_, data) in &program.scenes.node(node).properties {
            data.visit(&mut |data| names.extend(Data::text(data)));
        }
    }
    names
}
