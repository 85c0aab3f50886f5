//! The Secrets and ConfigMaps that a pod cannot start without, and the guess that an operator makes them.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{
    sim::{
        controllers::{agenda::Topic, context::Context, pods},
        json::{Json, Str, format_str, json},
        resource::{CONFIG_MAPS, Key, Resource, SECRETS},
    },
    trace::Event,
};

pub const CONFIG_ERROR: &str = "CreateContainerConfigError";
/// An installer gets this long to supply an object itself before it is guessed.
const GRACE: Duration = Duration::from_secs(2);
/// What hurrying makes a third of a second: enough for a script to start its next command.
const GRACE_TO_HURRY: Duration = Duration::from_secs(30);

struct Need<'a> {
    resource: &'static Resource,
    name: &'a str,
    keys: Vec<&'a str>,
}

impl<'a> Need<'a> {
    /// From a reference such as a `secretKeyRef` or a volume's `configMap`, unless it is optional.
    fn of(resource: &'static Resource, source: &'a Json) -> Option<Self> {
        let name =
            source["name"].as_str().or(source["secretName"].as_str()).filter(|_| !source["optional"].is_true())?;
        let keys = [source].into_iter().chain(source["items"].items()).filter_map(|item| item["key"].as_str());
        Some(Self { resource, name, keys: keys.collect() })
    }

    fn kind(&self) -> &'static str {
        if self.resource == SECRETS { "Secret" } else { "ConfigMap" }
    }
}

fn of_volume(volume: &Json) -> impl Iterator<Item = Need<'_>> {
    let sources = [volume].into_iter().chain(volume["projected"]["sources"].items());
    sources.filter_map(|source| {
        Need::of(SECRETS, &source["secret"]).or_else(|| Need::of(CONFIG_MAPS, &source["configMap"]))
    })
}

fn of_environment(container: &Json) -> impl Iterator<Item = Need<'_>> {
    let whole = container["envFrom"].items().iter().map(|source| (&source["secretRef"], &source["configMapRef"]));
    let sources = container["env"].items().iter().map(|variable| &variable["valueFrom"]);
    let single = sources.map(|source| (&source["secretKeyRef"], &source["configMapKeyRef"]));
    whole.chain(single).filter_map(|(secret, map)| Need::of(SECRETS, secret).or_else(|| Need::of(CONFIG_MAPS, map)))
}

fn all(pod: &Json) -> impl Iterator<Item = Need<'_>> {
    let volumes = pod["spec"]["volumes"].items().iter().flat_map(of_volume);
    volumes.chain(pods::containers(&pod["spec"]).flat_map(of_environment))
}

fn has_key(object: &Json, key: &str) -> bool {
    object["data"].get(key).or(object["binaryData"].get(key)).is_some()
}

enum Lack<'a> {
    Object(String),
    Key(&'a str),
}

fn lack<'a>(cx: &mut Context, pod: &Json, need: &Need<'a>) -> Option<Lack<'a>> {
    let lack = match cx.world.store.get(need.resource, pod.namespace(), need.name) {
        Some(object) => Lack::Key(need.keys.iter().find(|key| !has_key(object, key))?),
        None => Lack::Object(format!("{} {:?} not found", need.kind().to_lowercase(), need.name)),
    };
    let key = Key::new(need.resource, pod.namespace(), need.name);
    cx.watch(Topic::Object(key.clone()));
    guess(cx, pod, need, key);
    Some(lack)
}

/// Why a pod's volumes cannot be mounted. The task runs again when that may have changed.
pub fn missing_for_volumes(cx: &mut Context, pod: &Json) -> Option<Str> {
    pod["spec"]["volumes"].items().iter().find_map(|volume| {
        let why = of_volume(volume).find_map(|need| {
            Some(match lack(cx, pod, &need)? {
                Lack::Object(why) => why,
                Lack::Key(key) if need.resource == SECRETS => format!("references non-existent secret key: {key}"),
                Lack::Key(key) => format!("configmap references non-existent config key: {key}"),
            })
        })?;
        Some(format_str!("MountVolume.SetUp failed for volume {:?} : {why}", volume["name"].str()))
    })
}

/// Why a container cannot be configured. The task runs again when that may have changed.
pub fn missing_for_environment(cx: &mut Context, pod: &Json, container: &Json) -> Option<Str> {
    let setting = |name: &str| container["securityContext"].get(name).unwrap_or(&pod["spec"]["securityContext"][name]);
    if setting("runAsNonRoot").is_true() && setting("runAsUser").as_int() == Some(0) {
        let (name, namespace, uid, container) = (pod.name(), pod.namespace(), pod.uid(), container["name"].str());
        let which = format!("pod: \"{name}_{namespace}({uid})\", container: {container}");
        return Some(format_str!("container's runAsUser breaks non-root policy ({which})"));
    }
    of_environment(container).find_map(|need| {
        Some(match lack(cx, pod, &need)? {
            Lack::Object(why) => why.into(),
            Lack::Key(key) => {
                format_str!("couldn't find key {key} in {} {}/{}", need.kind(), pod.namespace(), need.name)
            }
        })
    })
}

/// Makes the object, with every key that the pod asks for, if a container that could have made it has started.
fn guess(cx: &mut Context, pod: &Json, need: &Need, key: Key) {
    let present = cx.world.store.find(&key).cloned();
    if present.is_some() && !cx.world.runtime.guessed.contains(&key) {
        return;
    }
    let Some(maker) = cx.presumed_maker(&key, None) else { return };
    if !cx.has_waited(if cx.world.config.hurried { GRACE_TO_HURRY } else { GRACE }) {
        return;
    }
    let mut object =
        present.clone().unwrap_or_else(|| json!({"metadata": {"name": need.name, "namespace": pod.namespace()}}));
    for name in
        all(pod).filter(|other| other.resource == need.resource && other.name == need.name).flat_map(|other| other.keys)
    {
        let value = cx.world.new_suffix(24);
        object
            .at("data")
            .set_default(name, if need.resource == SECRETS { BASE64_STANDARD.encode(&*value).into() } else { value });
    }
    let written = if present.is_some() { cx.update(need.resource, object) } else { cx.create(need.resource, object) };
    if written.is_ok() {
        let detail =
            format!("{} {}/{} is made by a container of service account {maker}", need.kind(), key.namespace, key.name);
        cx.world.record_once(Event::Assumption { detail });
        cx.world.runtime.guessed.insert(key);
    }
}
