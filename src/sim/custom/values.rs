//! Checking a value against the OpenAPI keywords of its schema.

use std::collections::BTreeMap;

use super::{formats, shape::member};
use crate::sim::{
    field_error::{FieldError, quoted, shown},
    json::Json,
    pattern,
};

/// Everything wrong with `value`, which errors call `root`. What is the same as in `old` is let through.
pub fn validate(root: &str, value: &Json, old: Option<&Json>, schema: &Json) -> Vec<FieldError> {
    let mut walk = Walk { root, path: String::new(), errors: Vec::new(), checks: 0 };
    walk.visit(value, old, schema);
    let mut seen = std::collections::BTreeSet::new();
    walk.errors.retain(|error| seen.insert(error.to_string()));
    walk.errors
}

/// The keys of an item of a map list.
pub fn identity(item: &Json, list: &Json) -> Json {
    let keys = list["x-kubernetes-list-map-keys"].items().iter().map(Json::str);
    Json::Object(keys.filter_map(|key| Some((key, item.get(key)?.clone()))).collect())
}

/// Pairs each item with what it was. Only in a map list is that known.
pub fn correlate<'a>(
    items: &'a Json,
    old: Option<&'a Json>,
    list: &'a Json,
) -> impl Iterator<Item = (&'a Json, Option<&'a Json>)> {
    let key = |item: &Json| identity(item, list).to_string();
    let old = old.filter(|_| list["x-kubernetes-list-type"] == "map").map_or(&[][..], Json::items);
    let old: BTreeMap<String, &Json> = old.iter().rev().map(|item| (key(item), item)).collect();
    items.items().iter().map(move |item| (item, if old.is_empty() { None } else { old.get(&key(item)).copied() }))
}

struct Walk<'a> {
    root: &'a str,
    path: String,
    errors: Vec<FieldError>,
    /// Of several alternatives that all fail, the one that got furthest is reported.
    checks: usize,
}

impl Walk<'_> {
    fn field(&self) -> String {
        match (self.root, self.path.as_str()) {
            ("", "") => "<nil>".into(),
            (root, path) if root.is_empty() || path.is_empty() => format!("{root}{path}"),
            (root, path) => format!("{root}.{path}"),
        }
    }

    fn below(&mut self, step: &str, act: impl FnOnce(&mut Self)) {
        let above = self.path.len();
        self.path += step;
        act(self);
        self.path.truncate(above);
    }

    fn in_member(&mut self, name: &str, act: impl FnOnce(&mut Self)) {
        self.below(if self.path.is_empty() { "" } else { "." }, |walk| walk.below(name, act));
    }

    fn refuse(&mut self, value: &Json, demand: &str) {
        self.errors.push(FieldError::invalid_text(
            self.field(),
            &printed(value),
            &format!("{} in body {demand}", self.path),
        ));
    }

    fn mistyped(&mut self, wanted: &str, found: &str) {
        let detail = format!("{} in body must be of type {wanted}: {}", self.path, quoted(found));
        self.errors.push(FieldError::new(
            self.field(),
            "FieldValueTypeInvalid",
            &["Invalid value", &quoted(found), &detail],
        ));
    }

    /// An error of no one field.
    fn fail(&mut self, detail: &str) {
        self.errors.push(FieldError::invalid(if self.root.is_empty() { "<nil>" } else { self.root }, "", detail));
    }

    fn visit(&mut self, value: &Json, old: Option<&Json>, schema: &Json) {
        if old == Some(value) || schema.as_map().is_none() {
            return;
        }
        self.checks += 1;
        self.check_type(value, schema);
        if !value.is_null() {
            self.check_alternatives(value, schema);
        }
        match value {
            Json::Str(text) => self.check_string(text, schema),
            Json::Int(_) | Json::Float(_) => self.check_number(value, schema),
            Json::Array(_) => self.check_list(value, old, schema),
            _ => {}
        }
        let allowed = schema["enum"].items();
        if !allowed.is_empty() && (value.is_null() || !allowed.contains(value)) {
            let names: Vec<String> =
                allowed.iter().map(|one| one.as_str().map_or_else(|| one.to_string(), Into::into)).collect();
            self.errors.push(FieldError::unsupported(
                self.field(),
                value,
                &Vec::from_iter(names.iter().map(String::as_str)),
            ));
        }
        if value.as_map().is_some() {
            self.check_object(value, old, schema);
        }
    }

    fn check_type(&mut self, value: &Json, schema: &Json) {
        let wanted =
            if schema["x-kubernetes-int-or-string"].is_true() { "integer,string" } else { schema["type"].str() };
        let (found, width) = match value {
            Json::Null if schema["nullable"].is_true() => return,
            Json::Null => ("null", ""),
            Json::Bool(_) => ("boolean", ""),
            Json::Int(_) if wanted == "number" => return,
            Json::Int(_) => ("integer", "int64"),
            Json::Float(_) => ("number", "float64"),
            Json::Str(_) => ("string", ""),
            Json::Array(_) => ("array", ""),
            Json::Object(_) => ("object", ""),
        };
        if wanted.is_empty() || wanted.split(',').any(|one| one == found) {
            return;
        }
        let format =
            schema["format"].as_str().filter(|format| wanted == "string" && formats::conforms(format, "").is_some());
        match (format, found) {
            (Some(_), "array") => {}
            (Some(format), _) if !value.is_null() => self.mistyped(format, width),
            _ => self.mistyped(wanted, found),
        }
    }

    fn check_alternatives(&mut self, value: &Json, schema: &Json) {
        for keyword in ["anyOf", "oneOf", "allOf", "not"] {
            let Some(given) = schema.get(keyword) else { continue };
            let tried = given.as_array().unwrap_or(std::slice::from_ref(given)).iter().map(|alternative| {
                let mut walk = Walk { root: self.root, path: self.path.clone(), errors: Vec::new(), checks: 0 };
                walk.visit(value, None, alternative);
                (walk.checks, walk.errors)
            });
            let (passed, failed): (Vec<_>, Vec<_>) = tried.partition(|(_, errors)| errors.is_empty());
            let (path, passed) = (quoted(&self.path), passed.len());
            match (keyword, passed) {
                ("anyOf", 0) => self.fail(&format!("{path} must validate at least one schema (anyOf)")),
                ("oneOf", 0 | 2..) => {
                    let found = if passed == 0 { "none valid".into() } else { format!("{passed} valid alternatives") };
                    self.fail(&format!("{path} must validate one and only one schema (oneOf). Found {found}"));
                }
                ("allOf", _) if !failed.is_empty() => {
                    self.errors.extend(failed.into_iter().flat_map(|(_, errors)| errors));
                    let none = if passed == 0 { ". None validated" } else { "" };
                    self.fail(&format!("{path} must validate all the schemas (allOf){none}"));
                    continue;
                }
                ("not", 1) => self.fail(&format!("{path} must not validate the schema (not)")),
                _ => continue,
            }
            let closest = failed.into_iter().rev().max_by_key(|(checks, _)| *checks).filter(|_| passed == 0);
            self.errors.extend(closest.into_iter().flat_map(|(_, errors)| errors));
        }
    }

    fn check_string(&mut self, text: &str, schema: &Json) {
        let length = || text.chars().count() as i64;
        if let Some(most) = schema["maxLength"].as_int().filter(|most| length() > *most) {
            self.errors.push(FieldError::too_long(self.field(), most as usize));
        } else if let Some(least) = schema["minLength"].as_int().filter(|least| length() < *least) {
            self.refuse(&text.into(), &format!("should be at least {least} chars long"));
        } else if let Some(shape) =
            schema["pattern"].as_str().filter(|shape| pattern::is_match(shape, text) == Ok(false))
        {
            self.refuse(&text.into(), &format!("should match '{shape}'"));
        }
        if let Some(format) = schema["format"].as_str().filter(|format| formats::conforms(format, text) == Some(false))
        {
            self.mistyped(format, text);
        }
    }

    fn check_number(&mut self, value: &Json, schema: &Json) {
        let number = value.as_float().unwrap_or_default();
        // The server casts each bound to the type of the value.
        let bound = |keyword: &str| {
            let bound = schema[keyword].as_float()?;
            Some(if value.as_int().is_some() {
                (bound.trunc(), (bound as i64).to_string())
            } else {
                (bound, printed_float(bound))
            })
        };
        if let Some((factor, text)) = bound("multipleOf") {
            let quotient = number / factor;
            if factor <= 0.0 {
                let detail = format!("factor MultipleOf declared for {} must be positive: {text}", self.path);
                self.errors.push(FieldError::invalid_text(self.field(), &text, &detail));
            } else if (quotient - quotient.round()).abs()
                > if value.as_int().is_some() { 0.0 } else { 1e-9 * quotient.abs() }
            {
                self.refuse(value, &format!("should be a multiple of {text}"));
            }
        }
        for (keyword, exclusive, side, sign) in
            [("minimum", "exclusiveMinimum", "greater", 1.0), ("maximum", "exclusiveMaximum", "less", -1.0)]
        {
            let Some((limit, text)) = bound(keyword) else { continue };
            let is_exclusive = schema[exclusive].is_true();
            if number * sign < limit * sign || (is_exclusive && number == limit) {
                self.refuse(
                    value,
                    &format!("should be {side} than {}{text}", if is_exclusive { "" } else { "or equal to " }),
                );
            }
        }
    }

    fn check_list(&mut self, list: &Json, old: Option<&Json>, schema: &Json) {
        for (index, (item, old)) in correlate(list, old, schema).enumerate() {
            self.below(&format!("[{index}]"), |walk| walk.visit(item, old, &schema["items"]));
        }
        self.check_count(list.items().len(), &schema["minItems"], &schema["maxItems"], "items");
    }

    fn check_count(&mut self, count: usize, least: &Json, most: &Json, unit: &str) -> bool {
        if (count as i64) < least.int() {
            self.refuse(&count.into(), &format!("should have at least {least} {unit}"));
        } else if most.as_int().is_some_and(|most| count as i64 > most) {
            self.errors.push(FieldError::too_many(self.field(), count, most.int() as usize));
        } else {
            return true;
        }
        false
    }

    fn check_object(&mut self, object: &Json, old: Option<&Json>, schema: &Json) {
        if !self.check_count(object.entries().count(), &schema["minProperties"], &schema["maxProperties"], "properties")
        {
            return;
        }
        for (name, value) in object.entries() {
            match member(schema, name) {
                Some(Json::Bool(false)) => {
                    let detail = format!("{}.{name} in body is a forbidden property", self.path);
                    self.errors.push(FieldError::invalid(self.field(), name, &detail));
                }
                Some(declared) => {
                    self.in_member(name, |walk| walk.visit(value, old.and_then(|old| old.get(name)), declared))
                }
                None => {}
            }
        }
        for name in schema["required"].items().iter().map(Json::str).filter(|name| object.get(name).is_none()) {
            self.in_member(name, |walk| walk.errors.push(FieldError::required(walk.field(), "")));
        }
    }
}

fn printed(value: &Json) -> String {
    if let Json::Float(number) = value { printed_float(number.0) } else { shown(value) }
}

/// As Go's `%v` prints it.
fn printed_float(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}
