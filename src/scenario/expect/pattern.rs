//! Patterns of values: only what is written is compared, and a mismatch is shown as a diff.

use std::{borrow::Cow, collections::BTreeMap};

use regex::Regex;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::input;

/// What stands before the lines of a diff.
pub const DIFF_KEY: &str = "(- expected, + found)";

const OPERATORS: [&str; 5] = ["$regex", "$absent", "$not", "$exactly", "$ordered"];

/// What a value must be like.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Pattern {
    pub written: Value,
    rule: Rule,
}

#[derive(Clone, Debug)]
enum Rule {
    Equals,
    Exactly(Value),
    Regex(Regex),
    Absent(bool),
    Not(Box<Pattern>),
    Fields(BTreeMap<String, Pattern>),
    /// Each fits an item of its own, in any order.
    Items(Vec<Pattern>),
    Ordered(Vec<Pattern>),
}

impl TryFrom<Value> for Pattern {
    type Error = String;

    fn try_from(written: Value) -> Result<Self, String> {
        let rule = match &written {
            Value::Null => Rule::Absent(true),
            // Every list has all of no items, so that could not be what is meant.
            Value::Array(items) if items.is_empty() => Rule::Ordered(Vec::new()),
            Value::Array(items) => Rule::Items(patterns(items)?),
            Value::Object(fields) => match fields.iter().find(|(key, _)| key.starts_with('$')) {
                Some((name, _)) if fields.len() > 1 => return Err(format!("`{name}` must be the only key beside it")),
                Some((name, argument)) => operator(name, argument)?,
                None => {
                    let field = |(key, value): (&String, &Value)| Ok((key.clone(), value.clone().try_into()?));
                    Rule::Fields(fields.iter().map(field).collect::<Result<_, String>>()?)
                }
            },
            _ => Rule::Equals,
        };
        Ok(Self { written, rule })
    }
}

fn patterns(items: &[Value]) -> Result<Vec<Pattern>, String> {
    items.iter().cloned().map(Pattern::try_from).collect()
}

fn operator(name: &str, argument: &Value) -> Result<Rule, String> {
    match (name, argument) {
        ("$regex", Value::String(text)) => Regex::new(text).map(Rule::Regex).map_err(|error| error.to_string()),
        ("$absent", Value::Bool(absent)) => Ok(Rule::Absent(*absent)),
        ("$not", _) => Ok(Rule::Not(Box::new(argument.clone().try_into()?))),
        ("$exactly", _) => Ok(Rule::Exactly(argument.clone())),
        ("$ordered", Value::Array(items)) => patterns(items).map(Rule::Ordered),
        ("$regex", _) => Err("`$regex` takes text".into()),
        ("$absent", _) => Err("`$absent` takes true or false".into()),
        ("$ordered", _) => Err("`$ordered` takes a list".into()),
        _ => Err(match input::nearest(name, OPERATORS) {
            Some(near) => format!("unknown operator `{name}`; did you mean `{near}`?"),
            None => format!("unknown operator `{name}`; expected one of `{}`", OPERATORS.join("`, `")),
        }),
    }
}

impl Pattern {
    /// Null stands for a value that is not there. The API server leaves out empty lists and maps, so it fits those.
    pub fn fits(&self, found: &Value) -> bool {
        let items = found.as_array().map_or(&[][..], Vec::as_slice);
        match &self.rule {
            Rule::Equals => *found == self.written || found.is_number() && found.as_f64() == self.written.as_f64(),
            Rule::Exactly(value) => found == value,
            Rule::Regex(regex) => match found {
                Value::String(text) => regex.is_match(text),
                Value::Number(_) | Value::Bool(_) => regex.is_match(&found.to_string()),
                _ => false,
            },
            Rule::Absent(absent) => found.is_null() == *absent,
            Rule::Not(pattern) => !pattern.fits(found),
            Rule::Fields(fields) => {
                (found.is_object() || found.is_null()) && fields.iter().all(|(key, field)| field.fits(&found[key]))
            }
            Rule::Items(wanted) => assign(wanted, items).iter().flatten().count() == wanted.len(),
            Rule::Ordered(wanted) => {
                (found.is_array() || found.is_null())
                    && wanted.len() == items.len()
                    && wanted.iter().zip(items).all(|(pattern, item)| pattern.fits(item))
            }
        }
    }

    /// The pattern as it is written, with what was found in place of each part that does not fit.
    pub fn contrast(&self, found: &Value) -> Value {
        match (&self.rule, found) {
            _ if self.fits(found) => self.written.clone(),
            (Rule::Fields(fields), Value::Object(_)) => {
                let is_shown = |(key, field): &(&String, &Pattern)| !found[*key].is_null() || field.fits(&Value::Null);
                let shown =
                    fields.iter().filter(is_shown).map(|(key, field)| (key.clone(), field.contrast(&found[key])));
                Value::Object(shown.collect())
            }
            (Rule::Items(wanted), Value::Array(items)) => contrast_items(wanted, items),
            (Rule::Ordered(wanted), Value::Array(items)) => {
                let pair = |(index, item): (usize, &Value)| {
                    wanted.get(index).map_or(item.clone(), |pattern| pattern.contrast(item))
                };
                Value::Object(Map::from_iter([("$ordered".into(), items.iter().enumerate().map(pair).collect())]))
            }
            _ => found.clone(),
        }
    }

    /// How many of its own fields fit, which tells the item that it was meant for.
    fn likeness(&self, found: &Value) -> usize {
        let Rule::Fields(fields) = &self.rule else { return 0 };
        let worth = |key: &str| if key == "name" || key == "type" { fields.len() } else { 1 };
        fields.iter().filter(|(key, field)| field.fits(&found[*key])).map(|(key, _)| worth(key)).sum()
    }
}

/// A pattern that fits no item is set against the likeliest of those that are left.
fn contrast_items(wanted: &[Pattern], items: &[Value]) -> Value {
    let owners = assign(wanted, items);
    let mut spare: Vec<&Value> =
        items.iter().zip(&owners).filter(|(_, owner)| owner.is_none()).map(|(item, _)| item).collect();
    let contrast = |(index, pattern): (usize, &Pattern)| {
        if owners.contains(&Some(index)) {
            return Some(pattern.written.clone());
        }
        let likeliest = (0..spare.len()).rev().max_by_key(|position| pattern.likeness(spare[*position]))?;
        Some(pattern.contrast(spare.remove(likeliest)))
    };
    wanted.iter().enumerate().filter_map(contrast).collect()
}

/// For each item, the pattern that has it, with as many patterns served as can be. A loose pattern gives way to a
/// strict one that needs its item.
fn assign(wanted: &[Pattern], items: &[Value]) -> Vec<Option<usize>> {
    fn place(pattern: usize, fits: &[Vec<bool>], owners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
        (0..owners.len()).any(|item| {
            let is_free = fits[pattern][item]
                && !std::mem::replace(&mut tried[item], true)
                && owners[item].is_none_or(|other| place(other, fits, owners, tried));
            if is_free {
                owners[item] = Some(pattern);
            }
            is_free
        })
    }
    let fits: Vec<Vec<bool>> =
        wanted.iter().map(|pattern| items.iter().map(|item| pattern.fits(item)).collect()).collect();
    let mut owners = vec![None; items.len()];
    for pattern in 0..wanted.len() {
        place(pattern, &fits, &mut owners, &mut vec![false; items.len()]);
    }
    owners
}

impl JsonSchema for Pattern {
    fn schema_name() -> Cow<'static, str> {
        "Pattern".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let pattern = generator.subschema_for::<Self>();
        json_schema!({
            "description": "A value, of which only what is written is compared. List items may be in any order.",
            "properties": {
                "$regex": {"type": "string", "description": "A regular expression that is found in the value."},
                "$absent": {"type": "boolean", "description": "Whether the field must be missing, or must be there."},
                "$not": pattern,
                "$exactly": {"description": "The whole value."},
                "$ordered": {"type": "array", "items": pattern, "description": "All of a list's items, in order."},
            },
            "additionalProperties": pattern,
            "items": pattern,
        })
    }
}

/// Two texts, line by line, with `-` before what was expected and `+` before what was found.
pub fn diff(expected: &str, found: &str) -> String {
    let [expected, found] = [expected, found].map(|text| format!("{}\n", text.trim_end()));
    let lines = similar::TextDiff::from_lines(expected.as_str(), found.as_str());
    let changes = lines.iter_all_changes().map(|change| format!("\n  {} {}", change.tag(), change.value().trim_end()));
    format!("{DIFF_KEY}{}", changes.collect::<String>())
}
