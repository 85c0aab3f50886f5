//! The JSON Schema of a fault as it is written, from the catalogue.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::{CATALOGUE, Entry, Fault, Match, Trigger, schedule::Written};
use crate::period::Period;

/// When a fault is in force.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct ScheduleKeys {
    /// What starts it.
    from: Option<Trigger>,
    /// What ends it.
    until: Option<Trigger>,
    /// How long after its start it ends.
    r#for: Option<Period>,
    /// How often it strikes.
    times: Option<std::num::NonZero<u32>>,
    /// The requests that it strikes, and that its triggers count.
    r#match: Option<Match>,
}

impl JsonSchema for Fault {
    fn schema_name() -> Cow<'static, str> {
        "Fault".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let properties = |schema: &Value| schema["properties"].as_object().cloned().unwrap_or_default();
        let place = generator.subschema_for::<ScheduleKeys>().to_value()["$ref"].take();
        let refer = |(key, _): (String, Value)| {
            let reference = json!({"$ref": format!("{}/properties/{key}", place.as_str().unwrap_or_default())});
            (key, reference)
        };
        let schedule: Map<String, Value> =
            properties(ScheduleKeys::json_schema(generator).as_value()).into_iter().map(refer).collect();
        let mut settings = |entry: &Entry| {
            let mut keys: Map<String, Value> = properties(entry.parameters_schema(generator).as_value());
            keys.extend(schedule.clone().into_iter().filter(|(key, _)| entry.counts || key != "times"));
            json!({"description": entry.about(), "type": ["object", "null"], "properties": keys, "additionalProperties": false})
        };
        let mut keys: Map<String, Value> =
            CATALOGUE.iter().map(|entry| (entry.name.to_string(), settings(entry))).collect();
        let names: Vec<String> = keys.keys().cloned().collect();
        keys.extend(schedule);
        json_schema!({"anyOf": [
            {"type": "string", "enum": names},
            {"type": "object", "properties": keys, "additionalProperties": false, "minProperties": 1},
        ]})
    }
}

impl JsonSchema for Trigger {
    fn schema_name() -> Cow<'static, str> {
        "Trigger".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<Period>(), {"const": "never"}, Written::json_schema(generator)]})
    }
}
