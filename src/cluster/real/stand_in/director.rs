//! Watching the pods that hold stand-ins, and telling each what to do at its next start.

use std::{collections::BTreeMap, pin::pin, sync::Arc, time::Duration};

use http::Method;
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    StandIns,
    act::{Act, Part},
    costume::{self, ABSENT, GATE, Role},
};
use crate::{
    fault::{
        admin::{Admin, escape, text},
        target::ImageRule,
    },
    image::{Failure, Image},
    trace::Event,
    wire::BoxError,
};

/// How soon a watch or a write that failed is tried again. A fault may have the API server down.
const RETRY: Duration = Duration::from_millis(250);

pub struct Director {
    stand_ins: Arc<StandIns>,
    /// By uid.
    pods: BTreeMap<String, Pod>,
    wake_at: Option<Instant>,
}

struct Pod {
    object: Value,
    containers: BTreeMap<String, Container>,
    /// When it may be scheduled.
    starts_at: Instant,
    state: String,
}

struct Container {
    /// What its first start does, until that start has been seen.
    first: Option<Act>,
    /// The rule behind its latest start, and the one that its next start follows.
    latest: Option<Arc<ImageRule>>,
    next: Option<Arc<ImageRule>>,
    /// Its starts and failed pulls so far.
    attempts: u64,
    failed_pulls: u64,
    pull_failing: bool,
    has_created: bool,
}

impl Director {
    pub async fn run(stand_ins: Arc<StandIns>) {
        let mut director = Self { stand_ins, pods: BTreeMap::new(), wake_at: None };
        loop {
            if let Err(error) = director.watch().await {
                tracing::debug!("the watch of stand-ins ended: {error}");
            }
            tokio::time::sleep(RETRY).await;
        }
    }

    async fn watch(&mut self) -> Result<(), BoxError> {
        let stand_ins = self.stand_ins.clone();
        let path = "/api/v1/pods?watch=1&resourceVersion=0";
        let mut events = stand_ins.direct.send(Method::GET, path, "application/json", Default::default()).await?;
        // Pods that went while there was no watch get no event, and a write to one fails for ever.
        self.pods.values_mut().for_each(|pod| pod.object = Value::Null);
        let mut unread = Vec::new();
        loop {
            let wake_at = self.wake_at;
            let due = pin!(async {
                tokio::time::sleep_until(wake_at?).await;
                Some(())
            });
            tokio::select! {
                biased;
                () = stand_ins.rules_changed.notified() => self.direct_all().await,
                Some(()) = due => self.direct_all().await,
                frame = events.frame() => unread.extend(frame.ok_or("closed")??.into_data().unwrap_or_default()),
            }
            while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
                let event = serde_json::from_slice(unread.drain(..=end).as_slice())?;
                self.see(event).await;
            }
        }
    }

    async fn see(&mut self, mut event: Value) {
        let object = event["object"].take();
        let uid = text(&object["metadata"]["uid"]).to_owned();
        if event["type"] == "DELETED" || !object["metadata"]["deletionTimestamp"].is_null() {
            self.pods.remove(&uid);
        } else if costume::roles(&object["spec"]).next().is_some() {
            let (containers, state) = Default::default();
            let new = || Pod { object: Value::Null, containers, starts_at: Instant::now(), state };
            self.pods.entry(uid.clone()).or_insert_with(new).object = object;
            self.direct(&uid).await;
        }
    }

    async fn direct_all(&mut self) {
        self.wake_at = None;
        for uid in self.pods.keys().cloned().collect::<Vec<_>>() {
            self.direct(&uid).await;
        }
    }

    async fn direct(&mut self, uid: &str) {
        let Some(pod) = self.pods.get_mut(uid).filter(|pod| !pod.object.is_null()) else { return };
        let again_at = match pod.direct(&self.stand_ins).await {
            Ok(()) => Some(pod.starts_at).filter(|moment| *moment > Instant::now()),
            Err(error) => {
                tracing::debug!("cannot direct a stand-in: {error}");
                Some(Instant::now() + RETRY)
            }
        };
        self.wake_at = self.wake_at.into_iter().chain(again_at).min();
    }
}

impl Pod {
    async fn direct(&mut self, stand_ins: &Arc<StandIns>) -> Result<(), BoxError> {
        let object = self.object.clone();
        let (namespace, name) = (text(&object["metadata"]["namespace"]), text(&object["metadata"]["name"]));
        let (mut patch, mut creates, mut state) = (json!({}), Vec::new(), text(&object["status"]["phase"]));
        for role in costume::roles(&object["spec"]) {
            let status = status_of(&object, &role);
            self.cue(&role, status, stand_ins, &mut patch);
            let reasons = ["waiting", "terminated"].map(|state| status["state"][state]["reason"].as_str());
            state = reasons.into_iter().flatten().next().unwrap_or(state);
            let container = self.containers.get(text(&role.container["name"]));
            let has_run = status["state"]["running"].is_object() || status["state"]["terminated"]["exitCode"] == 0;
            let rule = container.filter(|container| has_run && !container.has_created).and_then(|c| c.latest.clone());
            creates.extend(rule.map(|rule| (text(&role.container["name"]), rule)));
        }
        if self.state != state {
            self.state = state.into();
            stand_ins.trace.record(Event::Pod { pod: format!("{namespace}/{name}"), state: state.into() });
        }
        let mut gates = object["spec"]["schedulingGates"].as_array().into_iter().flatten();
        if gates.any(|gate| gate["name"] == GATE) && self.starts_at <= Instant::now() {
            patch["spec"]["schedulingGates"] = json!([{"name": GATE, "$patch": "delete"}]);
        }
        if patch != json!({}) {
            patch["metadata"]["uid"] = object["metadata"]["uid"].clone();
            let path = format!("/api/v1/namespaces/{}/pods/{}", escape(namespace), escape(name));
            let media = "application/strategic-merge-patch+json";
            stand_ins.direct.exchange(Method::PATCH, &path, media, patch.to_string().into()).await?;
        }
        for (container, rule) in creates {
            create(&Admin::new(stand_ins.clone()), &rule.behaviour.creates, namespace).await?;
            self.containers.entry(container.into()).and_modify(|container| container.has_created = true);
        }
        Ok(())
    }

    /// Counts a container's starts against their rules, and adds what its next start needs to `patch`.
    fn cue(&mut self, role: &Role, status: &Value, stand_ins: &StandIns, patch: &mut Value) {
        let (metadata, name) = (&self.object["metadata"], text(&role.container["name"]));
        let is_init = role.list == "initContainers" && role.container["restartPolicy"] != "Always";
        let completes = is_init || (role.list == "containers" && self.object["spec"]["restartPolicy"] != "Always");
        let part = Part { name, port: role.container["readinessProbe"]["tcpSocket"]["port"].as_u64(), completes };
        let rule_now = || stand_ins.rule(&role.own_image, text(&metadata["namespace"]), text(&metadata["name"]));
        let act = |rule: &Option<Arc<ImageRule>>| match rule.as_ref().map(|rule| &rule.behaviour) {
            Some(image)
                if image.fails == Some(Failure::OutOfMemory)
                    && role.container["resources"]["limits"]["memory"].is_null() =>
            {
                stand_ins.gap("running out of memory in a container that was written earlier, with no limit".into());
                part.act(&Image::default())
            }
            image => part.act(image.unwrap_or(&Image::default())),
        };

        let container = self.containers.entry(name.into()).or_insert_with(|| {
            let rule = rule_now();
            let first = Some(act(&rule));
            if let Some(rule) = &rule {
                (rule.used)(&role.own_image);
                self.starts_at = self.starts_at.max(Instant::now() + rule.behaviour.starts_after.unwrap_or_default().0);
            }
            let (attempts, failed_pulls, pull_failing, has_created) = Default::default();
            Container { first, latest: rule, next: None, attempts, failed_pulls, pull_failing, has_created }
        });
        container.count(status, &role.own_image);
        container.next = rule_now();

        let then = act(&container.next);
        let next = container.first.as_ref().unwrap_or(&then);
        let annotations = [
            (costume::script_annotation(name), part.file(container.first.as_ref(), &then)),
            (costume::path_annotation(name), part.path(next)),
        ];
        for (key, value) in annotations.into_iter().filter(|(key, value)| metadata["annotations"][key] != *value) {
            patch["metadata"]["annotations"][key] = value.into();
        }
        // A new image restarts the container, and a rule only tells from the next start on.
        let image = if *next == Act::NoImage { absent(&role.own_image) } else { stand_ins.casting.image.clone() };
        if role.container["image"] != image && !status["state"]["running"].is_object() {
            let mut changes = patch["spec"][role.list].as_array().cloned().unwrap_or_default();
            changes.push(json!({"name": name, "image": image}));
            patch["spec"][role.list] = changes.into();
        }
        let message = text(&status["state"]["waiting"]["message"]);
        if container.pull_failing && message.contains(&stand_ins.casting.image) {
            stand_ins.gap(format!("the nodes cannot pull the stand-in; give --stand-in-image ({message})"));
        }
    }
}

impl Container {
    fn count(&mut self, status: &Value, image: &str) {
        let pull_failing = status["state"]["waiting"]["reason"] == "ErrImagePull";
        self.failed_pulls += u64::from(pull_failing && !self.pull_failing);
        self.pull_failing = pull_failing;
        let has_started = status["containerID"].is_string();
        let attempts = self.failed_pulls + u64::from(has_started) + status["restartCount"].as_u64().unwrap_or_default();
        while self.attempts < attempts {
            self.attempts += 1;
            // The first was counted when it was decided.
            if self.first.take().is_none() {
                self.latest = self.next.clone();
                self.latest.iter().for_each(|rule| (rule.used)(image));
            }
        }
    }
}

fn status_of<'a>(pod: &'a Value, role: &Role) -> &'a Value {
    let list = if role.list == "containers" { "containerStatuses" } else { "initContainerStatuses" };
    let mut statuses = pod["status"][list].as_array().into_iter().flatten();
    statuses.find(|status| status["name"] == role.container["name"]).unwrap_or(&Value::Null)
}

/// A name for the image that cannot be pulled, and that sends no request to its real registry.
fn absent(image: &str) -> String {
    if crate::image::matches(super::RESERVED_IMAGES, image) {
        return image.into();
    }
    let (registry, rest) = image.split_once('/').unwrap_or(("", image));
    format!("{ABSENT}{}{}{rest}", registry.replace(':', "-"), if registry.is_empty() { "" } else { "/" })
}

async fn create(admin: &Admin, objects: &[Value], namespace: &str) -> Result<(), BoxError> {
    for object in objects {
        let mut placed = json!({"metadata": {"namespace": namespace}});
        json_patch::merge(&mut placed, object);
        admin.apply_at(&admin.path_of(&placed).await?, object).await?;
    }
    Ok(())
}
