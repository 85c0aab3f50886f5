//! A web server whose files are data.

use std::collections::BTreeMap;

use http::{HeaderValue, Method, StatusCode, header};

use crate::{
    outside::Download,
    wire::{self, Request, Response},
};

pub fn answer(files: &BTreeMap<String, Download>, request: &Request) -> Response {
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return wire::respond_text(StatusCode::METHOD_NOT_ALLOWED, "Method Not Allowed\n");
    }
    match files.get(request.uri().path()) {
        None => wire::respond_text(StatusCode::NOT_FOUND, "404 page not found\n"),
        Some(Download::File(text)) => {
            wire::respond(StatusCode::OK, "application/octet-stream", wire::whole(text.clone()))
        }
        Some(Download::Redirect { redirect }) => {
            let mut response = wire::respond_text(StatusCode::FOUND, "");
            response.headers_mut().extend(HeaderValue::try_from(redirect).ok().map(|to| (header::LOCATION, to)));
            response
        }
    }
}
