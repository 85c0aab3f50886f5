//! Sets of field paths, kept in the very form that `fieldsV1` has, so that nothing is converted on a write.

use std::sync::LazyLock;

use crate::sim::{
    field_error::shown,
    json::{Json, Str},
    schema::{Schema, Shape},
};

const SELF: &str = ".";

static LEAF: LazyLock<Json> = LazyLock::new(Json::object);

/// A tree of path elements: `f:name`, `k:{"key":"value"}` or `v:"value"`. A node that is itself in the set is `{}`,
/// or has a `.` beside its children. Null is the empty set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldSet(Json);

impl FieldSet {
    pub fn leaf() -> Self {
        Self(LEAF.clone())
    }

    pub fn node(is_member: bool, children: impl IntoIterator<Item = (Str, FieldSet)>) -> Self {
        let children = children.into_iter().filter(|(_, child)| !child.is_empty());
        let mut members: Vec<(Str, Json)> = children.map(|(element, child)| (element, child.0)).collect();
        match (is_member, members.is_empty()) {
            (false, true) => return Self::default(),
            (true, true) => return Self::leaf(),
            (true, false) => members.insert(0, (Str::new_static(SELF), LEAF.clone())),
            (false, false) => {}
        }
        Self(Json::Object(members.into()))
    }

    /// The set of one path of field names.
    pub fn of_path(path: &[&str]) -> Self {
        path.iter().rev().fold(Self::leaf(), |inner, name| Self::node(false, [(field(name), inner)]))
    }

    pub fn from_fields_v1(fields: &Json) -> Self {
        if fields.entries().next().is_none() { Self::default() } else { Self(fields.clone()) }
    }

    /// Whether a client's `fieldsV1` is well formed.
    pub fn is_fields_v1(fields: &Json) -> bool {
        let is_element = |key: &str| key == SELF || key.as_bytes().get(1) == Some(&b':');
        fields.as_map().is_some_and(|map| map.iter().all(|(key, inner)| is_element(key) && Self::is_fields_v1(inner)))
    }

    pub fn into_fields_v1(self) -> Json {
        self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_null()
    }

    pub fn is_member(&self) -> bool {
        self.0.as_map().is_some_and(|map| map.is_empty() || map.get(SELF).is_some())
    }

    pub fn child(&self, element: &str) -> Self {
        Self(self.0[element].clone())
    }

    pub fn has_children(&self) -> bool {
        self.children().next().is_some()
    }

    /// Whether some path leads through a list item that has none of its keys.
    pub fn has_keyless_item(&self) -> bool {
        self.children().any(|(element, child)| element == "k:{}" || child.has_keyless_item())
    }

    fn children(&self) -> impl Iterator<Item = (Str, FieldSet)> {
        self.0.entries().filter(|(key, _)| *key != SELF).map(|(key, child)| (key.clone(), Self(child.clone())))
    }

    pub fn union(&self, other: &Self) -> Self {
        if self.is_empty() || other.is_empty() || self == other {
            return if self.is_empty() { other } else { self }.clone();
        }
        let own = self.children().map(|(element, child)| (element.clone(), child.union(&other.child(&element))));
        let added = other.children().filter(|(element, _)| self.0.get(element).is_none());
        self.sharing(Self::node(self.is_member() || other.is_member(), own.chain(added)))
    }

    /// The paths that are not in `other`. What lies below one of its paths stays.
    pub fn minus(&self, other: &Self) -> Self {
        if !self.meets(other) {
            return self.clone();
        }
        let children = self.children().map(|(element, child)| (element.clone(), child.minus(&other.child(&element))));
        Self::node(self.is_member() && !other.is_member(), children)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::default();
        }
        let common = |(element, child): (Str, Self)| (element.clone(), child.intersection(&other.child(&element)));
        Self::node(self.is_member() && other.is_member(), self.children().map(common))
    }

    fn meets(&self, other: &Self) -> bool {
        !self.is_empty()
            && !other.is_empty()
            && ((self.is_member() && other.is_member())
                || other.children().any(|(element, child)| self.child(&element).meets(&child)))
    }

    /// Without `path` and all that lies below it.
    pub fn without_tree(&self, path: &[&str]) -> Self {
        let Some((name, rest)) = path.split_first() else { return Self::default() };
        let cut = field(name);
        if self.0.get(&cut).is_none() {
            return self.clone();
        }
        let prune = |(element, child): (Str, Self)| {
            let child = if element == cut { child.without_tree(rest) } else { child };
            (element, child)
        };
        Self::node(self.is_member(), self.children().map(prune))
    }

    /// Adds the struct fields on the way to each path, so that a struct goes when its last field does.
    pub fn with_enclosing_fields(&self, schema: &Schema) -> Self {
        let enclose = |(element, child): (Str, Self)| {
            let name = element.strip_prefix("f:");
            let inner = child.with_enclosing_fields(name.map_or(schema.item(), |name| schema.member(name)));
            let is_field = name.is_some_and(|name| schema.field(name).is_some());
            (element, if is_field { inner.union(&Self::leaf()) } else { inner })
        };
        Self::node(self.is_member(), self.children().map(enclose))
    }

    /// Whoever owned part of a value that its schema now calls atomic owns the whole.
    pub fn fitted_to(&self, schema: &Schema) -> Self {
        let is_atomic = match &schema.shape {
            Shape::List(list) => list.keys.is_none(),
            Shape::Object(object) => object.atomic,
            Shape::Any | Shape::Scalar(_) => return self.clone(),
        };
        if is_atomic && !self.is_empty() {
            return Self::leaf();
        }
        let fit = |(element, child): (Str, Self)| {
            let inner = child.fitted_to(element.strip_prefix("f:").map_or(schema.item(), |name| schema.member(name)));
            (element, inner)
        };
        self.sharing(Self::node(self.is_member(), self.children().map(fit)))
    }

    /// Each path as a conflict names it, such as `.spec.ports[port=80].name`, shallower ones first.
    pub fn paths(&self) -> Vec<String> {
        let members = self.children().filter(|(_, child)| child.is_member()).map(|(element, _)| describe(&element));
        let deeper = self.children().flat_map(|(element, child)| {
            child.paths().into_iter().map(move |rest| format!("{}{rest}", describe(&element)))
        });
        members.chain(deeper).collect()
    }

    fn sharing(&self, rebuilt: Self) -> Self {
        if rebuilt == *self { self.clone() } else { rebuilt }
    }
}

/// The path element of an object's member.
pub fn field(name: &str) -> Str {
    let mut element = smol_str::SmolStrBuilder::new();
    element.push_str("f:");
    element.push_str(name);
    element.finish()
}

pub fn describe(element: &str) -> String {
    let (kind, text) = element.split_once(':').unwrap_or_default();
    let value = || Json::parse(text.as_bytes()).unwrap_or_default();
    match kind {
        "k" => {
            format!("[{}]", assignments(&value()).join(","))
        }
        "v" => format!("[={}]", shown(&value())),
        _ => format!(".{text}"),
    }
}

/// Each member as `name=value`. The merge library runs the members of a nested object together.
fn assignments(object: &Json) -> Vec<String> {
    let text = |value: &Json| if value.as_map().is_some() { assignments(value).concat() } else { shown(value) };
    object.entries().map(|(name, value)| format!("{name}={}", text(value))).collect()
}
