//! What a cloud gives a platform and a bare real cluster lacks: volumes, and addresses for load balancers.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{Addons, feed};
use crate::fault::admin::{Admin, text};

/// In memory on a node, so that nothing outlasts it.
const VOLUMES: &str = "/run/kubesquall/volumes";

/// From a range that is set aside for documentation, and leads nowhere.
const ADDRESS: &str = "192.0.2.1";

/// What to write when an object has been seen: a path and an object to apply there.
type Response = fn(&Value) -> Option<(String, Value)>;

pub fn fill_in(addons: &Arc<Addons>) {
    let Some(shape) = addons.real else { return };
    if !shape.storage {
        addons.spawn(respond(addons.kube.clone(), "/api/v1/persistentvolumeclaims?", volume_for));
    }
    if !shape.load_balancer {
        addons.spawn(respond(addons.kube.clone(), "/api/v1/services?", address_for));
    }
}

async fn respond(kube: Admin, selection: &str, response: Response) {
    let (sender, mut news) = mpsc::unbounded_channel::<feed::News>();
    let writing = async {
        while let Some(news) = news.recv().await {
            for (path, object) in news.present().iter().filter_map(response).collect::<Vec<_>>() {
                if let Err(error) = kube.apply_at(&path, &object).await {
                    tracing::debug!("cannot write {path}: {error}");
                }
            }
        }
    };
    futures::join!(feed::follow(kube.clone(), selection.into(), None, move |news| drop(sender.send(news))), writing);
}

fn volume_for(claim: &Value) -> Option<(String, Value)> {
    let (metadata, spec) = (&claim["metadata"], &claim["spec"]);
    let name = format!("pvc-{}", text(&metadata["uid"]));
    (spec["volumeName"].is_null() && spec["storageClassName"].is_null()).then(|| {
        let spec = json!({
            "capacity": spec["resources"]["requests"],
            "accessModes": spec["accessModes"],
            "claimRef": {"namespace": metadata["namespace"], "name": metadata["name"], "uid": metadata["uid"]},
            "hostPath": {"path": format!("{VOLUMES}/{name}"), "type": "DirectoryOrCreate"},
        });
        let volume = json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec});
        (format!("/api/v1/persistentvolumes/{name}"), volume)
    })
}

fn address_for(service: &Value) -> Option<(String, Value)> {
    let (namespace, name) = (text(&service["metadata"]["namespace"]), text(&service["metadata"]["name"]));
    (service["spec"]["type"] == "LoadBalancer" && service["status"]["loadBalancer"]["ingress"].is_null()).then(|| {
        let status = json!({"loadBalancer": {"ingress": [{"ip": ADDRESS}]}});
        let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "status": status});
        (format!("/api/v1/namespaces/{namespace}/services/{name}/status"), service)
    })
}
