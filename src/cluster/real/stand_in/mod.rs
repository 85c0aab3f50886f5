//! Stand-ins for images that are only described, that a fault strikes, or that exist nowhere.
//!
//! Workloads get them on their way to the API server and lose them on their way back, so the subject reads what it
//! wrote, while the cluster runs real containers that really fail.

mod act;
mod costume;
mod director;

use std::{
    collections::BTreeSet,
    io,
    sync::{Arc, OnceLock, Weak},
};

use costume::Fit;
use director::Director;
use futures::future::BoxFuture;
use http::{HeaderValue, Method, StatusCode, header};
use http_body_util::BodyExt;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::ledger::Ledger;
use crate::{
    fault::{
        admin::{Admin, text},
        rewrite::{ask_for_json, edit_answer},
        target::{ImageRule, Server, Undo},
    },
    image::{self, Failure},
    request::{RequestInfo, Verb},
    sim,
    trace::{Event, Trace},
    wire::{BoxError, Request, Response},
    yaml,
};

/// No registry has these, so they get a stand-in unless a node has them.
pub const RESERVED_IMAGES: &str = "example.test/*";

const USUAL_IMAGE: &str = "busybox:1.37";

/// How often a patch is tried against an object that its controller keeps changing.
const PATCH_ATTEMPTS: usize = 8;

/// The image that plays stand-ins, and the images that need none.
pub struct Casting {
    pub image: String,
    on_nodes: BTreeSet<String>,
}

impl Casting {
    /// Unless one is `chosen`, a BusyBox that the nodes have comes before one that they must pull.
    pub fn new(chosen: Option<&str>, nodes: &[Value]) -> Self {
        let list = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let images = nodes.iter().flat_map(|node| list(&node["status"]["images"]));
        let on_nodes: BTreeSet<String> =
            images.flat_map(|image| list(&image["names"])).map(|name| text(&name).into()).collect();
        let present = on_nodes.iter().map(String::as_str).find(|name| image::matches("*/busybox", name));
        Self { image: chosen.or(present).unwrap_or(USUAL_IMAGE).into(), on_nodes }
    }

    pub fn is_on_nodes(&self, image: &str) -> bool {
        self.on_nodes.contains(image)
    }
}

pub struct StandIns {
    this: Weak<Self>,
    ledger: Ledger,
    /// Sees pods as they really are.
    direct: Admin,
    casting: Arc<Casting>,
    trace: Trace,
    rules: Mutex<Vec<Arc<ImageRule>>>,
    rules_changed: Notify,
    /// Set at the first stand-in. Until then answers pass untouched.
    directing: OnceLock<()>,
    stopped: CancellationToken,
}

impl StandIns {
    pub fn new(ledger: Ledger, direct: Admin, casting: Arc<Casting>, trace: Trace) -> Arc<Self> {
        let (rules, rules_changed, directing, stopped) = Default::default();
        Arc::new_cyclic(|this| {
            let this = this.clone();
            Self { this, ledger, direct, casting, trace, rules, rules_changed, directing, stopped }
        })
    }

    pub fn add_rule(self: &Arc<Self>, rule: ImageRule) -> Undo {
        let (this, rule) = (self.clone(), Arc::new(rule));
        self.rules.lock().push(rule.clone());
        self.rules_changed.notify_one();
        Box::pin(async move {
            this.rules.lock().retain(|other| !Arc::ptr_eq(other, &rule));
            this.rules_changed.notify_one();
            Ok(())
        })
    }

    pub fn stop(&self) {
        self.stopped.cancel();
    }

    fn rule(&self, image: &str, namespace: &str, pod: &str) -> Option<Arc<ImageRule>> {
        let is_its = |rule: &&Arc<ImageRule>| {
            covers(rule, image, namespace) && rule.pod.as_ref().is_none_or(|start| pod.starts_with(start))
        };
        self.rules.lock().iter().rev().find(is_its).cloned()
    }

    /// What a container in the workload `name` needs, if it needs a stand-in.
    fn fit(&self, image: &str, namespace: &str, name: &str) -> Option<Fit> {
        let rules = self.rules.lock();
        let may_strike = |rule: &&Arc<ImageRule>| {
            let names_its_pods = |start: &String| name.starts_with(start) || start.starts_with(name);
            covers(rule, image, namespace) && rule.pod.as_ref().is_none_or(names_its_pods)
        };
        let exists_nowhere = image::matches(RESERVED_IMAGES, image) && !self.casting.is_on_nodes(image);
        let mut striking = rules.iter().filter(may_strike).peekable();
        (striking.peek().is_some() || exists_nowhere).then(|| Fit {
            runs_out_of_memory: striking.any(|rule| rule.behaviour.fails == Some(Failure::OutOfMemory)),
        })
    }

    fn gap(&self, detail: String) {
        self.trace.record(Event::Gap { detail });
    }

    /// Puts stand-ins into a whole object, in place of any that it has. False if it needs none.
    fn dress(&self, object: &mut Value, info: &RequestInfo, pointer: &str, gated: bool) -> bool {
        let name = object["metadata"]["name"].as_str().unwrap_or(text(&object["metadata"]["generateName"])).to_owned();
        let Some(spec) = object.pointer_mut(pointer) else { return false };
        costume::undress(spec, &self.casting.image);
        let dressed = costume::dress(spec, &self.casting.image, gated, |image| self.fit(image, &info.namespace, &name));
        if let Some(this) = self.this.upgrade().filter(|_| dressed) {
            let stopped = self.stopped.clone();
            self.directing.get_or_init(|| drop(tokio::spawn(stopped.run_until_cancelled_owned(Director::run(this)))));
        }
        dressed
    }

    async fn write(&self, mut request: Request, info: &RequestInfo, pointer: &str) -> Result<Response, BoxError> {
        let media =
            request.headers().get(header::CONTENT_TYPE).and_then(|media| media.to_str().ok()).unwrap_or_default();
        if info.verb == Verb::Patch && !media.starts_with("application/apply-patch") {
            let is_about_containers = String::from_utf8_lossy(request.body()).contains("ontainers");
            let is_plain = !is_about_containers || info.resource == "pods";
            return if is_plain {
                Ok(self.ledger.answer(request).await?)
            } else {
                self.patch(request, info, pointer).await
            };
        }
        // A pod that exists may lose gates, but not gain one.
        let gated =
            info.resource != "pods" || info.name.is_empty() || self.direct.get(request.uri().path()).await?.is_none();
        if let Some(mut object) = decode(request.body())
            && self.dress(&mut object, info, pointer, gated)
        {
            if info.verb != Verb::Patch {
                request.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
            }
            *request.body_mut() = object.to_string().into();
        }
        Ok(self.ledger.answer(request).await?)
    }

    /// A patch shows only part of a container. A dry run gives the whole, which is written back with its stand-ins.
    async fn patch(&self, request: Request, info: &RequestInfo, pointer: &str) -> Result<Response, BoxError> {
        let query = request.uri().query().map(|query| format!("{query}&")).unwrap_or_default();
        let mut dry_run = request.clone();
        *dry_run.uri_mut() = format!("{}?{query}dryRun=All", request.uri().path()).parse()?;
        dry_run.headers_mut().insert(header::ACCEPT, HeaderValue::from_static("application/json"));
        dry_run.headers_mut().remove(header::ACCEPT_ENCODING);
        for _ in 0..PATCH_ATTEMPTS {
            let patched = self.ledger.answer(dry_run.clone()).await?.into_body().collect().await?.to_bytes();
            let mut object: Value = serde_json::from_slice(&patched).unwrap_or_default();
            let had_some = object.pointer(pointer).is_some_and(|spec| costume::roles(spec).next().is_some());
            if !self.dress(&mut object, info, pointer, true) && !had_some {
                break;
            }
            let mut update = request.clone();
            (*update.method_mut(), *update.body_mut()) = (Method::PUT, object.to_string().into());
            update.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
            let response = self.ledger.answer(update).await?;
            if response.status() != StatusCode::CONFLICT {
                return Ok(response);
            }
        }
        Ok(self.ledger.answer(request).await?)
    }

    async fn pass(
        &self,
        mut request: Request,
        info: RequestInfo,
        pointer: Option<&'static str>,
    ) -> Result<Response, BoxError> {
        ask_for_json(&mut request);
        let response = match pointer {
            Some(pointer)
                if matches!(info.verb, Verb::Create | Verb::Update | Verb::Patch) && info.subresource.is_empty() =>
            {
                self.write(request, &info, pointer).await?
            }
            _ => self.ledger.answer(request).await?,
        };
        // A watch may outlast the time without stand-ins.
        if self.directing.get().is_none() && info.verb != Verb::Watch {
            return Ok(response);
        }
        let casting = self.casting.clone();
        let undress = move |object: &mut Value| {
            costume::undress_status(object);
            costume::undress_table(object);
            ["message", "note"].into_iter().for_each(|field| costume::undress_message(object.get_mut(field)));
            if let Some(spec) = pointer.and_then(|pointer| object.pointer_mut(pointer)) {
                costume::undress(spec, &casting.image);
            }
        };
        let edit = move |answer: &mut Value| match answer.get_mut("items").and_then(Value::as_array_mut) {
            Some(items) => items.iter_mut().for_each(&undress),
            None => undress(answer),
        };
        edit_answer(response, info.verb == Verb::Watch, edit).await
    }
}

/// None if it is malformed, which is for the API server to say.
fn decode(body: &[u8]) -> Option<Value> {
    let as_text = || Some(yaml::documents(str::from_utf8(body).ok()?).ok()?.into_iter().next()?.value);
    sim::decode_protobuf(body).or_else(as_text)
}

fn covers(rule: &ImageRule, image: &str, namespace: &str) -> bool {
    image::matches(&rule.image, image) && rule.namespace.as_ref().is_none_or(|only| only == namespace)
}

impl Server for StandIns {
    fn answer(&self, request: Request) -> BoxFuture<'_, io::Result<Response>> {
        let info = RequestInfo::parse(request.method(), request.uri());
        let pointer = costume::spec_pointer(&info.group, &info.resource);
        if (pointer.is_none() && info.resource != "events") || !matches!(&*info.subresource, "" | "status") {
            return self.ledger.answer(request);
        }
        Box::pin(async move { self.pass(request, info, pointer).await.map_err(io::Error::other) })
    }
}
