//! Rendering a chart. Of Go's templates it knows values, `quote`, `default`, `if`, `else` and comments.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde_json::{Value, json};

use crate::{cluster::addons::rank, input::Source, manifest, yaml};

static ACTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)(?:\s*\{\{-\s|\{\{)\s*(.*?)(?:\s+-\}\}\s*|\s*\}\})").expect("the pattern is valid")
});

pub enum Error {
    /// Helm would refuse it too, in such words.
    Invalid(String),
    NotModelled(String),
}

pub struct Rendered {
    pub definitions: Vec<Value>,
    /// In the order of their kinds, with the hooks among them.
    pub objects: Vec<Value>,
}

/// The first document of a YAML text; an empty map if there is none.
pub fn values_in(name: &str, text: &str) -> Result<Value, Error> {
    let documents =
        yaml::documents(text).map_err(|it| Error::Invalid(format!("failed to parse {name}: {}", it.message)))?;
    Ok(documents.into_iter().next().map_or_else(|| json!({}), |document| document.value))
}

/// `files` are by their paths in the chart.
pub fn render(files: &BTreeMap<String, String>, release: Value, given: &Value) -> Result<Rendered, Error> {
    let about = files.get("Chart.yaml").ok_or_else(|| Error::Invalid("Chart.yaml file is missing".into()))?;
    let about = values_in("Chart.yaml", about)?;
    if !about["dependencies"].is_null() || files.keys().any(|name| name.starts_with("charts/")) {
        return Err(Error::NotModelled("a chart with other charts in it".into()));
    }
    let mut values = values_in("values.yaml", files.get("values.yaml").map_or("", String::as_str))?;
    json_patch::merge(&mut values, given);
    let chart = json!({"Name": about["name"], "Version": about["version"], "AppVersion": about["appVersion"]});
    let scope = json!({"Values": values, "Release": release, "Chart": chart});

    let parse = |name: &str, text: &str| {
        let read = manifest::parse(&Source::new(name, text));
        let read = read.map_err(|error| Error::Invalid(format!("YAML parse error on {name}: {}", error.message)))?;
        Ok(read.into_iter().map(|manifest| manifest.value))
    };
    let mut rendered = Rendered { definitions: Vec::new(), objects: Vec::new() };
    for (name, text) in files.iter().filter(|(name, _)| manifest::has_extension(name.as_ref())) {
        if name.starts_with("crds/") {
            rendered.definitions.extend(parse(name, text)?);
        } else if name.starts_with("templates/") {
            rendered.objects.extend(parse(name, &expand(text, &scope)?)?);
        }
    }
    rendered.objects.sort_by_key(rank);
    Ok(rendered)
}

fn expand(template: &str, scope: &Value) -> Result<String, Error> {
    // For each `if` that is open, whether its present branch is taken.
    let (mut output, mut done, mut branches) = (String::new(), 0, Vec::<bool>::new());
    for found in ACTION.captures_iter(template) {
        let (action, is_shown) = (&found[1], !branches.contains(&false));
        if is_shown {
            output += &template[done..found.get_match().start()];
        }
        done = found.get_match().end();
        match (action, action.strip_prefix("if ")) {
            (_, Some(condition)) => branches.push(!is_empty(&evaluate(condition, scope)?)),
            ("else", _) => branches.last_mut().into_iter().for_each(|taken| *taken = !*taken),
            ("end", _) => drop(branches.pop()),
            _ if action.starts_with("/*") => {}
            _ => output.extend(Some(printed(&evaluate(action, scope)?)).filter(|_| is_shown)),
        }
    }
    Ok(output + &template[done..])
}

fn evaluate(pipeline: &str, scope: &Value) -> Result<Value, Error> {
    let unknown = || Error::NotModelled(format!("`{{{{ {pipeline} }}}}` in a chart"));
    let operand = |word: &str| match word.strip_prefix('.').filter(|path| !path.contains(' ')) {
        Some(path) if !scope[path.split('.').next().unwrap_or_default()].is_null() => {
            Ok(path.split('.').fold(scope, |value, field| &value[field]).clone())
        }
        _ => serde_json::from_str(word).map_err(|_| unknown()),
    };
    let mut stages = pipeline.split('|').map(str::trim);
    let first = operand(stages.next().unwrap_or_default())?;
    stages.try_fold(first, |value, stage| match stage.split_once(' ') {
        None if stage == "quote" && value.is_null() => Ok(value),
        None if stage == "quote" => Ok(Value::from(printed(&value)).to_string().into()),
        Some(("default", usual)) if is_empty(&value) => operand(usual),
        Some(("default", _)) => Ok(value),
        _ => Err(unknown()),
    })
}

fn is_empty(value: &Value) -> bool {
    [json!(null), json!(false), json!(0), json!(""), json!([]), json!({})].contains(value)
}

fn printed(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
