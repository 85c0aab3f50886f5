//! Changing what the cluster answered before the subject sees it.

use bytes::{Bytes, BytesMut};
use futures::{StreamExt, TryStreamExt};
use http::{HeaderValue, header};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use serde_json::Value;

use super::{
    action::Next,
    call::{Call, Reply},
    front::line::Cut,
};
use crate::{
    request::Verb,
    wire::{self, BoxError, Request, Response},
};

/// Forwards `call` and lets `edit` change a successful answer: the whole of it, or each object of a watch.
pub async fn rewritten(mut call: Call, next: Next<'_>, edit: impl FnMut(&mut Value) + Send + 'static) -> Reply {
    ask_for_json(&mut call.request);
    let is_watch = call.info.verb == Verb::Watch;
    edit_answer(next.run(call).await?, is_watch, edit).await.map_err(|_| Cut::Close)
}

/// Makes sure that the answer comes as plain JSON, and in full.
pub fn ask_for_json(request: &mut Request) {
    let headers = request.headers_mut();
    let accept = headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or_default();
    if accept.contains("protobuf") && !accept.contains("apidiscovery") {
        // What it asks of the form, such as metadata only, must stay.
        let as_json = accept.replace("vnd.kubernetes.protobuf", "json");
        headers.extend(HeaderValue::try_from(as_json).ok().map(|accept| (Some(header::ACCEPT), accept)));
    }
    headers.remove(header::ACCEPT_ENCODING);
    headers.remove(header::IF_NONE_MATCH);
}

/// Lets `edit` change a successful answer in JSON.
pub async fn edit_answer(
    response: Response,
    is_watch: bool,
    mut edit: impl FnMut(&mut Value) + Send + 'static,
) -> Result<Response, BoxError> {
    if !response.status().is_success() {
        return Ok(response);
    }
    let (mut head, body) = response.into_parts();
    head.headers.remove(header::CONTENT_LENGTH);
    head.headers.remove(header::ETAG);
    let body = if is_watch {
        let mut unfinished = BytesMut::new();
        let events = body.into_data_stream().map_ok(move |piece| {
            unfinished.extend_from_slice(&piece);
            let complete =
                unfinished.split_to(unfinished.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
            let lines = complete.split_inclusive(|byte| *byte == b'\n');
            Frame::data(lines.flat_map(|line| edited(line, |event| edit(&mut event["object"]))).collect::<Bytes>())
        });
        BodyExt::boxed_unsync(StreamBody::new(events.boxed()))
    } else {
        wire::whole(edited(&body.collect().await?.to_bytes(), edit))
    };
    Ok(http::Response::from_parts(head, body))
}

fn edited(text: &[u8], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let Ok(mut value @ Value::Object(_)) = serde_json::from_slice(text) else { return text.to_vec() };
    edit(&mut value);
    format!("{value}\n").into_bytes()
}

/// Whether it asks what the cluster serves.
pub fn is_discovery(call: &Call) -> bool {
    !call.is_for_objects() && call.path().starts_with("/api")
}

/// Takes the resources that `hidden(group, version, plural)` picks out of a discovery document of any form, and
/// with them the versions and groups that this empties. It is asked with an empty plural about a whole version.
pub fn hide(document: &mut Value, hidden: impl Fn(&str, &str, &str) -> bool) {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let drop_from = |list: &mut Value, gone: &dyn Fn(&mut Value) -> bool| {
        list.as_array_mut().filter(|items| !items.is_empty()).is_some_and(|items| {
            items.retain_mut(|item| !gone(item));
            items.is_empty()
        })
    };
    let hide_in_legacy_group = |group: &mut Value| {
        let name = text(&group["name"]);
        let emptied = drop_from(&mut group["versions"], &|version| hidden(&name, &text(&version["version"]), ""));
        if !emptied && hidden(&name, &text(&group["preferredVersion"]["version"]), "") {
            group["preferredVersion"] = group["versions"][0].clone();
        }
        emptied
    };
    match text(&document["kind"]).as_str() {
        "APIGroupDiscoveryList" => drop_from(&mut document["items"], &|group| {
            let name = text(&group["metadata"]["name"]);
            drop_from(&mut group["versions"], &|version| {
                let id = text(&version["version"]);
                let resources = version.get_mut("resources");
                resources
                    .is_some_and(|all| drop_from(all, &|resource| hidden(&name, &id, &text(&resource["resource"]))))
            })
        }),
        "APIGroupList" => drop_from(&mut document["groups"], &hide_in_legacy_group),
        "APIGroup" => hide_in_legacy_group(document),
        "APIResourceList" => {
            let group_version = text(&document["groupVersion"]);
            let (group, version) = group_version.rsplit_once('/').unwrap_or(("", &group_version));
            drop_from(&mut document["resources"], &|resource| {
                hidden(group, version, text(&resource["name"]).split('/').next().unwrap_or_default())
            })
        }
        _ => false,
    };
}
