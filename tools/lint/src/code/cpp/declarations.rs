//! C++'s classes, their members, and what is declared outside them.

use rustc_hash::FxHashMap;

use super::{declared, macros, path, reflection, unwrap_declarator};
use crate::Name;
use crate::code::build::*;
use crate::code::kinds::{Field, Kind};
use crate::code::lower::Lowering;
use crate::code::syntax::Node;
use crate::code::{Attribute, Expr, Stmt};

/// Where declarations are being read.
#[derive(Default)]
struct Scope {
    /// The class whose body this is, and the access level that is in force.
    class: Option<(usize, &'static str)>,
    /// The classes that hold out-of-line definitions, by name.
    parts: FxHashMap<Name, usize>,
}

impl Scope {
    /// The class that a declaration belongs to, given the path of its name.
    fn owner(&mut self, lowering: &mut Lowering, path: &[Node], line: u32) -> usize {
        let name = match (self.class, path) {
            (Some((class, _)), _) => return class,
            (None, [.., owner, _]) => owner.name(),
            _ => Name::default(),
        };
        *self.parts.entry(name).or_insert_with(|| {
            let mut part = class(name, lowering.line(line));
            part.attributes.push(flag("partial"));
            lowering.add_class(part)
        })
    }
}

pub fn file<'a>(lowering: &mut Lowering<'a>, root: Node<'a>) {
    let mut scope = Scope::default();
    members(lowering, root, &mut scope);
    for mark in &lowering.prepared.marks {
        if !root.slice(mark.name.start, mark.name.end).starts_with(macros::TAG_DEFINITION) {
            continue;
        }
        let arguments = reflection::arguments(root.slice(mark.arguments.start, mark.arguments.end));
        if let [name, tag, ..] = &arguments[..]
            && let (Expr::Name(name), Expr::Name(tag)) = (&name.value, &tag.value)
        {
            let field = variable(*name, None, Some(Expr::Text(*tag)), lowering.line(mark.line));
            let owner = scope.owner(lowering, &[], mark.line);
            lowering.classes[owner].fields.push(field);
        }
    }
}

fn members<'a>(lowering: &mut Lowering<'a>, list: Node<'a>, scope: &mut Scope) {
    lowering.nested(1, list, |lowering| {
        for node in list.children() {
            match node.kind() {
                Kind::Access => {
                    let level =
                        ["public", "protected"].into_iter().find(|level| *level == node.text());
                    scope.class = scope.class.map(|(class, _)| (class, level.unwrap_or("private")));
                }
                Kind::Class => class_definition(lowering, node),
                // A friend is no member.
                Kind::Scope
                    if node.text().starts_with("friend")
                        && node.child(Kind::Function).is_none() => {}
                Kind::Scope | Kind::Error | Kind::Block => members(lowering, node, scope),
                Kind::Declaration | Kind::Function => declaration(lowering, node, scope),
                Kind::If
                | Kind::While
                | Kind::ForEach
                | Kind::Switch
                | Kind::Return
                | Kind::Inline => {
                    lowering.stray(node);
                }
                _ => {}
            }
        }
    });
}

pub fn class_definition<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) {
    let Some(body) = node.field(Field::Body) else { return };
    let name = node.field(Field::Name).map(|name| last_name(name).0.name());
    let mut class = class(name.unwrap_or_default(), lowering.place(node));
    let bases = node.all(Kind::Bases).flat_map(Node::children).map(|base| last_name(base).0);
    class.bases.extend(bases.filter(|base| base.kind() == Kind::Identifier).map(Node::name));
    class.attributes.extend(reflected(lowering, node).chain([flag("partial")]));
    let access = if node.text().starts_with("class") { "private" } else { "public" };
    let mut scope = Scope { class: Some((lowering.add_class(class), access)), ..Scope::default() };
    members(lowering, body, &mut scope);
}

/// The reflection macros ahead of a declaration.
fn reflected<'a>(
    lowering: &Lowering<'a>,
    node: Node<'a>,
) -> impl Iterator<Item = Attribute> + use<'a> {
    lowering.prepared.marks_on(node.start()).filter_map(move |mark| {
        let name = node.slice(mark.name.start, mark.name.end);
        let arguments = reflection::arguments(node.slice(mark.arguments.start, mark.arguments.end));
        (!name.starts_with(macros::TAG_DEFINITION))
            .then(|| Attribute { name: name.into(), arguments })
    })
}

fn declaration<'a>(lowering: &mut Lowering<'a>, node: Node<'a>, scope: &mut Scope) {
    node.all(Kind::Class).for_each(|class| class_definition(lowering, class));
    let modifiers: Vec<_> = node.all(Kind::Modifier).collect();
    for declarator in node.fields(Field::Declarator) {
        let (name, signature) = unwrap_declarator(declarator);
        let path = name.map(path).unwrap_or_default();
        let owner = scope.owner(lowering, &path, node.line());
        let trailing = signature.into_iter().flat_map(|signature| signature.all(Kind::Modifier));
        let words = modifiers.iter().copied().chain(trailing).map(Node::text);
        let words = scope.class.map(|(_, access)| access).into_iter().chain(words);
        let attributes = shrunk(reflected(lowering, node).chain(words.map(flag)));
        if node.kind() != Kind::Function
            && (signature.is_none() || declarator.kind() == Kind::InitDeclarator)
        {
            let mut field = variable(Name::default(), None, None, lowering.place(node));
            let value = lowering.standalone(|lowering| {
                field = declared(lowering, node, declarator);
                field.value.as_mut().map_or(UNKNOWN, |value| std::mem::replace(value, UNKNOWN))
            });
            field.value = field.value.map(|_| value);
            field.attributes = attributes;
            lowering.classes[owner].fields.push(field);
            continue;
        }
        let name = path.last().map_or("operator".into(), |name| name.name());
        let mut function = lowering.signature(name, signature.unwrap_or(declarator), attributes);
        function.returns = innermost_type(node.field(Field::Type));
        function.body = node.field(Field::Body).or(node.child(Kind::Inline)).map(|body| {
            let mut statements = initializers(lowering, node);
            statements.extend(lowering.body(body, false));
            shrunk(statements)
        });
        lowering.classes[owner].functions.push(function);
    }
}

/// A constructor's `: A(x), B(y, z)`.
fn initializers<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Vec<Stmt> {
    let mut out = Vec::new();
    for item in node.all(Kind::MemberInitializers).flat_map(Node::children) {
        let (Some(name), Some(list)) = (item.first(), item.children().nth(1)) else { continue };
        let (name, place) = (last_name(name).0.name(), lowering.place(item));
        let value = if name == "Super" {
            call(Expr::Super, lowering.arguments(Some(list)), place)
        } else {
            // Through `this`, since a parameter may have the same name.
            assign(member(Expr::This, name), lowering.index(list), false, place)
        };
        lowering.evaluate(value, &mut out);
    }
    out
}
