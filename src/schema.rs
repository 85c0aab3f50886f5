//! JSON Schemas of the files that people write, made from the types that read them.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::Value;

/// The schema of a scenario file.
pub fn scenario() -> String {
    of::<crate::scenario::ScenarioFile>("kubesquall scenario")
}

/// The schema of a plan's file.
pub fn plan() -> String {
    of::<crate::engine::PlanFile>("kubesquall plan")
}

/// In the draft that editors know best.
fn of<T: JsonSchema>(title: &str) -> String {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(as_yaml_reads));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), title.into());
    serde_json::to_string_pretty(&schema).expect("a schema is plain data") + "\n"
}

/// Where any text will do, the YAML reader takes `3` and `true` for text too.
fn as_yaml_reads(schema: &mut Schema) {
    let is_narrowed = ["enum", "const", "pattern"].iter().any(|key| schema.get(*key).is_some());
    let mut types = match schema.get("type") {
        Some(Value::Array(types)) => types.clone(),
        other => other.into_iter().cloned().collect(),
    };
    if !is_narrowed && types.contains(&"string".into()) && !types.contains(&"number".into()) {
        types.extend(["number".into(), "boolean".into()]);
        schema.insert("type".into(), types.into());
    }
}
