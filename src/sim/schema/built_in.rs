//! The schemas of the built-in kinds, read from the dump one type at a time.

use std::sync::{Arc, LazyLock, OnceLock};

use super::{Encoding, Field, Link, List, Object, Schema, Shape};
use crate::sim::{
    data,
    json::{Json, Str},
};

pub struct Entry {
    name: &'static str,
    text: &'static str,
    link: OnceLock<Link>,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let rows = data::SCHEMAS.lines().filter_map(|line| line.split_once('\t'));
    rows.map(|(name, text)| Entry { name, text, link: OnceLock::new() }).collect()
});

impl Entry {
    pub(super) fn schema(&self) -> &Schema {
        self.link.get_or_init(|| read(&data::parsed(self.text)))
    }
}

impl Link {
    pub fn of_kind(api_version: &str, kind: &str) -> Option<Self> {
        find(&format!("{api_version} {kind}"))
    }

    pub fn object_meta() -> Self {
        named("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta")
    }

    /// The schema of a schema within a CustomResourceDefinition.
    pub fn schema_props() -> Self {
        named("io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps")
    }
}

fn find(name: &str) -> Option<Link> {
    ENTRIES.binary_search_by_key(&name, |entry| entry.name).ok().map(|index| Link::BuiltIn(&ENTRIES[index]))
}

fn named(name: &str) -> Link {
    find(name).expect("the dump holds every type that it names")
}

fn read(described: &Json) -> Link {
    let atomic = described["atomic"].is_true();
    let shape = if let Some(name) = described["struct"].as_str() {
        let link = named(name);
        return if described["atomic"].is_null() { link } else { with_atomicity(&link, atomic) };
    } else if let Some(scalar) = described["scalar"].as_str() {
        Shape::Scalar(scalar.parse().expect("the dump names only known scalars"))
    } else if let Some(item) = described.get("items") {
        let keys = described["keys"].as_array().map(|keys| keys.iter().map(|key| key.str().into()).collect());
        Shape::List(List { item: read(item), keys })
    } else {
        let mut fields: Vec<Field> = described["fields"].items().iter().map(read_field).collect();
        fields.sort_by(|left, right| left.name.cmp(&right.name));
        Shape::Object(Object { fields, others: described.get("values").map(read), atomic })
    };
    Link::Own(Arc::new(Schema { go_type: described["go"].str().into(), shape }))
}

/// A field may overrule its type on whether it is replaced whole.
fn with_atomicity(schema: &Schema, atomic: bool) -> Link {
    let mut schema = schema.clone();
    if let Shape::Object(object) = &mut schema.shape {
        object.atomic = atomic;
    }
    Link::Own(Arc::new(schema))
}

fn read_field(field: &Json) -> Field {
    let strategy = field["patchStrategy"].str();
    Field {
        name: field["name"].str().into(),
        schema: read(&field["type"]),
        default: field["default"].clone(),
        encoding: Encoding {
            pointer: field["pointer"].is_true(),
            omit_empty: field["omitEmpty"].is_true(),
            omit_zero: field["omitZero"].is_true(),
        },
        protobuf: field["protobuf"].items().iter().map(|number| number.int() as u32).collect(),
        patch_key: strategy.contains("merge").then(|| Str::from(field["patchMergeKey"].str())),
        patch_replaces: strategy == "replace",
    }
}
