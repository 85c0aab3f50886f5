//! The form of an answer: JSON or YAML, and whole objects, their metadata or a Table.

use bytes::Bytes;
use http::{HeaderValue, StatusCode, header};
use jiff::Timestamp;

use super::{
    Call,
    body::{self, JSON, PROTOBUF, YAML},
    list::Page,
    options::Query,
};
use crate::{
    request::Verb,
    sim::{
        Simulator,
        json::{Json, Str, json},
        kinds,
        registry::ResourceType,
        resource::SERVICE_ACCOUNTS,
        status::{Result, Status},
    },
    wire::{self, Request, Response},
};

/// What a request came to.
pub enum Reply {
    /// An object as served, with the HTTP status.
    Object(u16, Json),
    /// The members of a Status beyond those that say it succeeded.
    Success(u16, Json),
    List(Page),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum View {
    #[default]
    Whole,
    Metadata,
    MetadataList,
    Table,
}

#[derive(Clone, Default)]
pub struct Format {
    yaml: bool,
    pretty: bool,
    view: View,
    /// The `apiVersion` of a view.
    meta_version: Str,
    /// What a Table's rows carry of their objects.
    include: Str,
}

/// One of the types that an Accept header lists.
pub struct Accepted<'a> {
    pub media_type: &'a str,
    parameters: &'a str,
}

impl<'a> Accepted<'a> {
    /// Most wanted first.
    pub fn by(request: &'a Request) -> Vec<Self> {
        let clause = |clause: &'a str| {
            let (media_type, parameters) = clause.split_once(';').unwrap_or((clause, ""));
            Self { media_type: media_type.trim(), parameters }
        };
        let header = Some(body::header(request, header::ACCEPT)).filter(|header| !header.is_empty());
        let mut accepted: Vec<Self> = header.unwrap_or(JSON).split(',').map(clause).collect();
        let quality = |accepted: &Self| (accepted.parameter("q").parse().unwrap_or(1.0_f32) * 1000.0) as i32;
        accepted.sort_by_key(|accepted| (-quality(accepted), accepted.media_type.matches('*').count()));
        accepted
    }

    /// Empty if absent.
    pub fn parameter(&self, name: &str) -> &'a str {
        let value = |parameter: &'a str| parameter.trim().strip_prefix(name)?.strip_prefix('=');
        self.parameters.split(';').find_map(value).unwrap_or_default()
    }
}

impl Format {
    /// Clients that prefer protobuf get JSON, which they read too.
    fn of(accepted: &Accepted, request: &Request, query: &Query, has_protobuf: bool) -> Option<Self> {
        let is_known = matches!(accepted.media_type, JSON | YAML | "application/*" | "*/*");
        let is_offered = is_known || (has_protobuf && accepted.media_type == PROTOBUF);
        let is_meta = accepted.parameter("g") == "meta.k8s.io" && matches!(accepted.parameter("v"), "v1" | "v1beta1");
        let view = match accepted.parameter("as") {
            _ if !is_offered => return None,
            "" => View::Whole,
            "PartialObjectMetadata" if is_meta => View::Metadata,
            "PartialObjectMetadataList" if is_meta => View::MetadataList,
            "Table" if is_meta && is_known => View::Table,
            _ => return None,
        };
        let agent = body::header(request, header::USER_AGENT);
        let is_person = ["curl", "Wget", "Mozilla"].iter().any(|program| agent.starts_with(program));
        Some(Self {
            yaml: accepted.media_type == YAML,
            pretty: query.flag("pretty").unwrap_or(is_person),
            view,
            meta_version: smol_str::format_smolstr!("meta.k8s.io/{}", accepted.parameter("v")),
            include: query.text("includeObject").into(),
        })
    }

    /// For what is not a resource, and for errors.
    pub fn plain(request: &Request, query: &Query) -> Self {
        let formats =
            Accepted::by(request).into_iter().filter_map(|accepted| Self::of(&accepted, request, query, true));
        formats.into_iter().find(|format| format.view == View::Whole).unwrap_or_default()
    }

    pub fn negotiate(call: &Call) -> Result<Self> {
        let Call { request, query, kind, .. } = call;
        let offered = |accepted: &Accepted| {
            Self::of(accepted, request, query, !kind.is_custom() || !accepted.parameter("as").is_empty())
        };
        let accepted = Accepted::by(request);
        if !kind.is_custom() && !accepted.iter().any(|it| matches!(it.media_type, JSON | YAML | PROTOBUF | "*/*")) {
            let streams = format!(", {JSON};stream=watch, {PROTOBUF};stream=watch");
            let streams = if matches!(call.info.verb, Verb::List | Verb::Watch) { streams.as_str() } else { "" };
            let message =
                format!("406: Not Acceptable\n\nAvailable representations: {JSON}, {YAML}, {PROTOBUF}{streams}");
            return Err(Status::generic(406, "NotAcceptable", &message));
        }
        let format = accepted.iter().find_map(offered);
        format.ok_or_else(|| {
            not_acceptable(&format!("only the following media types are accepted: {JSON}, {YAML}, {PROTOBUF}"))
        })
    }

    pub fn is_yaml(&self) -> bool {
        self.yaml
    }

    pub fn is_table(&self) -> bool {
        self.view == View::Table
    }

    pub fn respond(&self, code: u16, value: &Json) -> Response {
        let mut text = match (self.yaml, self.pretty) {
            (true, _) => serde_saphyr::to_string(value).unwrap_or_default().into_bytes(),
            (false, true) => serde_json::to_vec_pretty(value).unwrap_or_default(),
            (false, false) => value.to_vec(),
        };
        text.extend((!self.yaml && !self.pretty).then_some(b'\n'));
        let code = StatusCode::from_u16(code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        wire::respond(code, if self.yaml { YAML } else { JSON }, wire::whole(Bytes::from(text)))
    }

    pub fn refuse(&self, status: &Status) -> Response {
        let mut response = self.respond(status.code, &status.to_json());
        if let Some(seconds) = status.details["retryAfterSeconds"].as_int() {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        response
    }

    pub fn reply(&self, sim: &Simulator, call: &Call, reply: Reply) -> Result<Response> {
        let (kind, now) = (&*call.kind, sim.0.clock.now());
        self.check(call, matches!(reply, Reply::List(_)))?;
        Ok(match reply {
            Reply::Success(code, mut status) => {
                for (key, value) in
                    json!({"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success"}).entries()
                {
                    status.set(key, value);
                }
                self.respond(code, &status)
            }
            Reply::Object(code, object) => self.respond(code, &self.object(kind, object, now)),
            Reply::List(page) => {
                let (metadata, items) = (page.metadata(kind), page.items.iter().map(|stored| kind.to_served(stored)));
                match self.view {
                    View::Table => self.respond(200, &self.table(kind, metadata, items, now)),
                    View::Whole => self.respond(200, &list(kind, metadata, items)),
                    _ => {
                        let items: Vec<Json> = items.map(|object| self.metadata(&object)).collect();
                        let mut list = json!({"apiVersion": &self.meta_version, "kind": "PartialObjectMetadataList"});
                        list.set("metadata", without_empty_continue(metadata));
                        list.set("items", (!items.is_empty()).then_some(items));
                        self.respond(200, &list)
                    }
                }
            }
        })
    }

    /// Whether the view suits what is to be shown.
    pub fn check(&self, call: &Call, is_list: bool) -> Result<()> {
        let package = call.kind.resource.group.split('.').next().filter(|name| !name.is_empty()).unwrap_or("core");
        let go_type = |name: &str| {
            if call.kind.is_custom() { "*unstructured.Unstructured".into() } else { format!("*{package}.{name}") }
        };
        match self.view {
            View::Metadata if is_list => Err(not_acceptable(&format!(
                "you requested PartialObjectMetadata, but the requested object is a list ({}List)",
                go_type(&call.kind.kind)
            ))),
            View::MetadataList if !is_list && call.info.verb != Verb::Watch => Err(not_acceptable(&format!(
                "you requested PartialObjectMetadataList, but the requested object is not a list ({})",
                go_type(&call.kind.kind)
            ))),
            View::Table if !matches!(self.include.as_str(), "" | "Metadata" | "None" | "Object") => {
                Err(Status::bad_request(format!(
                    "Unable to convert to Table as requested: includeObject: Invalid value: {:?}: must be 'Metadata', \
                     'Object', 'None', or empty",
                    self.include
                )))
            }
            _ => Ok(()),
        }
    }

    /// One served object, in the view that was asked for.
    pub fn object(&self, kind: &ResourceType, object: Json, now: Timestamp) -> Json {
        match self.view {
            View::Whole => object,
            View::Metadata | View::MetadataList => self.metadata(&object),
            View::Table => {
                let mut metadata = Json::object();
                metadata.set_or_remove("resourceVersion", &object["metadata"]["resourceVersion"]);
                self.table(kind, metadata, [object].into_iter(), now)
            }
        }
    }

    fn metadata(&self, object: &Json) -> Json {
        json!({"apiVersion": &self.meta_version, "kind": "PartialObjectMetadata", "metadata": &object["metadata"]})
    }

    fn table(&self, kind: &ResourceType, metadata: Json, objects: impl Iterator<Item = Json>, now: Timestamp) -> Json {
        let mut objects = objects.peekable();
        let is_scale = objects.peek().is_some_and(|object| object["kind"] == "Scale" && kind.kind != "Scale");
        let row = |object: Json| {
            let cells = match kind.custom_behaviour() {
                _ if is_scale => scale_cells(&object, now),
                Some(behaviour) => behaviour.cells(&object, now),
                None => kinds::cells(&kind.stored, &kind.to_internal(object.clone()), now),
            };
            let mut row = json!({"cells": cells});
            row.set_or_remove("conditions", completion(&object).filter(|_| !kind.is_custom()));
            *row.at("object") = match self.include.as_str() {
                "None" => Json::Null,
                "Object" => object,
                _ => self.metadata(&kinds::as_tabled(&kind.stored, object)),
            };
            row
        };
        let columns =
            kind.custom_behaviour().map_or_else(|| kinds::columns(&kind.stored), |behaviour| behaviour.columns());
        json!({
            "apiVersion": &self.meta_version,
            "kind": "Table",
            "metadata": without_empty_continue(metadata),
            "columnDefinitions": if is_scale { scale_columns(kind) } else { columns },
            "rows": objects.map(row).collect::<Json>(),
        })
    }
}

fn scale_columns(kind: &ResourceType) -> Json {
    let column = |name: &str, what: &str| json!({"name": name, "type": "integer", "format": "", "description": what, "priority": 0});
    let usual = kinds::columns(SERVICE_ACCOUNTS);
    let (mut name, mut age) = (usual[0].clone(), Json::from(usual.items().last()));
    let [desired, available] = if kind.is_custom() {
        age.set("type", "date");
        ["Number of desired replicas", "Number of actual replicas"]
    } else {
        name.set("format", "");
        [
            "replicas is the desired number of instances for the scaled object.",
            "replicas is the actual number of observed instances of the scaled object.",
        ]
    };
    json!([name, column("Desired", desired), column("Available", available), age])
}

fn scale_cells(scale: &Json, now: Timestamp) -> Json {
    let age = kinds::age(&scale["metadata"]["creationTimestamp"], now);
    json!([scale.name(), scale["spec"]["replicas"].int(), scale["status"]["replicas"].int(), age])
}

fn without_empty_continue(mut metadata: Json) -> Json {
    metadata.map_mut().retain(|_, value| *value != "");
    metadata
}

/// The row of a pod that has ended says so.
fn completion(object: &Json) -> Option<Json> {
    let (reason, message) = match (object["kind"].str(), object["status"]["phase"].str()) {
        ("Pod", reason @ "Succeeded") => (reason, "The pod has completed successfully."),
        ("Pod", reason @ "Failed") => (reason, "The pod failed."),
        _ => return None,
    };
    Some(json!([{"type": "Completed", "status": "True", "reason": reason, "message": message}]))
}

pub fn not_acceptable(why: &str) -> Status {
    Status::new(406, "NotAcceptable", why)
}

/// Adds a `Warning` header for each warning, once.
pub fn warn(response: &mut Response, warnings: &[String]) {
    for (index, warning) in warnings.iter().enumerate() {
        let text = format!("299 - \"{}\"", warning.replace('\\', "\\\\").replace('"', "\\\""));
        if let Ok(value) = HeaderValue::from_bytes(text.as_bytes())
            && !warnings[..index].contains(warning)
        {
            response.headers_mut().append(header::WARNING, value);
        }
    }
}

fn list(kind: &ResourceType, metadata: Json, objects: impl Iterator<Item = Json>) -> Json {
    // The items of a built-in list do not repeat its type.
    let untyped = |object: Json| {
        let members = object.entries().filter(|(key, _)| !matches!(key.as_str(), "apiVersion" | "kind"));
        Json::Object(members.map(|(key, value)| (key.clone(), value.clone())).collect())
    };
    let items: Json = if kind.is_custom() { objects.collect() } else { objects.map(untyped).collect() };
    json!({"apiVersion": &kind.api_version, "items": items, "kind": &kind.list_kind, "metadata": metadata})
}
