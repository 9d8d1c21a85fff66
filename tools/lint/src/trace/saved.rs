//! Values that stand for objects in scenes.

use super::value::{Saved, Value};
use super::walk::Walk;
use crate::program::{MAX_INSTANCES, NodeId, TypeId};
use crate::scene::Data;

impl<'a> Walk<'a, '_> {
    /// Any object of a class.
    pub fn instance(&self, ty: TypeId) -> Value<'a> {
        let class = &self.program[ty];
        let saved = class.instances.iter().map(|&node| Saved { node, data: None });
        Value {
            class: Some(class.name),
            ty: Some(ty),
            saved: (!class.instances.is_empty()).then(|| saved.collect()),
            is_check: true,
            ..Value::default()
        }
    }

    /// Any of some nodes.
    pub fn nodes(&self, nodes: impl IntoIterator<Item = NodeId>) -> Value<'a> {
        self.any_of(nodes.into_iter().map(|node| Saved { node, data: None }).collect())
    }

    /// The nodes that a value may be, which for an object of a known class may be any that has it.
    pub fn whereabouts(&self, value: &Value<'a>) -> Vec<NodeId> {
        match (&value.saved, value.ty) {
            (None, Some(ty)) => self.program[ty].instances.clone(),
            _ => value.nodes().collect(),
        }
    }

    fn any_of(&self, mut saved: Vec<Saved<'a>>) -> Value<'a> {
        saved.sort_by_key(|saved| saved.node);
        saved.dedup_by_key(|saved| (saved.node, saved.data.map(std::ptr::from_ref)));
        saved.truncate(MAX_INSTANCES);
        let mut nodes = saved.iter().filter(|saved| saved.data.is_none()).map(|saved| saved.node);
        let first = nodes.clone().next();
        let mut types = nodes.by_ref().map(|node| self.program.type_of(node));
        // The nearest class that they all share.
        let lineage = types.next().flatten().map_or(&[][..], |ty| &self.program[ty].lineage);
        let others: Vec<_> = types.flatten().collect();
        let is_shared =
            |ty: &&TypeId| others.iter().all(|&own| self.program[own].lineage.contains(ty));
        Value {
            class: first.map(|node| self.program.scenes.node(node).class),
            ty: lineage.iter().find(is_shared).copied(),
            is_check: first.is_some(),
            saved: (!saved.is_empty()).then(|| saved.into()),
            ..Value::default()
        }
    }

    /// What scenes have saved under a name in an object.
    pub fn saved_property(&self, receiver: &Value<'a>, name: &str) -> Value<'a> {
        let nodes = self.whereabouts(receiver);
        let own = nodes.into_iter().filter_map(|node| self.program.property(node, name));
        let inner = receiver.saved().iter();
        let inner = inner.filter_map(|saved| Some((saved.node, saved.data?.get(name)?)));
        let mut found = Vec::new();
        for (node, data) in own.chain(inner) {
            let items =
                if let Data::List(items) = data { items } else { std::slice::from_ref(data) };
            for item in items.iter().filter(|&item| *item != Data::Null).take(MAX_INSTANCES) {
                found.push(match self.program.scenes.follow(node, item) {
                    Some(node) => Saved { node, data: None },
                    None => Saved { node, data: Some(item) },
                });
            }
        }
        if found.is_empty() { Value::default() } else { self.any_of(found) }
    }
}
