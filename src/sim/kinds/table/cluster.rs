//! The rows of the kinds that configure a cluster: nodes, storage, access, admission and the rest.

use std::collections::BTreeSet;

use jiff::SignedDuration;

use super::{NONE, Row, UNKNOWN, UNSET, age, column, joined, listed, or, plain, rough};
use crate::sim::json::{Json, json};

pub fn cells(plural: &str, row: Row) -> Option<Json> {
    let Row { object, spec, status, name, age, .. } = row;
    let size = |member: &str| object[member].entries().count();
    Some(match plural {
        "namespaces" => json!([name, status["phase"].str(), age]),
        "nodes" => node(row),
        "events" => event(row),
        "configmaps" => json!([name, size("data") + size("binaryData"), age]),
        "secrets" => json!([name, object["type"].str(), size("data"), age]),
        "serviceaccounts" => json!([name, object["secrets"].items().len(), age]),
        "resourcequotas" => {
            let usage = |limits: bool| {
                let hard = status["hard"].entries().filter(|(resource, _)| resource.starts_with("limits.") == limits);
                let used = |resource: &str| plain(&status["used"][resource], "0");
                joined(hard.map(|(resource, most)| format!("{resource}: {}/{}", used(resource), most.str())), ", ")
            };
            json!([name, usage(false), usage(true), age])
        }
        "componentstatuses" => {
            let health = &object["conditions"][0];
            let state = if health["status"] == "True" { "Healthy" } else { "Unhealthy" };
            json!([name, state, health["message"].str(), health["error"].str()])
        }
        "leases" => json!([name, spec["holderIdentity"].str(), age]),
        "rolebindings" | "clusterrolebindings" => binding(row),
        "certificatesigningrequests" => signing_request(row),
        "apiservices" => api_service(row),
        "mutatingwebhookconfigurations" | "validatingwebhookconfigurations" => {
            json!([name, object["webhooks"].items().len(), age])
        }
        "validatingadmissionpolicies" => {
            let kind = spec.get("paramKind").map(|kind| format!("{}/{}", kind["apiVersion"].str(), kind["kind"].str()));
            json!([name, spec["validations"].items().len(), kind.as_deref().unwrap_or(UNSET), age])
        }
        "validatingadmissionpolicybindings" => {
            let reference = &spec["paramRef"];
            let named =
                reference.get("name").map(|it| format!("{}/{}", or(reference["namespace"].str(), "*"), it.str()));
            json!([name, spec["policyName"].str(), named.as_deref().unwrap_or(UNSET), age])
        }
        "priorityclasses" => {
            json!([
                name,
                object["value"].int(),
                object["globalDefault"].is_true(),
                age,
                object["preemptionPolicy"].str()
            ])
        }
        "runtimeclasses" => json!([name, object["handler"].str(), age]),
        "flowschemas" => json!([
            name,
            spec["priorityLevelConfiguration"]["name"].str(),
            spec["matchingPrecedence"].int(),
            plain(&spec["distinguisherMethod"]["type"], NONE),
            age,
            object.condition("Dangling").map_or("?", |dangling| dangling["status"].str()),
        ]),
        "prioritylevelconfigurations" => {
            let number = |holder: &Json, member: &str| holder.get(member).cloned().unwrap_or(NONE.into());
            let queuing = &spec["limited"]["limitResponse"]["queuing"];
            let [queues, hand, length] =
                ["queues", "handSize", "queueLengthLimit"].map(|member| number(queuing, member));
            json!([
                name,
                spec["type"].str(),
                number(&spec["limited"], "nominalConcurrencyShares"),
                queues,
                hand,
                length,
                age
            ])
        }
        "deviceclasses" | "resourceclaimtemplates" => json!([name, age]),
        "resourceclaims" => {
            let (deleted, allocated) = (object.is_deleting(), !status["allocation"].is_null());
            let reserved = allocated && !status["reservedFor"].items().is_empty();
            let states = [(deleted, "deleted"), (allocated, "allocated"), (reserved, "reserved")];
            json!([name, or(joined(states.iter().filter(|it| it.0).map(|it| it.1), ","), "pending"), age])
        }
        "resourceslices" => {
            json!([name, spec["nodeName"].str(), spec["driver"].str(), spec["pool"]["name"].str(), age])
        }
        _ => return storage(plural, row),
    })
}

fn storage(plural: &str, Row { object, spec, status, name, age, .. }: Row) -> Option<Json> {
    let phase = if object.is_deleting() { "Terminating" } else { status["phase"].str() };
    let class = object.annotations()["volume.beta.kubernetes.io/storage-class"].as_str();
    let class = class.unwrap_or(spec["storageClassName"].str());
    let [attributes, mode] = ["volumeAttributesClassName", "volumeMode"].map(|member| plain(&spec[member], UNSET));
    Some(match plural {
        "persistentvolumeclaims" => {
            let volume = spec["volumeName"].str();
            let bound = |text: String| if volume.is_empty() { String::new() } else { text };
            let (size, modes) = (bound(plain(&status["capacity"]["storage"], "0")), bound(access_modes(status)));
            json!([name, phase, volume, size, modes, class, attributes, age, mode])
        }
        "persistentvolumes" => {
            let claim =
                spec.get("claimRef").map(|claim| format!("{}/{}", claim["namespace"].str(), claim["name"].str()));
            let (size, reclaim) =
                (plain(&spec["capacity"]["storage"], "0"), spec["persistentVolumeReclaimPolicy"].str());
            let (claim, reason) = (claim.unwrap_or_default(), status["reason"].str());
            json!([name, size, access_modes(spec), reclaim, phase, claim, class, attributes, reason, age, mode])
        }
        "storageclasses" => {
            let marks =
                ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];
            let is_default = marks.iter().any(|mark| object.annotations()[*mark] == "true");
            let name = if is_default { format!("{name} (default)") } else { name.into() };
            let [provisioner, reclaim, binding] =
                ["provisioner", "reclaimPolicy", "volumeBindingMode"].map(|it| object[it].str());
            json!([name, provisioner, reclaim, binding, object["allowVolumeExpansion"].is_true(), age])
        }
        "csidrivers" => {
            let [attach, information, capacity, republish] =
                ["attachRequired", "podInfoOnMount", "storageCapacity", "requiresRepublish"]
                    .map(|it| spec[it].is_true());
            let tokens = spec.get("tokenRequests").map_or_else(|| UNSET.into(), |tokens| column(tokens, "audience"));
            json!([
                name,
                attach,
                information,
                capacity,
                tokens,
                republish,
                or(listed(&spec["volumeLifecycleModes"]), NONE),
                age
            ])
        }
        "csinodes" => json!([name, spec["drivers"].items().len(), age]),
        "volumeattachments" => {
            let volume = spec["source"]["persistentVolumeName"].str();
            json!([name, spec["attacher"].str(), volume, spec["nodeName"].str(), status["attached"].is_true(), age])
        }
        "volumeattributesclasses" => json!([name, object["driverName"].str(), age]),
        _ => return None,
    })
}

fn access_modes(holder: &Json) -> String {
    let modes =
        [("ReadWriteOnce", "RWO"), ("ReadOnlyMany", "ROX"), ("ReadWriteMany", "RWX"), ("ReadWriteOncePod", "RWOP")];
    let held = modes.iter().filter(|(mode, _)| holder["accessModes"].items().iter().any(|held| held == mode));
    joined(held.map(|(_, short)| short), ",")
}

fn node(Row { object, spec, status, name, age, .. }: Row) -> Json {
    let ready = object
        .condition("Ready")
        .map_or("Unknown", |ready| if ready["status"] == "True" { "Ready" } else { "NotReady" });
    let cordoned = if spec["unschedulable"].is_true() { ",SchedulingDisabled" } else { "" };
    let roles = object.labels().entries().filter_map(|(key, value)| {
        key.strip_prefix("node-role.kubernetes.io/").or((key == "kubernetes.io/role").then(|| value.str()))
    });
    let roles: BTreeSet<&str> = roles.filter(|role| !role.is_empty()).collect();
    let [internal, external] = ["InternalIP", "ExternalIP"].map(|kind| {
        status["addresses"]
            .items()
            .iter()
            .find(|address| address["type"] == kind)
            .map_or(NONE, |it| it["address"].str())
    });
    let about = &status["nodeInfo"];
    let [system, kernel, runtime] =
        ["osImage", "kernelVersion", "containerRuntimeVersion"].map(|it| or(about[it].str(), UNKNOWN));
    let (state, roles) = (format!("{ready}{cordoned}"), or(joined(roles, ","), NONE));
    json!([name, state, roles, age, about["kubeletVersion"].str(), internal, external, system, kernel, runtime])
}

fn event(Row { object: event, name, now, .. }: Row) -> Json {
    let since = |member: &str| Some(&event[member]).filter(|time| !time.is_null()).map(|time| age(time, now));
    let first = since("firstTimestamp").unwrap_or_else(|| age(&event["eventTime"], now));
    let (last, count) = match event.get("series") {
        Some(series) => (age(&series["lastObservedTime"], now), series["count"].int()),
        None => (since("lastTimestamp").unwrap_or_else(|| first.clone()), event["count"].as_int().unwrap_or(1)),
    };
    let subject = &event["involvedObject"];
    let target = format!("{}/{}", subject["kind"].str().to_lowercase(), subject["name"].str());
    let component = or(event["source"]["component"].str(), event["reportingComponent"].str());
    let instance = or(event["source"]["host"].str(), event["reportingInstance"].str());
    let source = if instance.is_empty() { component } else { format!("{component}, {instance}") };
    let (kind, reason, message) = (event["type"].str(), event["reason"].str(), event["message"].str().trim());
    json!([
        last,
        kind,
        reason,
        target.trim_end_matches('/'),
        subject["fieldPath"].str(),
        source,
        message,
        first,
        count,
        name
    ])
}

fn binding(Row { object, name, age, .. }: Row) -> Json {
    let [users, groups, accounts] = ["User", "Group", "ServiceAccount"].map(|kind| {
        let subjects = object["subjects"].items().iter().filter(|subject| subject["kind"] == kind);
        let shown = subjects.map(|subject| match kind {
            "ServiceAccount" => format!("{}/{}", subject["namespace"].str(), subject["name"].str()),
            _ => subject["name"].str().into(),
        });
        joined(shown, ", ")
    });
    let role = format!("{}/{}", object["roleRef"]["kind"].str(), object["roleRef"]["name"].str());
    json!([name, role, age, users, groups, accounts])
}

fn signing_request(Row { object, spec, status, name, age, .. }: Row) -> Json {
    let verdict = ["Denied", "Approved"].into_iter().find(|kind| object.condition(kind).is_some()).unwrap_or("Pending");
    let failed = if object.condition("Failed").is_some() { ",Failed" } else { "" };
    let issued = if status["certificate"].is_null() { "" } else { ",Issued" };
    let lifetime =
        spec["expirationSeconds"].as_int().map_or(NONE.into(), |seconds| rough(SignedDuration::from_secs(seconds)));
    json!([
        name,
        age,
        or(spec["signerName"].str(), NONE),
        spec["username"].str(),
        lifetime,
        format!("{verdict}{failed}{issued}")
    ])
}

fn api_service(Row { object, spec, name, age, .. }: Row) -> Json {
    let service =
        spec.get("service").map(|service| format!("{}/{}", service["namespace"].str(), service["name"].str()));
    let available = object.condition("Available").map_or("Unknown".into(), |condition| {
        match (condition["status"].str(), condition["reason"].str()) {
            (state @ "True", _) | (state, "") => state.into(),
            (state, reason) => format!("{state} ({reason})"),
        }
    });
    json!([name, service.as_deref().unwrap_or("Local"), available, age])
}
