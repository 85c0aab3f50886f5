//! Converting a custom resource between versions through its definition's webhook.

use xxhash_rust::xxh3::xxh3_64;

use crate::{
    sim::{
        Simulator,
        callout::{Failure, Webhook},
        json::{Json, json},
        registry::ResourceType,
        status::{Result, Status},
        world::World,
    },
    trace::Event,
};

impl ResourceType {
    pub fn converts_by_webhook(&self) -> bool {
        self.definition.as_ref().is_some_and(|definition| definition.crd["spec"]["conversion"]["strategy"] == "Webhook")
    }
}

impl Simulator {
    /// As [`World::convert`], for reads.
    pub(in crate::sim) async fn converted(&self, target: &ResourceType, object: &Json) -> Result<Json> {
        if target.converts_by_webhook() {
            self.with_calls(|world| world.convert(target, object)).await
        } else {
            Ok(object.clone())
        }
    }
}

impl World {
    /// The object in the version of `target` if a webhook makes it so, and otherwise as it is.
    pub fn convert(&mut self, target: &ResourceType, object: &Json) -> Result<Json> {
        let is_needed = target.converts_by_webhook() && object["apiVersion"] != *target.api_version;
        let Some(crd) = target.definition.as_ref().filter(|_| is_needed).map(|definition| &definition.crd) else {
            return Ok(object.clone());
        };
        // What storing an object changes is left out, so that an answer from before a write still serves after it.
        let mut essence = object.clone();
        essence.set("metadata", json!([object.namespace(), object.name(), object.labels(), object.annotations()]));
        let id = format!("{} {:x}", target.api_version, xxh3_64(&essence.to_vec()));
        let settings = &crd["spec"]["conversion"]["webhook"];
        let webhook = Webhook {
            id: &id,
            client: &settings["clientConfig"],
            versions: &settings["conversionReviewVersions"],
            seconds: 30,
        };
        let review = json!({"kind": "ConversionReview", "request": {"desiredAPIVersion": &target.api_version, "objects": [object]}});
        let converted = match self.call_webhook(&webhook, review)? {
            Ok(Some(answer)) => accept(&answer["response"], target, object),
            Ok(None) => {
                let detail = format!("the conversion webhook of {} changes only apiVersion", crd.name());
                self.record_once(Event::Assumption { detail });
                Ok(object.clone())
            }
            Err(Failure::Setup(why) | Failure::Call(why) | Failure::Nonsense(why) | Failure::Patch(why)) => {
                Err(format!("failed: {why}"))
            }
        };
        converted.map_err(|what| {
            Status::plain(format!("conversion webhook for {}, Kind={} {what}", object["apiVersion"].str(), target.kind))
        })
    }
}

/// Of the metadata, a webhook may change only labels and annotations.
fn accept(response: &Json, target: &ResourceType, original: &Json) -> Result<Json, String> {
    let (result, objects) = (&response["result"], response["convertedObjects"].items());
    if result["status"] != "Success" {
        return Err(format!("failed: {}", result["message"].str()));
    }
    let [converted] = objects else { return Err(format!("returned {} objects, expected 1", objects.len())) };
    if converted["apiVersion"] != *target.api_version {
        let received = converted["apiVersion"].str();
        return Err(format!(
            "returned invalid object at index 0: invalid groupVersion (expected {}, received {received})",
            target.api_version
        ));
    }
    let mut accepted = converted.clone();
    accepted.set("metadata", &original["metadata"]);
    for key in ["labels", "annotations"] {
        accepted.at("metadata").set_or_remove(key, &converted["metadata"][key]);
    }
    Ok(accepted)
}
