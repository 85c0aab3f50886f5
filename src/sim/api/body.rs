//! Request bodies: JSON, YAML, protobuf and the four patches.

use bytes::Bytes;
use http::{HeaderName, header};

use super::Call;
use crate::{
    sim::{
        field_error::quoted,
        json::{Json, go},
        registry::{ResourceType, split_api_version},
        schema::{Link, protobuf::Envelope},
        status::{Result, Status},
        write::{Edit, Received},
    },
    wire::Request,
    yaml,
};

pub const JSON: &str = "application/json";
pub const YAML: &str = "application/yaml";
pub const PROTOBUF: &str = "application/vnd.kubernetes.protobuf";
const JSON_PATCH: &str = "application/json-patch+json";
const MERGE_PATCH: &str = "application/merge-patch+json";
const STRATEGIC_PATCH: &str = "application/strategic-merge-patch+json";
const APPLY_PATCH: &str = "application/apply-patch+yaml";

const LARGEST_BODY: usize = 3 << 20;
const MOST_OPERATIONS: usize = 10_000;

/// Empty if absent.
pub fn header(request: &Request, name: HeaderName) -> &str {
    request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn media_type(request: &Request) -> &str {
    header(request, header::CONTENT_TYPE).split(';').next().unwrap_or_default().trim()
}

pub fn is_apply(request: &Request) -> bool {
    media_type(request) == APPLY_PATCH
}

fn too_large(why: &str) -> Status {
    Status::new(413, "RequestEntityTooLarge", format!("Request entity too large: {why}"))
}

/// The body, if it has one of the `accepted` types and is not too large.
fn checked<'a>(request: &'a Request, media_type: &str, accepted: &[&str]) -> Result<&'a Bytes> {
    if !accepted.contains(&media_type) {
        let why = "the body of the request was in an unknown format - accepted media types include: ";
        return Err(Status::new(415, "UnsupportedMediaType", why.to_owned() + &accepted.join(", ")));
    }
    if request.body().len() > LARGEST_BODY {
        return Err(too_large(&format!("limit is {LARGEST_BODY}")));
    }
    Ok(request.body())
}

fn parse_json(text: &Bytes) -> Result<Received, String> {
    let value = Json::parse(text).or_else(|_| Json::parse(go::mended(text).as_bytes()));
    let value = value.map_err(|error| go::scan(text).err().unwrap_or_else(|| error.to_string()))?;
    Ok(Received { text: Some(text.clone()), ..value.into() })
}

fn parse_yaml(text: &Bytes) -> Result<Received, String> {
    if let Ok(value) = Json::parse(text) {
        return Ok(value.into());
    }
    let documents = yaml::documents(&String::from_utf8_lossy(text)).map_err(|error| format!("yaml: {error}"))?;
    let Some(document) = documents.first() else { return Ok(Json::Null.into()) };
    let repeat = |(line, key): &(usize, String)| format!("line {line}: key {} already set in map", quoted(key));
    Ok(Received {
        yaml_repeats: document.repeated_keys.iter().map(repeat).collect(),
        ..Json::from(&document.value).into()
    })
}

/// The body of a POST or a PUT, which should be a `kind`.
pub fn object(request: &Request, kind: &ResourceType) -> Result<Received> {
    let media_type = Some(media_type(request)).filter(|given| !given.is_empty()).unwrap_or(JSON);
    let is_unreadable = kind.is_custom() && media_type == PROTOBUF;
    let text = checked(request, media_type, if is_unreadable { &[JSON, YAML] } else { &[JSON, YAML, PROTOBUF] })?;
    let unrecognized = |why: String| {
        let start = &text[..text.len().min(30)];
        let start = match start {
            [] => "<empty>".into(),
            [b'{', ..] => String::from_utf8_lossy(start).into(),
            _ => start.iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
        };
        let (expected, more) = (&kind.kind, if text.len() > 30 { " ..." } else { "" });
        Status::bad_request(format!(
            "the object provided is unrecognized (must be of type {expected}): {why} ({start}{more})"
        ))
    };
    let untyped = |why: String| unrecognized(format!("couldn't get version/kind; json parse error: {why}"));
    let received = match media_type {
        PROTOBUF => return protobuf(text, kind, unrecognized),
        YAML => parse_yaml(text).map_err(unrecognized)?,
        _ => parse_json(text).map_err(untyped)?,
    };
    check_type(&received.value).map_err(untyped)?;
    if let Some(malformed) = received.value["apiVersion"].as_str().filter(|text| text.matches('/').count() > 1) {
        return Err(unrecognized(format!("unexpected GroupVersion string: {malformed}")));
    }
    if kind.is_custom() && received.value["kind"].str().is_empty() {
        return Err(unrecognized(format!("Object 'Kind' is missing in '{}'", String::from_utf8_lossy(text))));
    }
    Ok(received)
}

/// Go first reads a body into a struct that has only these two fields.
fn check_type(value: &Json) -> Result<(), String> {
    if !matches!(value, Json::Object(_) | Json::Null) {
        return Err(format!(
            r#"json: cannot unmarshal {} into Go value of type struct {{ APIVersion string "json:\"apiVersion,omitempty\""; Kind string "json:\"kind,omitempty\"" }}"#,
            value.go_kind()
        ));
    }
    let mistyped = ["apiVersion", "kind"].into_iter().find(|key| !matches!(value[*key], Json::Str(_) | Json::Null));
    mistyped.map_or(Ok(()), |key| {
        Err(format!("json: cannot unmarshal {} into Go struct field .{key} of type string", value[key].go_kind()))
    })
}

fn protobuf(body: &[u8], kind: &ResourceType, unrecognized: impl Fn(String) -> Status) -> Result<Received> {
    let envelope = Envelope::open(body).map_err(|error| unrecognized(error.to_string()))?;
    let schema = Link::of_kind(&envelope.api_version, &envelope.kind);
    envelope.to_json(schema.as_deref().unwrap_or(kind.schema())).map(Received::from).map_err(|error| {
        let (named, version) = (&envelope.kind, split_api_version(&envelope.api_version).1);
        Status::bad_request(format!("{named} in version {version:?} cannot be handled as a {}: {error}", kind.kind))
    })
}

/// A DELETE's options, from its body or else its query.
pub fn delete_options(call: &Call) -> Result<Json> {
    if call.request.body().is_empty() {
        return call.query.delete_options();
    }
    let kind = call.kind.carrying("v1", "DeleteOptions");
    if matches!(media_type(&call.request), "" | JSON) {
        let untyped = |why| Status::plain(format!("couldn't get version/kind; json parse error: {why}"));
        parse_json(call.request.body()).and_then(|received| check_type(&received.value)).map_err(untyped)?;
    }
    let options = object(&call.request, &kind)?.value;
    if let Some(other) = options["kind"].as_str().filter(|named| !matches!(*named, "" | "DeleteOptions")) {
        let (version, scheme) = (options["apiVersion"].str(), "pkg/apis/meta/internalversion/scheme/register.go:27");
        return Err(Status::plain(format!(
            "no kind {other:?} is registered for version {version:?} in scheme {scheme:?}"
        )));
    }
    kind.decode(&options, &Json::Null).map(|decoded| decoded.value).map_err(Status::plain)
}

/// Refuses a PATCH whose type the resource does not take.
pub fn check_patch(call: &Call) -> Result<&Bytes> {
    let built_in = [JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH, APPLY_PATCH];
    if !call.kind.is_custom() && !built_in.contains(&media_type(&call.request)) {
        return Err(Status::generic(415, "UnsupportedMediaType", "415: Unsupported Media Type"));
    }
    let accepted = if call.kind.is_custom() { &[JSON_PATCH, MERGE_PATCH, APPLY_PATCH][..] } else { &built_in };
    checked(&call.request, media_type(&call.request), accepted)
}

pub fn patch(call: &Call, force: bool) -> Result<Edit> {
    let text = check_patch(call)?;
    let shaped = |received: Received, is_right: bool, go_type: &str| match &received.value {
        value if is_right || value.is_null() => Ok(received),
        value => Err(format!("json: cannot unmarshal {} into Go value of type {go_type}", value.go_kind())),
    };
    let object = |received: Received| {
        let is_object = received.value.as_map().is_some();
        shaped(received, is_object, "map[string]interface {}")
    };
    let undecodable = |why| Status::bad_request(format!("error decoding patch: {why}"));
    match media_type(&call.request) {
        MERGE_PATCH => parse_json(text).and_then(object).map(Edit::Merge).map_err(undecodable),
        STRATEGIC_PATCH => parse_json(text).and_then(object).map(Edit::Strategic).map_err(Status::bad_request),
        JSON_PATCH => {
            let received = parse_json(text).map_err(undecodable)?;
            let (is_list, count) = (received.value.as_array().is_some(), received.value.items().len());
            if count > MOST_OPERATIONS {
                let why = format!("The allowed maximum operations in a JSON patch is {MOST_OPERATIONS}, got {count}");
                return Err(too_large(&why));
            }
            if let Some(stray) = received.value.items().iter().find(|operation| operation.as_map().is_none()) {
                shaped(stray.clone().into(), false, "handlers.jsonPatchOp").map_err(undecodable)?;
            }
            shaped(received, is_list, "[]handlers.jsonPatchOp").map(Edit::Operations).map_err(undecodable)
        }
        _ => {
            let applied =
                parse_yaml(text).map_err(|why| format!("error converting YAML to JSON: {why}")).and_then(|read| {
                    object(read).map_err(|why| format!("error unmarshaling JSON: while decoding JSON: {why}"))
                });
            let applied = applied.map_err(|why| Status::bad_request(format!("error decoding YAML: {why}")))?;
            Ok(Edit::Apply { applied, force })
        }
    }
}
