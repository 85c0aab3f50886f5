//! k3s in one container, started through testcontainers.

use std::sync::Arc;

use testcontainers::{
    GenericImage, ImageExt,
    bollard::models::PortBinding,
    core::{CgroupnsMode, ContainerPort},
    runners::AsyncRunner,
};

use super::nodes::{Distribution, Nodes};
use crate::cluster::real::{
    Error,
    program::{Program, free_ports},
    remains::Remains,
    wait,
};

const IMAGE: &str = "rancher/k3s:v1.34.3-k3s1";
const KUBECONFIG: &str = "/etc/rancher/k3s/k3s.yaml";
const API_PORT: u16 = 6443;

/// An image with this label set to `true` gets no privileges.
const UNPRIVILEGED: &str = r#"{{index .Config.Labels "kubesquall.dev/unprivileged"}}"#;

pub async fn start(image: Option<&str>, remains: &Arc<Remains>) -> Result<(Nodes, String), Error> {
    let (docker, name, image) = (Program::docker(remains).await?, remains.name(), image.unwrap_or(IMAGE));
    let (repository, tag) = image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((image, "latest"));
    let label = docker.run(remains, ["image", "inspect", "--format", UNPRIVILEGED, "--", image]).await;
    // A fixed port outlasts a restart of the container.
    let [port] = free_ports()?;
    let on_loopback = PortBinding { host_ip: Some("127.0.0.1".into()), host_port: Some(port.to_string()) };

    docker.remove_containers_at_end(remains)?;
    let request = GenericImage::new(repository, tag)
        .with_container_name(&name)
        .with_hostname(&name)
        .with_cmd(["server", "--disable=traefik", "--disable=metrics-server"])
        .with_privileged(!label.is_ok_and(|label| label.trim() == "true"))
        .with_cgroupns_mode(CgroupnsMode::Private)
        .with_mapped_port(port, ContainerPort::Tcp(API_PORT))
        .with_host_config_modifier(move |host| {
            for bindings in host.port_bindings.iter_mut().flat_map(|ports| ports.values_mut()) {
                *bindings = Some(vec![on_loopback.clone()]);
            }
        });
    let failed = |error: testcontainers::TestcontainersError| docker.failure(&error.to_string());
    // The remains remove it, in the same way whether this process ends well or is killed, and not if it is kept.
    std::mem::forget(request.start().await.map_err(failed)?);

    let read_kubeconfig = || docker.run(remains, ["exec", &name, "cat", KUBECONFIG]);
    wait::until("k3s to write its kubeconfig", || async {
        if docker.run(remains, ["inspect", "--format", "{{.State.Running}}", &name]).await?.trim() != "true" {
            let logs = docker.command(remains).args(["logs", &name]).output().await?;
            return Err(docker.failure(&format!("the container ended: {}", String::from_utf8_lossy(&logs.stderr))));
        }
        Ok(read_kubeconfig().await.is_ok_and(|text| text.contains("users")))
    })
    .await?;
    let kubeconfig = read_kubeconfig().await?.replace(&format!("127.0.0.1:{API_PORT}"), &format!("127.0.0.1:{port}"));
    Ok((Nodes { docker, remains: remains.clone(), distribution: Distribution::K3s, server: name }, kubeconfig))
}
