//! `/openapi/v3` and `/openapi/v2`: the recorded documents, and those of custom resources.

use std::collections::BTreeMap;

use bytes::Bytes;
use http::{HeaderValue, StatusCode, header};

use super::{
    body::{self, JSON},
    custom_openapi::{Dialect, describe},
    discovery::{cached, fingerprint, tagged},
};
use crate::{
    sim::{
        data,
        json::{Json, json},
        patch,
        registry::ResourceType,
        world::World,
    },
    wire::{self, Request, Response},
};

const SWAGGER_PROTOBUF: &str = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf";

pub fn answer(world: &mut World, request: &Request) -> Response {
    let has_custom = |world: &World, wanted: &dyn Fn(&ResourceType) -> bool| {
        world.registry.discoverable().any(|(kind, _)| wanted(kind))
    };
    let path = request.uri().path().trim_end_matches('/');
    match (path, path.strip_prefix("/openapi/v3/")) {
        ("/openapi/v3", _) => {
            wire::respond(StatusCode::OK, "text/plain; charset=utf-8", wire::whole(cached(world, path, index)))
        }
        // Clients that ask for protobuf leave a kind that it lacks to the server to validate.
        ("/openapi/v2", _) if body::header(request, header::ACCEPT).contains("protobuf") => {
            recorded(request, "v2.pb", SWAGGER_PROTOBUF)
        }
        ("/openapi/v2", _) if has_custom(world, &|_| true) => {
            tagged(request, JSON, cached(world, path, |world| document(world, "v2.json", Dialect::Swagger, |_| true)))
        }
        ("/openapi/v2", _) => recorded(request, "v2.json", JSON),
        (_, Some(name)) => {
            let file = format!("{}.json", name.replace('/', "_").trim_start_matches('.'));
            let is_here = |kind: &ResourceType| name.strip_prefix("apis/") == Some(&kind.api_version);
            if !has_custom(world, &is_here) {
                return recorded(request, &file, JSON);
            }
            tagged(request, JSON, cached(world, path, |world| document(world, &file, Dialect::OpenApi, is_here)))
        }
        _ => super::page_not_found(),
    }
}

fn recorded(request: &Request, file: &str, content_type: &'static str) -> Response {
    let Some(gzipped) = data::openapi_gzipped(file) else {
        let mut response = Response::new(wire::whole(""));
        *response.status_mut() = StatusCode::NOT_FOUND;
        return response;
    };
    if !body::header(request, header::ACCEPT_ENCODING).contains("gzip") {
        return tagged(request, content_type, data::gunzipped(gzipped).into());
    }
    let mut response = tagged(request, content_type, Bytes::from_static(gzipped));
    response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    response
}

fn index(world: &World) -> Vec<u8> {
    let mut revisions: BTreeMap<&str, String> = BTreeMap::new();
    for (kind, definition) in world.registry.discoverable() {
        let metadata = &definition.crd["metadata"];
        *revisions.entry(&kind.api_version).or_default() += &format!("{}{}", metadata["uid"], metadata["generation"]);
    }
    let mut index = data::OPENAPI_INDEX.clone();
    for (api_version, revisions) in revisions {
        let url = format!("/openapi/v3/apis/{api_version}?hash={}", fingerprint(revisions.as_bytes()));
        index.at("paths").set(&format!("apis/{api_version}"), json!({"serverRelativeURL": url}));
    }
    index.to_vec()
}

/// The recorded `file`, if there is one, with the `wanted` custom resources added.
fn document(world: &World, file: &str, dialect: Dialect, wanted: impl Fn(&ResourceType) -> bool) -> Vec<u8> {
    let recorded = data::openapi_gzipped(file).and_then(|gzipped| Json::parse(&data::gunzipped(gzipped)).ok());
    let mut document = recorded.unwrap_or_default();
    for (kind, definition) in world.registry.discoverable().filter(|(kind, _)| wanted(kind)) {
        patch::merge(&mut document, &describe(kind, definition, dialect));
    }
    document.to_vec()
}
