//! The `log` subresource of pods.

use bytes::Bytes;
use futures::{StreamExt, future, stream};
use http::{StatusCode, Uri};

use super::{Container, Run};
use crate::{
    request::{RequestInfo, query_flag, query_value},
    sim::{
        Simulator,
        json::{Json, Str},
        kinds::validation::field::check,
        resource::{Key, PODS},
        status::{Result, Status},
        world::World,
    },
    wire::{self, Request, Response},
};

struct Options {
    previous: bool,
    timestamps: bool,
    tail_lines: Option<i64>,
    limit_bytes: Option<i64>,
    since_seconds: Option<i64>,
    since_time: Option<jiff::Timestamp>,
}

impl Options {
    fn read(uri: &Uri, pod: &str) -> Result<Self> {
        let number = |name: &str| {
            let bad = |text: &str| Status::bad_request(format!("strconv.ParseInt: parsing {text:?}: invalid syntax"));
            query_value(uri, name).map(|text| text.parse::<i64>().map_err(|_| bad(&text))).transpose()
        };
        let (tail_lines, limit_bytes, since_seconds) =
            (number("tailLines")?, number("limitBytes")?, number("sinceSeconds")?);
        let mut errors = Vec::new();
        for (name, value, least, rule) in [
            ("tailLines", tail_lines, 0, "must be greater than or equal to 0"),
            ("limitBytes", limit_bytes, 1, "must be greater than 0"),
            ("sinceSeconds", since_seconds, 1, "must be greater than 0"),
        ] {
            errors.extend(check(name, &value.into(), |field| field.may_be_within(least.., rule)));
        }
        if !errors.is_empty() {
            return Err(Status::invalid("", "PodLogOptions", pod, &errors));
        }
        let since_time = query_value(uri, "sinceTime").map(|text| text.parse::<jiff::Timestamp>()).transpose();
        Ok(Self {
            previous: query_flag(uri, "previous"),
            timestamps: query_flag(uri, "timestamps"),
            tail_lines,
            limit_bytes,
            since_seconds,
            since_time: since_time.map_err(|error| Status::bad_request(error.to_string()))?,
        })
    }

    /// A container prints its whole log as it starts.
    fn text(&self, run: &Run, now: jiff::Timestamp) -> Bytes {
        let too_old = self.since_time.is_some_and(|since| run.began < since)
            || self.since_seconds.is_some_and(|seconds| now.duration_since(run.began).as_secs() >= seconds);
        let most = |limit: Option<i64>| limit.and_then(|limit| usize::try_from(limit).ok()).unwrap_or(usize::MAX);
        let lines: Vec<&str> = run.log.iter().filter(|_| !too_old).flat_map(|entry| entry.split('\n')).collect();
        let stamp = if self.timestamps { format!("{:.9} ", run.began) } else { String::new() };
        let tail = &lines[lines.len().saturating_sub(most(self.tail_lines))..];
        let mut text: Vec<u8> = tail.iter().flat_map(|line| [&stamp, *line, "\n"]).flat_map(str::bytes).collect();
        text.truncate(most(self.limit_bytes));
        text.into()
    }
}

pub fn log(sim: &Simulator, request: &Request, info: &RequestInfo) -> Result<Response> {
    let (key, uri) = (Key::new(PODS, &info.namespace, &info.name), request.uri());
    let options = Options::read(uri, &key.name)?;
    let found = sim.with(|world| {
        let Some(container) = world.container(&key, uri)? else { return Ok(None) };
        let run = choose(container, world.store.find(&key).unwrap_or(&Json::Null), options.previous)?;
        Ok(Some((options.text(run, world.clock.now()), run.id.clone())))
    })?;
    let Some((text, run)) = found else {
        let mut nothing = Response::new(wire::whole(""));
        *nothing.status_mut() = StatusCode::NO_CONTENT;
        return Ok(nothing);
    };
    let cut_short = options.limit_bytes == Some(text.len() as i64);
    let body = if query_flag(uri, "follow") && !cut_short {
        let end = stream::once(until_it_ends(sim.clone(), key, run)).filter_map(|()| future::ready(None));
        wire::streamed(stream::iter([text]).chain(end))
    } else {
        wire::whole(text)
    };
    Ok(wire::respond(StatusCode::OK, "text/plain", body))
}

fn choose<'a>(container: &'a Container, pod: &Json, previous: bool) -> Result<&'a Run> {
    let subject = format!("container {:?} in pod {:?}", container.name, pod.name());
    if previous {
        return container
            .last_run()
            .ok_or_else(|| Status::bad_request(format!("previous terminated {subject} not found")));
    }
    container.run.as_ref().ok_or_else(|| {
        let why = match container.wait.as_ref().map(|wait| wait.reason) {
            Some("ErrImagePull") => "image can't be pulled",
            Some("ImagePullBackOff") => "trying and failing to pull image",
            Some(reason) => reason,
            None if pod["spec"]["initContainers"].is_null() => "ContainerCreating",
            None => "PodInitializing",
        };
        Status::bad_request(format!("{subject} is waiting to start: {why}"))
    })
}

async fn until_it_ends(sim: Simulator, key: Key, run: Str) {
    let pods_changed = sim.with(|world| world.store.history(PODS).grown());
    let runs = |world: &mut World| {
        let mut containers = world.runtime.sandboxes.get(&key).into_iter().flat_map(|sandbox| &sandbox.containers);
        containers.any(|container| container.running().is_some_and(|running| running.id == run))
    };
    loop {
        let change = pods_changed.notified();
        if !sim.with(runs) {
            return;
        }
        change.await;
    }
}
