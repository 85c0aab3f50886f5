//! A cluster from the `kind` program.

use std::{fs, sync::Arc};

use serde_json::{Value, json};

use super::nodes::{Distribution, Nodes};
use crate::cluster::real::{Error, program::Program, remains::Remains};

const ADVICE: &str = "Install it with `brew install kind`, `apt install kind` or `go install sigs.k8s.io/kind@latest`.";

pub async fn start(image: Option<&str>, remains: &Arc<Remains>) -> Result<(Nodes, String), Error> {
    let (kind, name) = (Program::find("kind", ADVICE)?, remains.name());
    let docker = Program::docker(remains).await?;
    let config = remains.folder().join("kind.json");
    fs::write(&config, settings().to_string())?;

    docker.remove_containers_at_end(remains)?;
    kind.run_at_end(remains, &["delete", "cluster", "--name", &name])?;
    let mut args = vec!["create".into(), "cluster".into(), format!("--name={name}")];
    args.push(format!("--config={}", config.display()));
    args.extend(image.map(|image| format!("--image={image}")));
    kind.run(remains, args).await?;

    let kubeconfig = fs::read_to_string(remains.folder().join("kubeconfig"))?;
    let server = format!("{name}-control-plane");
    Ok((Nodes { docker, remains: remains.clone(), distribution: Distribution::Kubeadm, server }, kubeconfig))
}

/// With elections, the controllers would exit during an outage, and still be backing off in the next scenario.
fn settings() -> Value {
    let patch = |version: &str, flags: Value| {
        json!({
            "apiVersion": format!("kubeadm.k8s.io/{version}"), "kind": "ClusterConfiguration",
            "controllerManager": {"extraArgs": flags}, "scheduler": {"extraArgs": flags},
        })
        .to_string()
    };
    // kind applies the one that fits its kubeadm.
    let patches = [
        patch("v1beta3", json!({"leader-elect": "false"})),
        patch("v1beta4", json!([{"name": "leader-elect", "value": "false"}])),
    ];
    json!({"apiVersion": "kind.x-k8s.io/v1alpha4", "kind": "Cluster", "kubeadmConfigPatches": patches})
}
