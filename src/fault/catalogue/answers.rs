//! Faults in what the API server answers.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use http::{StatusCode, header};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Parameters, choice, connection::replace_answer, parameters};
use crate::{
    fault::{
        action::{Action, Next, answering},
        admin::{self, text},
        call::{Call, Reply, Status, with_retry_after},
        credentials::USER,
        live::{Live, Phase},
        rewrite::rewritten,
        stage::Stage,
    },
    period::Period,
    request::Verb,
    wire::{self, Response},
};

/// Whole seconds, written as `5` or `5s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(inline)]
pub struct RetryAfter(pub u64);

impl RetryAfter {
    /// At most a day, so that sums cannot overflow.
    pub(crate) fn duration(self) -> Duration {
        Duration::from_secs(self.0.min(86_400))
    }
}

impl TryFrom<Value> for RetryAfter {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let seconds = |period: Period| period.0.as_secs_f64().ceil() as u64;
        value.as_u64().map_or_else(|| text(&value).parse().map(seconds), Ok).map(Self)
    }
}

parameters! {
    /// The answer is a 5xx with no body, as from a load balancer.
    ServerError {
        /// The status.
        code: ServerCode = ServerCode(500),
        /// A `Retry-After` header, in seconds.
        retry_after: Option<RetryAfter> = None,
    }
}

/// An HTTP status from 500 to 599.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "u16")]
#[schemars(inline)]
pub struct ServerCode(u16);

impl TryFrom<u16> for ServerCode {
    type Error = String;

    fn try_from(code: u16) -> Result<Self, String> {
        if (500..600).contains(&code) {
            Ok(Self(code))
        } else {
            Err(format!("expected a status from 500 to 599, found {code}"))
        }
    }
}

impl Parameters for ServerError {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        let (ServerCode(code), seconds) = (self.code, self.retry_after.map(|after| after.0));
        answering(Call::is_for_objects, move |_| Ok(with_retry_after(bare(code), seconds)))
    }
}

fn bare(code: u16) -> Response {
    let mut response = Response::new(wire::whole(""));
    *response.status_mut() = StatusCode::from_u16(code).expect("it has three digits");
    response
}

parameters! {
    /// etcd elects a new leader, and requests fail with 500 meanwhile.
    EtcdLeaderChanged {}
}

impl Parameters for EtcdLeaderChanged {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        // Watches are served from the API server's cache.
        let reaches_etcd = |call: &Call| call.is_for_objects() && call.info.verb != Verb::Watch;
        answering(reaches_etcd, |_| Ok(Status::new(500, "", "etcdserver: leader changed").into()))
    }
}

parameters! {
    /// A write fails with 500 because etcd timed out, and may have been stored all the same.
    EtcdTimeout {
        /// Whether it was stored.
        stored: bool = true,
        /// How long the answer takes.
        after: Period = Period::seconds(7),
    }
}

impl Parameters for EtcdTimeout {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for EtcdTimeout {
    fn concerns(&self, call: &Call) -> bool {
        call.writes
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        replace_answer(live, call, next, self.stored, async move {
            live.stage.clock.sleep(self.after.0).await;
            Ok(Status::new(500, "", "etcdserver: request timed out").into())
        })
    }
}

parameters! {
    /// An object is refused for its size.
    RequestTooLarge {
        /// Who refuses it.
        by: SizeLimit = SizeLimit::Etcd,
        /// Only bodies of more than this many bytes.
        above: usize = 0,
    }
}

choice! {
    /// What limits the size of a request.
    SizeLimit {
        /// 500, `etcdserver: request is too large`.
        Etcd,
        /// 413 with a Status.
        ApiServer,
        /// a bare 413.
        Proxy,
    }
}

impl Parameters for RequestTooLarge {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for RequestTooLarge {
    fn concerns(&self, call: &Call) -> bool {
        call.submits() && call.request.body().len() > self.above
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        let refusal = match self.by {
            // A dry run never reaches etcd.
            SizeLimit::Etcd if !call.writes => return next.run(call),
            SizeLimit::Etcd => Status::new(500, "", "etcdserver: request is too large").into(),
            SizeLimit::ApiServer => Status::too_large().into(),
            SizeLimit::Proxy => bare(413),
        };
        if live.strike_at(&call) { Box::pin(async { Ok(refusal) }) } else { next.run(call) }
    }
}

parameters! {
    /// An update or a patch fails with 409, as if someone else had just changed the object.
    Conflict {}
}

impl Parameters for Conflict {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        answering(
            |call| call.writes && matches!(call.info.verb, Verb::Update | Verb::Patch),
            |call| {
                let (resource, name) = (call.resource(), call.object.clone());
                let why = "the object has been modified; please apply your changes to the latest version and try again";
                let message = format!("Operation cannot be fulfilled on {resource} {name:?}: {why}");
                Ok(Status::new(409, "Conflict", message).with_details(call.details(&name)).into())
            },
        )
    }
}

parameters! {
    /// The subject's rights have not arrived yet, so its requests get 403.
    RbacDelayed {}
}

impl Parameters for RbacDelayed {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        answering(Call::is_for_objects, |call| {
            let info = &call.info;
            let resource = [&*info.resource, &info.subresource].join("/");
            let scope = match &*info.namespace {
                "" => "at the cluster scope".into(),
                namespace => format!("in the namespace {namespace:?}"),
            };
            let (verb, resource, group) = (info.verb, resource.trim_end_matches('/'), &*info.group);
            let why = format!("User {USER:?} cannot {verb} resource {resource:?} in API group {group:?} {scope}");
            Ok(call.forbidden(&info.name, &why).into())
        })
    }
}

parameters! {
    /// Reads lag behind the subject's own writes, as from a second API server's cache. An object that it has just
    /// made is not found, and one that it has changed looks as it did.
    StaleRead {}
}

impl Parameters for StaleRead {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Lagging::default())
    }
}

/// By resource, what things were like before the subject wrote to it.
#[derive(Default)]
struct Lagging(Mutex<BTreeMap<String, Before>>);

#[derive(Clone, Default)]
struct Before {
    list_version: Value,
    /// By namespace and name; none if it did not exist.
    objects: BTreeMap<(String, String), Option<Value>>,
}

impl Lagging {
    async fn remember(&self, call: &Call, stage: &Stage) -> Result<(), admin::Error> {
        let path = call.object_path();
        let collection = path.rsplit_once('/').unwrap_or_default().0;
        let list = stage.admin.get(&format!("{collection}?limit=1")).await?.unwrap_or_default();
        let object = stage.admin.get(&path).await?;
        let first = Before { list_version: list["metadata"]["resourceVersion"].clone(), ..Before::default() };
        let mut resources = self.0.lock();
        let before = resources.entry(call.resource()).or_insert(first);
        before.objects.entry((call.info.namespace.to_string(), call.object.clone())).or_insert(object);
        Ok(())
    }
}

impl Action for Lagging {
    fn concerns(&self, call: &Call) -> bool {
        call.writes && !call.object.is_empty()
    }

    fn follows(&self, call: &Call) -> bool {
        let is_read = matches!(call.info.verb, Verb::Get | Verb::List) && call.info.subresource.is_empty();
        is_read && self.0.lock().contains_key(&call.resource())
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            if call.writes {
                live.check(self.remember(&call, &live.stage).await);
                return next.run(call).await;
            }
            let before = self.0.lock().get(&call.resource()).cloned().unwrap_or_default();
            let name = call.info.name.to_string();
            let strikes = || live.phase() == Phase::InForce && live.strike_at(&call);
            // What was remembered cannot be turned into a Table.
            let is_plain = !call.header(header::ACCEPT).contains(";as=");
            match before.objects.get(&(call.info.namespace.to_string(), name.clone())) {
                Some(Some(object)) if is_plain && strikes() => {
                    Ok(wire::respond(StatusCode::OK, "application/json", wire::whole(object.to_string())))
                }
                Some(None) if strikes() => {
                    let message = format!("{} {name:?} not found", call.resource());
                    Ok(Status::new(404, "NotFound", message).with_details(call.details(&name)).into())
                }
                None if call.info.verb == Verb::List && is_plain && strikes() => {
                    rewritten(call, next, move |list| before.rewind(list)).await
                }
                _ => next.run(call).await,
            }
        })
    }
}

impl Before {
    /// A watch from the older version brings what the list lacks.
    fn rewind(&self, list: &mut Value) {
        list["metadata"]["resourceVersion"] = self.list_version.clone();
        let Some(items) = list["items"].as_array_mut() else { return };
        items.retain_mut(|item| {
            let key = (text(&item["metadata"]["namespace"]).to_owned(), text(&item["metadata"]["name"]).to_owned());
            self.objects.get(&key).is_none_or(|before| before.as_ref().map(|before| item.clone_from(before)).is_some())
        });
    }
}
