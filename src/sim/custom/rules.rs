//! Running a schema's `x-kubernetes-validations` on a value.

use super::{shape::member, values::correlate};
use crate::sim::{
    cel::{self, Scope, Value},
    field_error::FieldError,
    json::Json,
    kinds::validation::field::Field,
};

pub const RULES: &str = "x-kubernetes-validations";

/// Reports the rules that fail. Where nothing has changed, a failure is only a warning.
pub fn run(value: Field, old: Option<&Json>, schema: &Json, within_unchanged: bool, warnings: &mut Vec<String>) {
    if value.is_null() || schema.as_map().is_none() {
        return;
    }
    let is_unchanged = within_unchanged || old == Some(value.value);
    if let Some(rules) = schema[RULES].as_array() {
        let mut scope = Scope::default();
        let (own, old) =
            (scope.adopt(&value, schema), old.filter(|old| !old.is_null()).map(|old| scope.adopt(old, schema)));
        scope.bind("self", Ok(own));
        for rule in rules {
            let looks_back = looks_back(rule);
            match if rule["optionalOldSelf"].is_true() { Some(cel::optional(old.clone())) } else { old.clone() } {
                Some(old) => scope.bind("oldSelf", Ok(old)),
                None if looks_back => continue,
                None => {}
            }
            match judge(&mut scope, rule, value, schema) {
                Some(error) if is_unchanged && !looks_back => warnings.push(error.to_string()),
                Some(error) => value.report(error),
                None => {}
            }
        }
    }
    for (index, (_, old)) in correlate(&value, old, schema).enumerate() {
        run(value.index(index), old, &schema["items"], is_unchanged, warnings);
    }
    for (name, inner) in value.entries() {
        let Some(declared) = member(schema, name) else { continue };
        let place = if schema["properties"].get(name).is_some() { value.at(name) } else { value.key(name) };
        run(place.holding(inner), old.and_then(|old| old.get(name)), declared, is_unchanged, warnings);
    }
}

/// Whether it is a transition rule.
fn looks_back(rule: &Json) -> bool {
    cel::mentions(rule["rule"].str(), "oldSelf")
}

fn judge(scope: &mut Scope, rule: &Json, value: Field, schema: &Json) -> Option<FieldError> {
    let (source, message, kind) = (rule["rule"].str().trim(), rule["message"].str().trim(), schema["type"].str());
    let path = Some(value.to_string()).filter(|path| !path.is_empty());
    let name = if message.is_empty() { source } else { message };
    let here = path.as_deref().unwrap_or("<nil>");
    match scope.evaluate(rule["rule"].str()) {
        Ok(Value::Bool(true)) => return None,
        Ok(_) => {}
        Err(why) => {
            let detail = match why.as_str() {
                "no such overload" => format!(
                    "'{why}': call arguments did not match a supported operator, function or macro signature for rule: {name}"
                ),
                cel::OVER_BUDGET => format!(
                    "'{why}': no further validation rules will be run due to call cost exceeds limit for rule: {name}"
                ),
                _ => format!("{why} evaluating rule: {name}"),
            };
            return Some(FieldError::invalid(here, kind, &detail));
        }
    }
    let computed = rule["messageExpression"].as_str().and_then(|source| scope.message(source));
    let detail =
        computed.unwrap_or_else(|| if message.is_empty() { format!("failed rule: {source}") } else { message.into() });
    let field = match (resolve_path(rule["fieldPath"].str(), schema, true), &path) {
        (Ok((inner, _)), Some(path)) if !inner.is_empty() => format!("{path}.{inner}"),
        (Ok((inner, _)), None) if !inner.is_empty() => inner,
        _ => here.into(),
    };
    Some(match rule["reason"].str() {
        "FieldValueRequired" => FieldError::required(field, &detail),
        "FieldValueForbidden" => FieldError::forbidden(field, &detail),
        "FieldValueDuplicate" => FieldError::duplicate(field, kind),
        _ => FieldError::invalid(field, kind, &detail),
    })
}

/// Follows a path such as `.a['b.c']` through a schema, giving the path as errors spell it and the schema at its end.
pub fn resolve_path<'a>(path: &str, mut schema: &'a Json, allows_brackets: bool) -> Result<(String, &'a Json), String> {
    let (mut spelled, mut rest) = (String::new(), path);
    while !rest.is_empty() {
        let end_of_name = |text: &str| text.find(['.', '[', ']']).unwrap_or(text.len());
        let name;
        (name, rest) = match rest.split_at_checked(1).unwrap_or(("", rest)) {
            (".", "") => return Err("unexpected end of JSON path".into()),
            (".", after) => after.split_at(end_of_name(after)),
            ("[", _) if !allows_brackets => return Err("array notation is not allowed".into()),
            ("[", after) => after
                .strip_prefix('\'')
                .and_then(|name| name.split_once("']"))
                .ok_or("expected single quoted string")?,
            _ => return Err(format!("expected [ or . but got: {}", &rest[..end_of_name(rest)])),
        };
        if let Some(properties) = schema.get("properties") {
            schema = properties.get(name).ok_or("does not refer to a valid field")?;
            spelled.extend([if spelled.is_empty() { "" } else { "." }, name]);
        } else {
            schema = schema
                .get("additionalProperties")
                .filter(|values| values.as_map().is_some())
                .ok_or("does not refer to a valid field")?;
            spelled.extend(["[", name, "]"]);
        }
    }
    Ok((spelled, schema))
}
