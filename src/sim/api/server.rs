//! What the API server says about itself: its version, its health and its paths.

use http::{Method, StatusCode, header};

use super::{body, format::Format, options::Query, page_not_found};
use crate::{
    sim::{
        data::SERVER,
        json::{Json, json},
        status::{Result, Status},
    },
    wire::{self, Request, Response},
};

pub fn answer(request: &Request) -> Result<Response> {
    let (path, query) = (request.uri().path().trim_matches('/'), Query::of(request.uri()));
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    Ok(match (first, SERVER["checks"][first].as_array()) {
        ("", _) => Format::plain(request, &query).respond(200, &json!({"paths": &SERVER["paths"]})),
        ("version", _) if request.method() != Method::GET => return Err(Status::method_not_allowed()),
        ("version", _) if rest.is_empty() => Format::plain(request, &query).respond(200, &SERVER["version"]),
        (_, Some(checks)) if !rest.is_empty() && !checks.iter().any(|check| check == rest) => page_not_found(),
        (probe, Some(checks)) if rest.is_empty() && query.all("verbose").next().is_some() => {
            let line = |check: &str| {
                let excluded = query.all("exclude").any(|name| name == check);
                format!("[+]{check} {}ok\n", if excluded { "excluded: " } else { "" })
            };
            let lines: String = checks.iter().map(|check| line(check.str())).collect();
            wire::respond_text(StatusCode::OK, format!("{lines}{probe} check passed\n"))
        }
        (_, Some(_)) => wire::respond_text(StatusCode::OK, "ok"),
        (".well-known", _) if rest == "openid-configuration" => Format::default().respond(200, &issuer(request)),
        ("debug" | "metrics" | "openid", _) => return Err(Status::not_modelled(request.uri().path())),
        _ => page_not_found(),
    })
}

/// Tools read the issuer here. The keys that it points to are not modelled.
fn issuer(request: &Request) -> Json {
    let address = request.uri().authority().map_or(body::header(request, header::HOST), |address| address.as_str());
    json!({
        "issuer": "https://kubernetes.default.svc",
        "jwks_uri": format!("https://{address}/openid/v1/jwks"),
        "response_types_supported": ["id_token"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["ES256"],
    })
}
