//! One project's classes and scenes, joined across files.

mod scenes;
mod visit;

use rustc_hash::FxHashMap;

pub use self::scenes::{NodeId, Scenes, reached};
use crate::Name;
use crate::code::{Attribute, Class, Expr, Function, Stmt, Variable};
use crate::files::{FileId, Files, Place, stem};
use crate::scene::{Data, Scene};

/// No real class has more ancestors, and a cycle of bases ends here.
const MAX_LINEAGE: usize = 64;
/// How many of a class's objects stand for all of them.
pub const MAX_INSTANCES: usize = 48;
/// How many copies of one prefab's object are among those.
const COPIES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodId(pub u32);

/// A class, with all of its parts.
pub struct Type<'a> {
    /// A script with no name has its file's.
    pub name: Name,
    pub parts: Vec<&'a Class>,
    /// Itself, and then its ancestors and interfaces in the project.
    pub lineage: Vec<TypeId>,
    /// Its ancestors that belong to the engine, without any prefix letter.
    pub natives: Vec<Name>,
    pub descendants: Vec<TypeId>,
    /// Objects in scenes that have it or a descendant.
    pub instances: Vec<NodeId>,
    fields: FxHashMap<Name, &'a Variable>,
    methods: FxHashMap<Name, Vec<MethodId>>,
}

/// A function, with its declaration and its definition together.
pub struct Method<'a> {
    pub owner: TypeId,
    pub name: Name,
    pub declaration: &'a Function,
    pub definition: &'a Function,
}

/// How an engine spells things.
pub struct Spelling<'a> {
    /// A class's name as assets have it.
    pub class: fn(&str) -> &str,
    /// A function's name as its callers have it.
    pub function: fn(&str) -> &str,
    /// The file that a path in a script names.
    pub locate: &'a (dyn Fn(FileId, &str) -> Option<FileId> + Sync),
}

pub struct Program<'a> {
    pub files: &'a Files,
    pub scenes: Scenes<'a>,
    pub spelling: Spelling<'a>,
    types: Vec<Type<'a>>,
    methods: Vec<Method<'a>>,
    by_name: FxHashMap<Name, Vec<TypeId>>,
    by_file: FxHashMap<FileId, TypeId>,
    methods_by_name: FxHashMap<Name, Vec<MethodId>>,
    holders: FxHashMap<Name, Vec<TypeId>>,
}

impl<'a> Program<'a> {
    pub fn new(
        files: &'a Files,
        classes: &'a [Class],
        scenes: &'a [Scene],
        spelling: Spelling<'a>,
    ) -> Self {
        let mut program = Self {
            files,
            scenes: Scenes::new(scenes),
            spelling,
            types: Vec::new(),
            methods: Vec::new(),
            by_name: FxHashMap::default(),
            by_file: FxHashMap::default(),
            methods_by_name: FxHashMap::default(),
            holders: FxHashMap::default(),
        };
        let mut partial = FxHashMap::default();
        for class in classes {
            let id = match attribute(&class.attributes, "partial") {
                Some(_) => *partial.entry(class.name).or_insert_with(|| program.declare(class)),
                None => program.declare(class),
            };
            program.add_part(id, class);
        }
        program.link_bases();
        program.find_instances();
        program
    }

    pub fn types(&self) -> impl Iterator<Item = TypeId> + use<> {
        (0..self.types.len() as u32).map(TypeId)
    }

    pub fn methods(&self) -> impl Iterator<Item = MethodId> + use<> {
        (0..self.methods.len() as u32).map(MethodId)
    }

    /// The class that a name means in a file. Of several, the nearest in the folders.
    pub fn find(&self, name: Name, from: FileId) -> Option<TypeId> {
        match self.by_name.get(&name)?.as_slice() {
            &[only] => Some(only),
            several => several.iter().copied().rev().max_by_key(|&id| {
                let paths = [from, self[id].place().file].map(|file| self.files.path(file).bytes());
                let [here, there] = paths;
                here.zip(there).take_while(|(a, b)| a == b).count()
            }),
        }
    }

    /// The class that a script or a Blueprint defines.
    pub fn script(&self, file: FileId) -> Option<TypeId> {
        self.by_file.get(&file).copied()
    }

    pub fn type_of(&self, id: NodeId) -> Option<TypeId> {
        let node = self.scenes.node(id);
        node.script.map_or_else(|| self.find(node.class, node.place.file), |file| self.script(file))
    }

    /// A field, and the class that declares it.
    pub fn field(&self, id: TypeId, name: Name) -> Option<(TypeId, &'a Variable)> {
        self[id].lineage.iter().find_map(|&id| Some((id, *self[id].fields.get(&name)?)))
    }

    /// Every class that declares a field of this name.
    pub fn holders(&self, field: Name) -> &[TypeId] {
        self.holders.get(&field).map_or(&[], Vec::as_slice)
    }

    /// The overloads that the first of some classes to have any has.
    pub fn overloads(&self, lineage: &[TypeId], name: Name) -> &[MethodId] {
        lineage.iter().find_map(|&id| self[id].methods.get(&name)).map_or(&[], Vec::as_slice)
    }

    pub fn methods_named(&self, name: Name) -> &[MethodId] {
        self.methods_by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    /// Whether a class descends from any of the engine's, given with spaces between.
    pub fn is_a(&self, id: TypeId, natives: &str) -> bool {
        natives.split(' ').any(|wanted| self[id].natives.iter().any(|native| native == wanted))
    }

    /// A node's saved value, or else the default that its class inherits from another asset.
    pub fn property(&self, id: NodeId, name: &str) -> Option<(NodeId, &'a Data)> {
        let lineage = self.type_of(id).map_or(&[][..], |class| &self[class].lineage);
        let defaults = lineage.iter().filter_map(|&base| self.scenes.root(self[base].place().file));
        [id].into_iter().chain(defaults).find_map(|id| Some((id, self.scenes.node(id).get(name)?)))
    }

    /// A file's name, without its folder or extension.
    pub fn stem(&self, file: FileId) -> &'a str {
        stem(self.files.path(file))
    }

    fn declare(&mut self, class: &'a Class) -> TypeId {
        let id = TypeId(self.types.len() as u32);
        let bare = Name::from((self.spelling.class)(&class.name));
        let is_script = class.name.is_empty() && attribute(&class.attributes, "partial").is_none();
        if !is_script {
            self.by_name.entry(class.name).or_default().push(id);
        }
        if bare != class.name {
            self.by_name.entry(bare).or_default().push(id);
        }
        self.types.push(Type {
            name: if is_script { self.stem(class.place.file).into() } else { class.name },
            parts: Vec::new(),
            lineage: Vec::new(),
            natives: Vec::new(),
            descendants: Vec::new(),
            instances: Vec::new(),
            fields: FxHashMap::default(),
            methods: FxHashMap::default(),
        });
        id
    }

    fn add_part(&mut self, owner: TypeId, class: &'a Class) {
        if class.name == self.stem(class.place.file) || self.script(class.place.file).is_none() {
            self.by_file.insert(class.place.file, owner);
        }
        let whole = &mut self.types[owner.0 as usize];
        whole.parts.push(class);
        for field in &class.fields {
            if whole.fields.insert(field.name, field).is_none() {
                self.holders.entry(field.name).or_default().push(owner);
            }
        }
        for function in &class.functions {
            let name = Name::from((self.spelling.function)(&function.name));
            let overloads = whole.methods.entry(name).or_default();
            let other_half = overloads
                .iter()
                .map(|id| id.0 as usize)
                .find(|&index| self.methods[index].is_completed_by(function));
            match (other_half.map(|index| &mut self.methods[index]), &function.body) {
                (Some(method), Some(_)) => method.definition = function,
                (Some(method), None)
                    if method.declaration.name == name && name != function.name =>
                {
                    if method.declaration.body.is_some() {
                        method.declaration = function;
                    }
                }
                (Some(method), None) => method.declaration = function,
                (None, _) => {
                    let id = MethodId(self.methods.len() as u32);
                    self.methods.push(Method {
                        owner,
                        name,
                        declaration: function,
                        definition: function,
                    });
                    overloads.push(id);
                    self.methods_by_name.entry(name).or_default().push(id);
                }
            }
        }
    }

    fn link_bases(&mut self) {
        for id in self.types() {
            let (mut lineage, mut natives, mut next) = (vec![id], Vec::new(), 0);
            while let Some(&current) = lineage.get(next).filter(|_| next < MAX_LINEAGE) {
                for part in &self[current].parts {
                    for &base in &part.bases {
                        let located =
                            || self.script((self.spelling.locate)(part.place.file, &base)?);
                        match self.find(base, part.place.file).or_else(located) {
                            Some(found) if !lineage.contains(&found) => lineage.push(found),
                            _ => natives.extend([base, (self.spelling.class)(&base).into()]),
                        }
                    }
                }
                next += 1;
            }
            for ancestor in &lineage[1..] {
                self.types[ancestor.0 as usize].descendants.push(id);
            }
            let class = &mut self.types[id.0 as usize];
            (class.lineage, class.natives) = (lineage, natives);
        }
    }

    fn find_instances(&mut self) {
        let mut nodes: Vec<_> =
            self.scenes.nodes().filter_map(|id| Some((id, self.type_of(id)?))).collect();
        // Originals come before their copies in other scenes.
        nodes.sort_by_key(|&(id, _)| self.scenes.node(id).place.file != self.scenes.file(id));
        let mut copies: FxHashMap<(Place, TypeId), usize> = FxHashMap::default();
        for (node, class) in nodes {
            let count = copies.entry((self.scenes.node(node).place, class)).or_default();
            *count += 1;
            for id in self[class].lineage.clone().into_iter().filter(|_| *count <= COPIES) {
                let instances = &mut self.types[id.0 as usize].instances;
                if instances.len() < MAX_INSTANCES {
                    instances.push(node);
                }
            }
        }
    }
}

impl<'a> std::ops::Index<TypeId> for Program<'a> {
    type Output = Type<'a>;

    fn index(&self, id: TypeId) -> &Type<'a> {
        &self.types[id.0 as usize]
    }
}

impl<'a> std::ops::Index<MethodId> for Program<'a> {
    type Output = Method<'a>;

    fn index(&self, id: MethodId) -> &Method<'a> {
        &self.methods[id.0 as usize]
    }
}

impl<'a> Type<'a> {
    pub fn place(&self) -> Place {
        self.parts[0].place
    }

    pub fn fields(&self) -> impl Iterator<Item = &'a Variable> {
        self.parts.iter().flat_map(|part| &part.fields)
    }

    pub fn functions(&self) -> impl Iterator<Item = &'a Function> {
        self.parts.iter().flat_map(|part| &part.functions)
    }
}

impl<'a> Method<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a Attribute> {
        let halves = [self.declaration, self.definition];
        halves.into_iter().find_map(|function| attribute(&function.attributes, name))
    }

    pub fn body(&self) -> &'a [Stmt] {
        self.definition.body.as_deref().unwrap_or_default()
    }

    /// Whether a function is another declaration of this, or the definition that it lacks.
    fn is_completed_by(&self, function: &Function) -> bool {
        let classes = |function: &Function| -> Vec<_> {
            function.parameters.iter().map(|parameter| parameter.class).collect()
        };
        (function.body.is_none() || self.definition.body.is_none())
            && classes(function) == classes(self.declaration)
    }
}

pub fn attribute<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.name == name)
}

impl Attribute {
    /// Whether it has a bare word, a string or an enumerator among its unnamed arguments.
    pub fn has(&self, word: &str) -> bool {
        let mut unnamed = self.arguments.iter().filter(|argument| argument.name.is_none());
        unnamed.any(|argument| argument.value.word().is_some_and(|given| given == word))
    }

    /// A named argument, if it is a word.
    pub fn get(&self, name: &str) -> Option<Name> {
        let mut arguments = self.arguments.iter();
        arguments.find(|argument| argument.name.is_some_and(|given| given == name))?.value.word()
    }

    pub fn is_set(&self, name: &str, to: bool) -> bool {
        self.get(name).is_some_and(|word| word == if to { "true" } else { "false" })
    }
}

impl Expr {
    /// The last word of a name, a string or a constant.
    pub fn word(&self) -> Option<Name> {
        match *self {
            Self::Name(word) | Self::Text(word) | Self::Member(_, word) => Some(word),
            Self::Bool(value) => Some(if value { "true" } else { "false" }.into()),
            _ => None,
        }
    }
}
