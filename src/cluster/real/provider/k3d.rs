//! A cluster from the `k3d` program, version 5.

use std::sync::Arc;

use super::nodes::{Distribution, Nodes};
use crate::cluster::real::{
    Error,
    program::{Program, free_ports},
    remains::Remains,
};

const ADVICE: &str = "Install it with `brew install k3d` or `go install github.com/k3d-io/k3d/v5@latest`.";

/// Traefik would take ports 80 and 443 from the subject, and metrics-server starts as an unavailable APIService.
const FLAGS: [&str; 7] = [
    "--no-lb",
    "--wait",
    "--timeout=5m",
    "--kubeconfig-update-default=false",
    "--kubeconfig-switch-context=false",
    "--k3s-arg=--disable=traefik@server:0",
    "--k3s-arg=--disable=metrics-server@server:0",
];

pub async fn start(image: Option<&str>, remains: &Arc<Remains>) -> Result<(Nodes, String), Error> {
    let (k3d, name) = (Program::find("k3d", ADVICE)?, remains.name());
    let docker = Program::docker(remains).await?;
    let [port] = free_ports()?;

    docker.remove_containers_at_end(remains)?;
    k3d.run_at_end(remains, &["cluster", "delete", &name])?;
    let mut args = vec!["cluster".into(), "create".into(), name.clone(), format!("--api-port=127.0.0.1:{port}")];
    args.extend(FLAGS.map(String::from));
    args.extend(image.map(|image| format!("--image={image}")));
    k3d.run(remains, args).await?;

    let kubeconfig = k3d.run(remains, ["kubeconfig", "get", &name]).await?;
    let server = format!("k3d-{name}-server-0");
    Ok((Nodes { docker, remains: remains.clone(), distribution: Distribution::K3s, server }, kubeconfig))
}
