//! Which real cluster to use.

/// A kind of real cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// etcd, the API server, the controller manager and the scheduler from PATH. It has no node.
    ControlPlane,
    /// One node from the `kind` program.
    Kind,
    /// One node from the `k3d` program.
    #[strum(serialize = "k3d")]
    K3d,
    /// One k3s container.
    #[strum(serialize = "k3s")]
    K3s,
    /// A context of the user's kubeconfig.
    Existing,
}

/// How to get a real cluster.
#[derive(Clone, Debug)]
pub struct Options {
    /// Its kind.
    pub kind: Kind,
    /// The context of an existing cluster.
    pub context: Option<String>,
    /// The image of its node, instead of the kind's own.
    pub node_image: Option<String>,
    /// The BusyBox image that acts out what images are said to do.
    pub stand_in_image: Option<String>,
}

impl Options {
    /// The flags that ask for the same again.
    pub fn flags(&self) -> Vec<String> {
        let flags = [
            ("--cluster", &Some(self.kind.to_string())),
            ("--context", &self.context),
            ("--node-image", &self.node_image),
            ("--stand-in-image", &self.stand_in_image),
        ];
        flags.into_iter().filter_map(|(flag, value)| Some([flag.into(), value.clone()?])).flatten().collect()
    }
}
