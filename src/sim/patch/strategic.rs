//! Strategic merge patch: a merge patch in which some lists merge by key, steered by `$` directives.

use std::collections::{BTreeMap, BTreeSet};

use crate::sim::{
    json::{Json, Str, format_str},
    schema::{Field, Schema},
    status::{Result, Status},
};

const DIRECTIVE: &str = "$patch";
const RETAIN_KEYS: &str = "$retainKeys";
const SET_ORDER: &str = "$setElementOrder";
const DELETE_VALUES: &str = "$deleteFromPrimitiveList";

/// Merges the object `patch` into the object `original`.
pub fn merge(schema: &Schema, original: &Json, patch: &Json) -> Result<Json> {
    let (mut merged, mut patch) = (original.clone(), patch.clone());
    match patch.remove(DIRECTIVE) {
        None => {}
        Some(directive) if directive == "replace" => return Ok(patch),
        Some(directive) if directive == "delete" => return Ok(Json::object()),
        Some(directive) => return Err(unknown_directive(&directive, patch)),
    }
    retain_keys(&mut merged, &mut patch)?;
    for (key, order) in patch.clone().entries().filter(|(key, _)| key.starts_with(SET_ORDER)) {
        let name = suffix(key, SET_ORDER).ok_or_else(|| malformed("setElementOrder list"))?;
        patch.remove(key);
        if let Some(list) = merge_in_order(schema.field(name), merged.get(name), patch.remove(name), order)? {
            merged.set(name, list);
        }
    }
    for (key, change) in patch.entries() {
        if !key.starts_with(DELETE_VALUES) {
            let value = merge_member(schema, key, &merged[key.as_str()], change)?;
            merged.set_or_remove(key, value);
            continue;
        }
        let name = suffix(key, DELETE_VALUES).ok_or_else(|| malformed("primitive list"))?;
        if let Some(values) = merged[name].as_array() {
            let kept: Json = values.iter().filter(|value| !change.items().contains(value)).collect();
            merged.set(name, kept);
        }
    }
    Ok(merged)
}

fn suffix<'a>(key: &'a str, directive: &str) -> Option<&'a str> {
    key.strip_prefix(directive)?.strip_prefix('/')
}

fn merge_member(schema: &Schema, name: &str, original: &Json, change: &Json) -> Result<Json> {
    let field = schema.field(name);
    match (original, change) {
        (Json::Object(_), Json::Object(_)) if field.is_some_and(|field| field.patch_replaces) => Ok(change.clone()),
        (Json::Object(_), Json::Object(_)) => merge(schema.member(name), original, change),
        (Json::Array(_), Json::Array(_)) => match field.and_then(Keyed::of) {
            Some(list) => Ok(list.merge(original.items(), change.items())?.0.into()),
            None => Ok(change.clone()),
        },
        _ => Ok(as_new_value(change)),
    }
}

/// What a patch means where there is nothing to merge it with. Null stands for no value.
fn as_new_value(patch: &Json) -> Json {
    match patch {
        Json::Object(map) if map.get(DIRECTIVE).is_some() => Json::Null,
        Json::Object(map) => {
            let members = map.iter().map(|(key, value)| (key.clone(), as_new_value(value)));
            Json::Object(members.filter(|(_, value)| !value.is_null()).collect())
        }
        Json::Array(items) => items.iter().filter(|item| item.get(DIRECTIVE).is_none()).map(as_new_value).collect(),
        _ => patch.clone(),
    }
}

fn retain_keys(original: &mut Json, patch: &mut Json) -> Result<()> {
    let Some(retained) = patch.remove(RETAIN_KEYS) else { return Ok(()) };
    let retained = retained.as_array().ok_or_else(|| malformed("retainKeys"))?;
    let is_retained = |key: &str| retained.iter().any(|name| name == key);
    let is_directive = |key: &str| key.starts_with(SET_ORDER) || key.starts_with(DELETE_VALUES);
    if patch.entries().any(|(key, value)| !value.is_null() && !is_directive(key) && !is_retained(key)) {
        return Err(malformed("retainKeys"));
    }
    original.map_mut().retain(|key, _| is_retained(key));
    Ok(())
}

fn merge_in_order(
    field: Option<&Field>,
    original: Option<&Json>,
    patch: Option<Json>,
    order: &Json,
) -> Result<Option<Json>> {
    let order = order.as_array().ok_or_else(|| malformed("setElementOrder list"))?;
    let Some(field) = field else { return Ok(patch) };
    let keyed = Keyed::of(field);
    let list = keyed.unwrap_or(Keyed { item: field.schema.item(), key: "" });
    let changes = patch.as_ref().map_or(&[][..], Json::items);
    list.check_order(changes, order)?;
    let (merged, server) = match (original.map(Json::items), &patch) {
        (None, None) => return Ok(None),
        (None, Some(patch)) => (as_new_value(patch).items().to_vec(), Vec::new()),
        (Some(original), None) => (original.to_vec(), original.to_vec()),
        (Some(original), Some(_)) if keyed.is_some() => list.merge(original, changes)?,
        (Some(original), Some(_)) => (changes.to_vec(), original.to_vec()),
    };
    Ok(Some(list.arrange(merged, order, &server)?.into()))
}

/// A list that merges.
#[derive(Clone, Copy)]
struct Keyed<'a> {
    item: &'a Schema,
    /// Empty for a list of plain values.
    key: &'a str,
}

impl<'a> Keyed<'a> {
    fn of(field: &'a Field) -> Option<Self> {
        Some(Self { item: field.schema.item(), key: field.patch_key.as_ref()? })
    }

    fn identity(self, item: &Json) -> Result<Str> {
        let missing =
            || Status::plain(format!("map: {} does not contain declared merge key: {}", item.go_text(), self.key));
        Ok(format_str!("{}", if self.key.is_empty() { item } else { item.get(self.key).ok_or_else(missing)? }))
    }

    /// Where each identity first comes.
    fn positions(self, items: &[Json]) -> Result<BTreeMap<Str, usize>> {
        items.iter().enumerate().rev().map(|(index, item)| Ok((self.identity(item)?, index))).collect()
    }

    /// The merged list, and the list that `$setElementOrder` takes for the server's. Kubernetes edits that one in
    /// place, so new items show in it as far as deleted ones made room.
    fn merge(self, original: &[Json], patch: &[Json]) -> Result<(Vec<Json>, Vec<Json>)> {
        let mut all = original.iter().chain(patch);
        if all.next().is_some_and(|first| all.any(|item| item.go_type() != first.go_type())) {
            let lists = Json::from(vec![original.to_vec(), patch.to_vec()]);
            return Err(Status::plain(format!("list element types are not identical: {}", lists.go_text())));
        }
        let (directives, mut changes): (Vec<Json>, Vec<Json>) =
            patch.iter().cloned().partition(|item| item.get(DIRECTIVE).is_some());
        let mut kept = self.without_deleted(original, &directives)?;
        if directives.iter().any(|item| item[DIRECTIVE] == "replace") {
            kept = std::mem::take(&mut changes);
        }
        if self.key.is_empty() {
            let mut seen = BTreeSet::new();
            kept.retain(|value| seen.insert(value.to_string()));
        }
        let (mut merged, mut positions) = (kept.clone(), self.positions(&kept)?);
        for change in &changes {
            let position = *positions.entry(self.identity(change)?).or_insert(merged.len());
            match merged.get_mut(position) {
                None => merged.push(change.clone()),
                Some(_) if self.key.is_empty() => {}
                Some(item) => *item = merge(self.item, item, change)?,
            }
        }
        let server = merged.iter().take(original.len()).cloned().collect();
        Ok((self.arrange(merged, &changes, &kept)?, server))
    }

    fn without_deleted(self, original: &[Json], directives: &[Json]) -> Result<Vec<Json>> {
        let mut kept = original.to_vec();
        for item in directives {
            match item[DIRECTIVE].str() {
                "delete" => self.identity(item).map(|_| kept.retain(|other| other[self.key] != item[self.key]))?,
                "replace" => {}
                "merge" => return Err(Status::plain("merging lists cannot yet be specified in the patch")),
                _ => return Err(unknown_directive(&item[DIRECTIVE], item.clone())),
            }
        }
        Ok(kept)
    }

    /// Puts the items that `order` names in that order, and fits the others in as the server had them.
    fn arrange(self, merged: Vec<Json>, order: &[Json], server: &[Json]) -> Result<Vec<Json>> {
        let (order, server) = (self.positions(order)?, self.positions(server)?);
        let (mut named, mut others) = (Vec::new(), Vec::new());
        for item in merged {
            let identity = self.identity(&item)?;
            let was_at = server.get(&identity).copied();
            match order.get(&identity) {
                Some(position) => named.push((*position, was_at, item)),
                None => others.push((was_at, item)),
            }
        }
        named.sort_by_key(|(position, ..)| *position);
        others.sort_by_key(|(was_at, _)| was_at.unwrap_or(usize::MAX));
        let (mut arranged, mut others) = (Vec::new(), others.into_iter().peekable());
        for (_, was_at, item) in named {
            while let Some((_, other)) = others.next_if(|(other_at, _)| other_at.is_some() && *other_at < was_at) {
                arranged.push(other);
            }
            arranged.push(item);
        }
        arranged.extend(others.map(|(_, other)| other));
        Ok(arranged)
    }

    /// The patch's items must come in the order that the directive gives.
    fn check_order(self, changes: &[Json], order: &[Json]) -> Result<()> {
        let mut remaining = order.iter();
        for change in changes.iter().filter(|change| !order.is_empty() && change.get(DIRECTIVE).is_none()) {
            let identity = self.identity(change)?;
            if !remaining.any(|item| self.identity(item).is_ok_and(|found| found == identity)) {
                let [changes, order] = [changes, order].map(|list| Json::from(list.to_vec()).go_text());
                let why = format!("The order in patch list:\n{changes}\n doesn't match {SET_ORDER} list:\n{order}\n");
                return Err(Status::plain(why));
            }
        }
        Ok(())
    }
}

fn malformed(what: &str) -> Status {
    Status::bad_request(format!("invalid patch format of {what}"))
}

fn unknown_directive(directive: &Json, mut patch: Json) -> Status {
    patch.set(DIRECTIVE, directive);
    Status::plain(format!("unknown patch type: {} in map: {}", directive.go_text(), patch.go_text()))
}
