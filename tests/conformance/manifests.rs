//! Applies every object of a folder of manifests to both sides, and compares what is read back.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use serde_json::{Value, json};

use crate::{
    Failure,
    behaviour::{Behaviour, Step, Tier, yaml_options},
    diff,
    path::plain,
    server::Server,
    session::Session,
    sides,
};

/// By group and kind: the plural, and whether the objects live in namespaces.
type Resources = BTreeMap<(String, String), (String, bool)>;

pub fn compare(folder: &Path) -> Result<(), Failure> {
    let mut objects = read(folder)?;
    let namespaces: BTreeSet<_> =
        objects.iter().filter_map(|object| object["metadata"]["namespace"].as_str()).collect();
    let namespace = |name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
    objects.splice(..0, namespaces.into_iter().map(namespace).collect::<Vec<_>>());
    objects.sort_by_key(turn);

    let mut resources = tokio::runtime::Runtime::new()?.block_on(built_in_resources())?;
    for spec in objects.iter().filter(|object| object["kind"] == "CustomResourceDefinition").map(|crd| &crd["spec"]) {
        let resource = (plain(&spec["names"]["plural"]), spec["scope"] == "Namespaced");
        resources.insert((plain(&spec["group"]), plain(&spec["names"]["kind"])), resource);
    }
    let steps: Vec<_> = objects.iter().map(|object| steps(object, &resources)).collect();
    // The API server's own controllers write conditions, in an order and at times that race with the reading.
    let ignored = ["metadata.resourceVersion", "status.conditions"];
    let behaviour = Behaviour::new("manifests", "all", json!({"alone": true, "steps": steps}))?;
    let behaviour = Behaviour { ignore: ignored.map(Into::into).into(), ..behaviour };

    let real = sides::real(&behaviour)?;
    let stored = real.iter().filter(|answer| answer.body["metadata"]["uid"].is_string()).count();
    println!("manifests: the real server stored {stored} of {} objects", objects.len());
    if stored == 0 {
        return Err(format!("nothing in {} could be applied", folder.display()).into());
    }
    diff::between(&behaviour, real, sides::simulated(&behaviour)?).map_or(Ok(()), |difference| Err(difference.into()))
}

fn read(folder: &Path) -> Result<Vec<Value>, Failure> {
    let mut files = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Failure>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml" || extension == "yml"));
    files.sort();
    let mut objects = Vec::new();
    for file in files {
        let text = std::fs::read_to_string(&file)?;
        for document in serde_saphyr::from_multiple_with_options::<Value>(&text, yaml_options())? {
            objects.extend(document["items"].as_array().cloned().unwrap_or_else(|| vec![document]));
        }
    }
    objects.retain(Value::is_object);
    Ok(objects)
}

/// No backend ever runs here, so what registers one goes last, where it can block nothing.
fn turn(object: &Value) -> u8 {
    match object["kind"].as_str().unwrap_or_default() {
        "Namespace" => 0,
        "CustomResourceDefinition" => 1,
        "APIService" | "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => 3,
        _ => 2,
    }
}

async fn built_in_resources() -> Result<Resources, Failure> {
    let server = Server::real().await?;
    let mut session = Session::open(&server, "discovery".into(), Tier::Bare).await?;
    let mut resources = Resources::new();
    for root in ["GET /api", "GET /apis"] {
        let accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
        let groups = session.perform(&Step::parse(&json!({root: null, "accept": accept}))?).await?.body;
        for group in groups["items"].as_array().into_iter().flatten() {
            let name = group["metadata"]["name"].as_str().unwrap_or_default();
            for found in crate::path::Path::from("versions.*.resources.*").find(group) {
                let resource = (plain(&found["resource"]), found["scope"] == "Namespaced");
                resources.insert((name.to_owned(), plain(&found["responseKind"]["kind"])), resource);
            }
        }
    }
    Ok(resources)
}

fn steps(object: &Value, resources: &Resources) -> Value {
    let (api_version, kind) = (plain(&object["apiVersion"]), plain(&object["kind"]));
    let (root, group) = api_version.split_once('/').map_or(("api", ""), |(group, _)| ("apis", group));
    // Whatever an unknown kind is called, both sides must refuse it alike.
    let unknown = (format!("{}s", kind.to_lowercase()), false);
    let (plural, is_namespaced) = resources.get(&(group.to_owned(), kind)).unwrap_or(&unknown);
    let scope = match object["metadata"]["namespace"].as_str() {
        _ if !is_namespaced => String::new(),
        namespace => format!("/namespaces/{}", namespace.unwrap_or("$ns")),
    };
    let url = format!("/{root}/{api_version}{scope}/{plural}/{}", plain(&object["metadata"]["name"]));
    // The API server itself goes on to write the status of these two.
    let until = match api_version.as_str() {
        "apiextensions.k8s.io/v1" if plain(&object["spec"]["group"]).ends_with(".k8s.io") => json!({
            "status.conditions.type=Established.status": "True",
            "status.conditions.type=KubernetesAPIApprovalPolicyConformant.status": "*",
        }),
        "apiextensions.k8s.io/v1" => json!({"status.conditions.type=Established.status": "True"}),
        "apiregistration.k8s.io/v1" => json!({"status.conditions.type=Available.status": "*"}),
        _ => Value::Null,
    };
    json!([
        {format!("APPLY {url}?force=true&fieldValidation=Strict"): object, "quiet": true},
        {format!("GET {url}"): null, "until": until},
    ])
}
