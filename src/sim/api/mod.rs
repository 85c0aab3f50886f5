//! The API server's HTTP face.

use http::StatusCode;

use super::{Simulator, status::Status};
use crate::wire::{self, Request, Response};

pub async fn answer(_sim: &Simulator, _request: Request) -> Response {
    let body = wire::whole(Status::not_modelled("any request").to_json().to_vec());
    wire::respond(StatusCode::NOT_IMPLEMENTED, "application/json", body)
}
