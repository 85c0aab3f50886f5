//! Comparing, merging and trimming values part by part, as their schema divides them.

use std::collections::{BTreeMap, BTreeSet};

use super::set::{FieldSet, field};
use crate::sim::{
    json::{Json, Str, format_str},
    schema::{List, Schema, Shape},
};

/// How a value divides into parts that can have different owners.
enum Parts<'a> {
    Whole,
    Members,
    Items(&'a List),
}

fn parts<'a>(schema: &'a Schema, value: &Json) -> Parts<'a> {
    match &schema.shape {
        Shape::Object(object) if !object.atomic => Parts::Members,
        Shape::List(list) if list.keys.is_some() => Parts::Items(list),
        Shape::Any if matches!(value, Json::Object(_) | Json::Null) => Parts::Members,
        _ => Parts::Whole,
    }
}

/// The path element that names an item of a list that merges.
pub fn element(list: &List, item: &Json) -> Str {
    let keys = list.keys.as_deref().unwrap_or_default();
    if keys.is_empty() {
        return format_str!("v:{item}");
    }
    let default = |key: &str| list.item.field(key).map(|field| &field.default).filter(|value| !value.is_null());
    let values = keys.iter().filter_map(|key| Some((key.clone(), item.get(key).or_else(|| default(key))?.clone())));
    format_str!("k:{}", Json::Object(values.collect()))
}

fn by_element<'a>(list: &List, value: &'a Json) -> BTreeMap<Str, Vec<&'a Json>> {
    let mut items: BTreeMap<Str, Vec<&Json>> = BTreeMap::new();
    for item in value.items() {
        items.entry(element(list, item)).or_default().push(item);
    }
    items
}

fn has_no_parts(value: &Json) -> bool {
    value.items().is_empty() && value.entries().next().is_none()
}

/// What differs between two values.
#[derive(Default)]
pub struct Comparison {
    /// Added or modified.
    pub changed: FieldSet,
    pub removed: FieldSet,
}

impl Comparison {
    fn of(is_changed: bool, is_removed: bool, parts: Vec<(Str, Comparison)>) -> Self {
        let removed =
            FieldSet::node(is_removed, parts.iter().map(|(element, part)| (element.clone(), part.removed.clone())));
        Self {
            changed: FieldSet::node(is_changed, parts.into_iter().map(|(element, part)| (element, part.changed))),
            removed,
        }
    }

    fn and(self, other: Self) -> Self {
        Self { changed: self.changed.union(&other.changed), removed: self.removed.union(&other.removed) }
    }
}

/// None stands for an absent value, which is not the same as null.
pub fn compare(schema: &Schema, old: Option<&Json>, new: Option<&Json>) -> Comparison {
    if old == new {
        return Comparison::default();
    }
    let (before, after) = (old.unwrap_or(&Json::Null), new.unwrap_or(&Json::Null));
    let mut differences = Vec::new();
    match parts(schema, new.unwrap_or(before)) {
        _ if has_no_parts(before) && has_no_parts(after) => {
            return Comparison::of(new.is_some(), new.is_none(), differences);
        }
        Parts::Whole if before.as_map().is_some() && matches!(parts(schema, before), Parts::Members) => {
            let members = compare(schema, old, Some(&Json::object()));
            return Comparison { changed: FieldSet::leaf(), removed: members.removed };
        }
        Parts::Whole => return Comparison::of(new.is_some(), new.is_none(), differences),
        Parts::Members => {
            let gone = before.entries().filter(|(name, _)| after.get(name).is_none());
            for (name, _) in after.entries().chain(gone) {
                let (old, new) = (before.get(name), after.get(name));
                if old != new {
                    differences.push((field(name), compare(schema.member(name), old, new)));
                }
            }
        }
        Parts::Items(list) => {
            let mut old_items = by_element(list, before);
            for (element, new_items) in by_element(list, after) {
                let old_items = old_items.remove(&element).unwrap_or_default();
                differences.push((element, compare_items(&list.item, &old_items, &new_items)));
            }
            differences
                .extend(old_items.into_iter().map(|(element, old)| (element, compare_items(&list.item, &old, &[]))));
        }
    }
    let changed_type = after.as_map().is_some() && !matches!(before, Json::Object(_) | Json::Null);
    Comparison::of(old.is_none() || changed_type, new.is_none(), differences)
}

/// Items that share their keys are owned together, as one value.
fn compare_items(schema: &Schema, old: &[&Json], new: &[&Json]) -> Comparison {
    let (first_old, first_new) = (old.first().copied(), new.first().copied());
    match (old.len() > 1, new.len() > 1) {
        (false, false) => compare(schema, first_old, first_new),
        (true, true) => Comparison::of(old != new, false, Vec::new()),
        (true, false) => compare(schema, None, first_new).and(Comparison::of(false, true, Vec::new())),
        (false, true) => compare(schema, first_old, None).and(Comparison::of(true, false, Vec::new())),
    }
}

/// The fields that applying `value` would own.
pub fn fields_of(schema: &Schema, value: &Json) -> FieldSet {
    match parts(schema, value) {
        Parts::Whole => FieldSet::leaf(),
        Parts::Members => {
            let member = |(name, value): (&Str, &Json)| {
                let fields = fields_of(schema.member(name), value);
                let is_hollow = value.is_null() || value.as_map().is_some_and(|map| map.is_empty());
                (
                    field(name),
                    if is_hollow || schema.field(name).is_none() { fields.union(&FieldSet::leaf()) } else { fields },
                )
            };
            FieldSet::node(false, value.entries().map(member))
        }
        Parts::Items(list) => {
            let item = |(element, items): (Str, Vec<&Json>)| match items[..] {
                [item] => (element, fields_of(&list.item, item).union(&FieldSet::leaf())),
                _ => (element, FieldSet::leaf()),
            };
            FieldSet::node(false, by_element(list, value).into_iter().map(item))
        }
    }
}

/// Lays `applied` over `live`.
pub fn merge(schema: &Schema, live: &Json, applied: &Json) -> Json {
    match parts(schema, applied) {
        _ if live == applied => live.clone(),
        Parts::Members if live.entries().next().is_some() => {
            let mut merged = live.clone();
            for (name, value) in applied.entries() {
                merged.set(name, merge(schema.member(name), &live[name.as_str()], value));
            }
            merged
        }
        Parts::Items(list) if !live.items().is_empty() => merge_items(list, live, applied.items()),
        _ => applied.clone(),
    }
}

/// Applied items come in the applied order. The others stay behind the applied item that they followed.
fn merge_items(list: &List, live: &Json, applied: &[Json]) -> Json {
    let live_items = by_element(list, live);
    let applied: Vec<(Str, &Json)> = applied.iter().map(|item| (element(list, item), item)).collect();
    let is_applied: BTreeSet<&Str> = applied.iter().map(|(element, _)| element).collect();
    let mut shared = applied.iter().map(|(element, _)| element).filter(|it| live_items.contains_key(*it)).peekable();
    let mut unread = live.items().iter().map(|item| (element(list, item), item)).peekable();
    let mut merged = Vec::new();
    for (element, item) in &applied {
        let awaited = shared.peek().copied();
        while let Some((passed, other)) = unread.next_if(|(next, _)| Some(next) != awaited) {
            merged.extend((!is_applied.contains(&passed)).then(|| other.clone()));
        }
        if shared.next_if_eq(&element).is_some() {
            unread.next();
        }
        merged.push(match live_items.get(element).map(Vec::as_slice) {
            Some([live]) => merge(&list.item, live, item),
            _ => (*item).clone(),
        });
    }
    merged.extend(unread.filter(|(element, _)| !is_applied.contains(element)).map(|(_, item)| item.clone()));
    merged.into()
}

/// `value` without the parts in `unwanted`. What that leaves empty becomes null.
pub fn remove(schema: &Schema, value: &Json, unwanted: &FieldSet) -> Json {
    if !unwanted.has_children() {
        return value.clone();
    }
    let kept = |schema: &Schema, part: &Json, element: &str| {
        let unwanted = unwanted.child(element);
        (!unwanted.is_member()).then(|| remove(schema, part, &unwanted))
    };
    let trimmed = match parts(schema, value) {
        Parts::Whole => return value.clone(),
        Parts::Members => {
            let member =
                |(name, part): (&Str, &Json)| Some((name.clone(), kept(schema.member(name), part, &field(name))?));
            Json::Object(value.entries().filter_map(member).collect())
        }
        Parts::Items(list) => {
            value.items().iter().filter_map(|item| kept(&list.item, item, &element(list, item))).collect()
        }
    };
    if has_no_parts(&trimmed) { Json::Null } else { trimmed }
}
