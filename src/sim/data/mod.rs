//! What a real kube-apiserver 1.34.3 serves when it is new, as `scripts/dump-api-server` and `scripts/dump-schema`
//! recorded it. Kubernetes is under the Apache License 2.0. Each part is parsed once a process, when first needed.

use std::{io::Read, sync::LazyLock};

use flate2::read::GzDecoder;
use include_dir::{Dir, include_dir};

use super::json::Json;

/// Each group's entry in aggregated discovery, the core group first.
pub static GROUPS: LazyLock<Vec<Json>> = LazyLock::new(|| lines(include_str!("groups.jsonl")));

/// Each group version's `APIResourceList`, a group's preferred version first.
pub static RESOURCE_LISTS: LazyLock<Vec<Json>> = LazyLock::new(|| lines(include_str!("resources.jsonl")));

/// The objects of a new control plane, without their uids, versions and times.
pub static OBJECTS: LazyLock<Vec<Json>> = LazyLock::new(|| lines(include_str!("objects.jsonl")));

/// The answer to `/version`, the health `checks`, and the `paths` that `/` lists.
pub static SERVER: LazyLock<Json> = LazyLock::new(|| parsed(include_str!("server.json")));

pub static OPENAPI_INDEX: LazyLock<Json> = LazyLock::new(|| parsed(include_str!("openapi-index.json")));

/// One type a line, sorted: a name, a tab and a description in JSON.
pub static SCHEMAS: &str = include_str!("schema.tsv");

/// The columns of each resource's Table, in the same form, from `scripts/dump-columns`.
pub static COLUMNS: &str = include_str!("columns.tsv");

/// The structs that validation errors print, in the same form, from `scripts/dump-internal-types`.
pub static INTERNAL_TYPES: &str = include_str!("internal.tsv");

/// The JSON on the line of `table` that has this name.
pub fn row(table: &str, name: &str) -> Option<Json> {
    table.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t')).map(parsed)
}

/// The object of a watch's bookmark, by API version and kind.
pub static BOOKMARKS: &str = include_str!("bookmarks.tsv");

static OPENAPI: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/sim/data/openapi");

/// An OpenAPI document as it is stored, in gzip.
pub fn openapi_gzipped(name: &str) -> Option<&'static [u8]> {
    OPENAPI.get_file(format!("{name}.gz")).map(include_dir::File::contents)
}

pub fn gunzipped(gzipped: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    GzDecoder::new(gzipped).read_to_end(&mut plain).expect("the dump is gzip");
    plain
}

pub fn parsed(text: &str) -> Json {
    Json::parse(text.as_bytes()).expect("the dump is JSON")
}

fn lines(text: &str) -> Vec<Json> {
    text.lines().map(parsed).collect()
}
