//! A custom resource's printer columns.

use std::sync::LazyLock;

use jiff::Timestamp;

use super::json_path;
use crate::sim::{
    json::{Json, json},
    kinds,
    resource::CONFIG_MAPS,
};

/// The Name and Age columns, as built-in kinds describe them.
static COMMON: LazyLock<[Json; 2]> = LazyLock::new(|| {
    let columns = kinds::columns(CONFIG_MAPS);
    let called = |name: &str| columns.items().iter().find(|column| column["name"] == name).cloned().unwrap_or_default();
    let mut age = called("Age");
    age.set("type", "date");
    age.set("jsonPath", ".metadata.creationTimestamp");
    [called("Name"), age]
});

fn declared(version: &Json) -> &[Json] {
    version["additionalPrinterColumns"].as_array().filter(|own| !own.is_empty()).unwrap_or(&COMMON[1..])
}

pub fn columns(version: &Json) -> Json {
    let own = declared(version).iter().map(|column| {
        let standard = || format!("Custom resource definition column (in JSONPath format): {}", column["jsonPath"].str()).into();
        json!({
            "name": &column["name"], "type": &column["type"], "format": column["format"].str(),
            "description": column.get("description").cloned().unwrap_or_else(standard), "priority": column["priority"].int(),
        })
    });
    std::iter::once(COMMON[0].clone()).chain(own).collect()
}

pub fn cells(version: &Json, object: &Json, now: Timestamp) -> Json {
    let own = declared(version).iter().map(|column| {
        match (column["type"].str(), json_path::first(column["jsonPath"].str(), object)) {
            ("string", Some(value @ (Json::Array(_) | Json::Object(_)))) => value.to_string().into(),
            ("string", Some(Json::Null)) => "<no value>".into(),
            ("string", Some(value)) => value.go_text().into(),
            ("integer", Some(value)) => value.as_int().or(value.as_float().map(|number| number as i64)).into(),
            ("number", Some(value)) => value.as_float().into(),
            ("boolean", Some(value)) => value.as_bool().into(),
            ("date", Some(time @ Json::Str(text))) if text.is_empty() || time.as_time().is_some() => {
                kinds::age(time, now).into()
            }
            ("date", Some(Json::Str(_))) => "<invalid>".into(),
            _ => Json::Null,
        }
    });
    std::iter::once(object.name().into()).chain(own).collect()
}
