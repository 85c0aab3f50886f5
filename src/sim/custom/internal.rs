//! Parts of a CustomResourceDefinition as errors show them: the API server's own structs, with every field.

use crate::sim::{field_error::ordered, json::Json};

/// Each field in order: its name, then `=` and its zero value unless that is null.
const VERSION: &str = r#"Name="" Served=false Storage=false Deprecated=false DeprecationWarning Schema Subresources
    AdditionalPrinterColumns SelectableFields"#;
const SCHEMA: &str = r#"ID="" Schema="" Ref Description="" Type="" Nullable=false Format="" Title="" Default Maximum
    ExclusiveMaximum=false Minimum ExclusiveMinimum=false MaxLength MinLength Pattern="" MaxItems MinItems
    UniqueItems=false MultipleOf Enum MaxProperties MinProperties Required Items AllOf OneOf AnyOf Not Properties
    AdditionalProperties PatternProperties Dependencies AdditionalItems Definitions ExternalDocs Example
    XPreserveUnknownFields XEmbeddedResource=false XIntOrString=false XListMapKeys XListType XMapType XValidations"#;
const RULE: &str = r#"Rule="" Message="" MessageExpression="" Reason FieldPath="" OptionalOldSelf"#;
const COLUMN: &str = r#"Name="" Type="" Format="" Description="" Priority=0 JSONPath="""#;

pub fn versions(versions: &Json) -> String {
    written(versions, VERSION)
}

pub fn schema(schema: &Json) -> String {
    written(schema, SCHEMA)
}

pub fn rule(rule: &Json) -> String {
    written(rule, RULE)
}

/// The struct field that a JSON member is read into.
pub fn name_of(key: &str) -> String {
    let capitalised =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>();
    match key {
        "id" | "url" => key.to_uppercase(),
        "jsonPath" => "JSONPath".into(),
        _ => key.trim_start_matches('$').split('-').filter(|word| *word != "kubernetes").map(capitalised).collect(),
    }
}

/// A struct, or a list of them.
fn written(value: &Json, layout: &str) -> String {
    let joined = |parts: Vec<String>| parts.join(",");
    match value {
        Json::Array(items) => format!("[{}]", joined(items.iter().map(|item| written(item, layout)).collect())),
        Json::Object(members) => {
            let fields = layout.split_whitespace().map(|field| {
                let (name, zero) = field.split_once('=').unwrap_or((field, "null"));
                let given = members.iter().find(|(key, _)| name_of(key) == name);
                format!("\"{name}\":{}", given.map_or_else(|| zero.into(), |(_, value)| field_value(name, value)))
            });
            format!("{{{}}}", joined(fields.collect()))
        }
        _ => ordered(value, &[]),
    }
}

fn field_value(name: &str, value: &Json) -> String {
    match name {
        "Schema" => written(value, "OpenAPIV3Schema"),
        "OpenAPIV3Schema" | "AllOf" | "OneOf" | "AnyOf" | "Not" => schema(value),
        "Items" => format!(r#"{{"Schema":{},"JSONSchemas":null}}"#, schema(value)),
        "AdditionalProperties" if value.as_map().is_some() => {
            format!(r#"{{"Allows":true,"Schema":{}}}"#, schema(value))
        }
        "AdditionalProperties" => format!(r#"{{"Allows":{value},"Schema":null}}"#),
        "Properties" => {
            let properties =
                value.entries().map(|(name, property)| format!("{}:{}", Json::from(name), schema(property)));
            format!("{{{}}}", properties.collect::<Vec<_>>().join(","))
        }
        "XValidations" => rule(value),
        "ExternalDocs" => written(value, r#"Description="" URL="""#),
        "Subresources" => written(value, "Status Scale"),
        "Scale" => written(value, r#"SpecReplicasPath="" StatusReplicasPath="" LabelSelectorPath"#),
        "AdditionalPrinterColumns" => written(value, COLUMN),
        "SelectableFields" => written(value, r#"JSONPath="""#),
        _ => ordered(value, &[]),
    }
}
