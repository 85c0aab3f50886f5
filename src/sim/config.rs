//! How a simulated cluster is set up.

use std::time::Duration;

/// What differs from one simulated cluster to the next.
#[derive(Clone, Debug)]
pub struct Config {
    /// Decides uids, generated names and jitter.
    pub seed: u64,
    /// With none, nothing is scheduled and the cluster is a bare control plane.
    pub nodes: usize,
    /// Whether only those controllers start that are part of the API server.
    pub bare: bool,
    /// Whether to guess that a sound install works where no data says what an image does.
    pub assume: bool,
    /// Whether the cluster's own delays are cut short, as suits the wall clock. Probes count as the kubelet's
    /// own. Deadlines and other delays that an object or an image states are never cut.
    pub hurried: bool,
    /// The PEM that every namespace gets as `kube-root-ca.crt`.
    pub root_ca: String,
    /// Signs service account tokens.
    pub token_key: [u8; 32],
    /// Labels that the cloud puts on every node.
    pub node_labels: Vec<(String, String)>,
    /// The zones that the nodes take turns to be in.
    pub zones: Vec<String>,
    /// Whether the first node is labelled as the control plane's. It takes workloads all the same.
    pub control_plane_node: bool,
    /// The default storage class, if there is one.
    pub storage: Option<Storage>,
    /// How long a LoadBalancer Service takes to get an address; with none, it never does.
    pub load_balancer_after: Option<Duration>,
    /// The only pod ports that the control plane can reach, if a firewall limits them. Others time out.
    pub reachable_ports: Option<Vec<u16>>,
}

/// A default storage class.
#[derive(Clone, Debug)]
pub struct Storage {
    pub class: String,
    pub provisioner: String,
    /// Whether the provisioner runs. If not, claims stay Pending.
    pub installed: bool,
    pub waits_for_consumer: bool,
}

#[cfg(test)]
impl Default for Config {
    fn default() -> Self {
        let (class, provisioner) = ("standard".into(), "example.test/local".into());
        Self {
            seed: 0,
            nodes: 3,
            bare: false,
            assume: true,
            hurried: false,
            root_ca: "none".into(),
            token_key: [0; 32],
            node_labels: Vec::new(),
            zones: Vec::new(),
            control_plane_node: false,
            storage: Some(Storage { class, provisioner, installed: true, waits_for_consumer: true }),
            load_balancer_after: Some(Duration::from_secs(5)),
            reachable_ports: None,
        }
    }
}
