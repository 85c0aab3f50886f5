//! `/openapi/v3` and `/openapi/v2`.

use bytes::Bytes;
use http::{HeaderValue, StatusCode, header};

use super::{
    body::{self, JSON},
    discovery::tagged,
};
use crate::{
    sim::{data, status::Result, world::World},
    wire::{self, Request, Response},
};

pub fn answer(_world: &mut World, request: &Request) -> Result<Response> {
    let path = request.uri().path().trim_end_matches('/');
    if path == "/openapi/v3" {
        return Ok(tagged(request, "text/plain; charset=utf-8", data::OPENAPI_INDEX.to_vec().into()));
    }
    let (name, content_type) = match path.strip_prefix("/openapi/v3/") {
        Some(name) => (format!("{}.json", name.replace('/', "_").trim_start_matches('.')), JSON),
        None if body::header(request, header::ACCEPT).contains("protobuf") => {
            ("v2.pb".into(), "application/octet-stream")
        }
        None => ("v2.json".into(), JSON),
    };
    let Some(gzipped) = data::openapi_gzipped(&name) else { return Ok(wire::respond_text(StatusCode::NOT_FOUND, "")) };
    if !body::header(request, header::ACCEPT_ENCODING).contains("gzip") {
        return Ok(tagged(request, content_type, data::gunzipped(gzipped).into()));
    }
    let mut response = tagged(request, content_type, Bytes::from_static(gzipped));
    response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    Ok(response)
}
