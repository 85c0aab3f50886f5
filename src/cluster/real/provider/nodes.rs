//! Nodes that are Docker containers, and go by the same names.

use std::sync::Arc;

use crate::cluster::real::{Error, program::Program, remains::Remains};

/// The kubelet starts what is in this folder, and stops what is taken out.
const TAKE_AWAY: &str = r#"mv /etc/kubernetes/manifests/kube-apiserver.yaml /etc/kubernetes/
for process in /proc/[0-9]*; do
  if read -r name <"$process/comm" && [ "$name" = kube-apiserver ]; then kill -9 "${process#/proc/}"; fi
done 2>/dev/null; true"#;

/// The annotation makes it a new pod, which the kubelet starts without a back-off.
const PUT_BACK: &str = r#"cd /etc/kubernetes
sed -i "/kubesquall.dev\/start/d; s/^  annotations:$/&\n    kubesquall.dev\/start: '$$'/" kube-apiserver.yaml
mv kube-apiserver.yaml manifests/"#;

pub enum Distribution {
    /// Each server is a static pod.
    Kubeadm,
    /// The servers and the kubelet are one process, so the API server can only die with its node.
    K3s,
}

pub struct Nodes {
    pub(super) docker: Program,
    pub(super) remains: Arc<Remains>,
    pub(super) distribution: Distribution,
    /// The container of the control plane.
    pub(super) server: String,
}

impl Nodes {
    pub async fn kill_api_server(&self) -> Result<(), Error> {
        match self.distribution {
            Distribution::Kubeadm => self.shell(&self.server, TAKE_AWAY).await,
            Distribution::K3s => self.docker(&["kill", &self.server]).await,
        }
    }

    pub async fn start_api_server(&self) -> Result<(), Error> {
        match self.distribution {
            Distribution::Kubeadm => self.shell(&self.server, PUT_BACK).await,
            Distribution::K3s => self.docker(&["start", &self.server]).await,
        }
    }

    /// Hides the settings of a node's network plugin from its container runtime, or shows them again.
    pub async fn set_network(&self, node: &str, present: bool) -> Result<(), Error> {
        let folder = match self.distribution {
            Distribution::Kubeadm => "/etc/cni/net.d",
            Distribution::K3s => "/var/lib/rancher/k3s/agent/etc/cni/net.d",
        };
        let rename = match present {
            true => r#"for file in *.hidden; do mv "$file" "${file%.hidden}"; done"#,
            false => r#"for file in *; do mv "$file" "$file.hidden"; done"#,
        };
        self.shell(node, &format!("cd {folder} && {rename}")).await
    }

    /// Copies an image from the Docker engine, if it is there. If not, the nodes pull it.
    pub async fn load(&self, image: &str) -> Result<(), Error> {
        let archive = self.remains.folder().join("image.tar").display().to_string();
        if self.docker(&["save", "--output", &archive, "--", image]).await.is_ok() {
            self.docker(&["cp", &archive, &format!("{}:/image.tar", self.server)]).await?;
            self.shell(&self.server, "ctr --namespace k8s.io images import /image.tar && rm /image.tar").await?;
        }
        Ok(())
    }

    async fn shell(&self, node: &str, script: &str) -> Result<(), Error> {
        self.docker(&["exec", node, "sh", "-c", script]).await
    }

    async fn docker(&self, args: &[&str]) -> Result<(), Error> {
        self.docker.run(&self.remains, args).await.map(drop)
    }
}
