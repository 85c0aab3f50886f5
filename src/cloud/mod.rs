//! Cloud profiles: how one provider's clusters differ from another's. They are data, and users can add their own.

use std::{collections::BTreeMap, path::Path, sync::LazyLock};

use serde::Deserialize;

use crate::{input, period::Period};

/// What a cluster on some cloud is like.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Cloud {
    /// Its name in results.
    pub name: String,
    /// Other names for it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// What the kubeconfig holds.
    #[serde(default)]
    pub credential: Credential,
    /// What each request takes on top of the cluster's own time.
    #[serde(default)]
    pub latency: Period,
    /// What happens to a connection that carries nothing.
    pub idle: Option<Idle>,
    /// The only pod ports that the control plane can reach, if a firewall limits them.
    pub reachable_ports: Option<Vec<u16>>,
    /// How many nodes a simulated cluster has.
    #[serde(default = "three")]
    pub nodes: usize,
    /// Labels on every simulated node.
    #[serde(default)]
    pub node_labels: BTreeMap<String, String>,
    /// The zones that simulated nodes take turns to be in.
    #[serde(default)]
    pub zones: Vec<String>,
    /// Whether the first simulated node is the control plane's, as on a cluster that no provider manages.
    #[serde(default)]
    pub control_plane_node: bool,
    /// The default storage class, if there is one.
    pub storage: Option<Storage>,
    /// How long a LoadBalancer Service waits for its address; without this, for ever.
    pub load_balancer_after: Option<Period>,
    /// The file that it was read from, unless it is built in.
    #[serde(skip)]
    pub file: Option<String>,
}

fn three() -> usize {
    3
}

/// How a kubeconfig proves who its user is.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum Credential {
    /// It holds a token that never ends.
    #[default]
    Token,
    /// It holds a token that ends after this long.
    TokenFor(Period),
    /// It holds a client certificate and its key.
    Certificate,
    /// It names a program that prints tokens.
    Exec(Plugin),
}

/// A credential plugin. The harness stands in for it; the real program is never run.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Plugin {
    /// The program's name.
    #[serde(deserialize_with = "program_name")]
    pub command: String,
    /// Its arguments.
    #[serde(default)]
    pub args: Vec<String>,
    /// What the kubeconfig says on how to get it.
    pub install_hint: Option<String>,
    /// Whether the kubeconfig passes it the cluster's details.
    #[serde(default)]
    pub provide_cluster_info: bool,
    /// What its tokens begin with.
    #[serde(default)]
    pub token_prefix: String,
    /// How long the cluster accepts a token.
    pub token_lifetime: Period,
    /// How much sooner than that the plugin says that it ends.
    #[serde(default)]
    pub expiry_margin: Period,
}

/// A way in which a cluster knows its users that works without the plugin.
#[derive(Clone, Copy)]
pub(crate) enum Identity<'a> {
    Eks { cluster: &'a str },
    Gke,
}

impl Plugin {
    pub(crate) fn identity(&self) -> Option<Identity<'_>> {
        let names_cluster = |pair: &&[String]| ["--cluster-name", "--cluster-id", "-i"].contains(&&*pair[0]);
        match &*self.command {
            "aws" | "aws-iam-authenticator" => {
                Some(Identity::Eks { cluster: &self.args.windows(2).find(names_cluster)?[1] })
            }
            "gke-gcloud-auth-plugin" => Some(Identity::Gke),
            _ => None,
        }
    }
}

/// The name becomes a file in the stand-ins' folder, so it must not be a path.
pub(crate) fn program_name<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let name = String::deserialize(deserializer)?;
    let is_plain =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.+".contains(c));
    if is_plain {
        Ok(name)
    } else {
        Err(serde::de::Error::custom(format!("expected a program's plain name, found `{name}`")))
    }
}

/// A load balancer's limit on idle connections.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Idle {
    /// How long a connection may carry nothing.
    pub after: Period,
    /// How it then ends.
    pub then: IdleEnd,
}

/// How an idle connection ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum IdleEnd {
    /// It is dropped, and the client is not told.
    Silence,
    /// It is reset.
    Reset,
}

/// A default storage class.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Storage {
    /// Its name.
    pub class: String,
    /// What provisions its volumes.
    pub provisioner: String,
    /// Whether a new cluster lacks that provisioner, so that claims stay Pending.
    #[serde(default)]
    pub missing: bool,
    /// Whether a claim binds only once a pod uses it.
    #[serde(default)]
    pub waits_for_consumer: bool,
}

static BUILT_IN: LazyLock<Vec<Cloud>> = LazyLock::new(|| {
    input::parse(include_str!("profiles.yaml"), "profiles.yaml").expect("the built-in profiles parse")
});

impl Default for Cloud {
    /// The `generic` cloud.
    fn default() -> Self {
        BUILT_IN[0].clone()
    }
}

impl Cloud {
    /// The built-in profiles, `generic` first.
    pub fn all() -> &'static [Self] {
        &BUILT_IN
    }

    /// A built-in profile by its name or an alias.
    pub fn named(name: &str) -> Result<Self, String> {
        let names = |cloud: &'static Self| [&cloud.name].into_iter().chain(&cloud.aliases).map(String::as_str);
        Self::all().iter().find(|cloud| names(cloud).any(|known| known == name)).cloned().ok_or_else(|| {
            let near = input::nearest(name, Self::all().iter().flat_map(names).chain(["all"]));
            let near = near.map(|near| format!("did you mean `{near}`? ")).unwrap_or_default();
            let known: Vec<&str> = Self::all().iter().map(|cloud| cloud.name.as_str()).collect();
            format!("unknown cloud `{name}`; {near}expected all, {} or a profile's .yaml file", known.join(", "))
        })
    }

    /// The clouds that a word stands for: `all`, a name, or a profile's file, which is looked for in `folder`.
    pub fn select(word: &str, folder: &Path) -> Result<Vec<Self>, String> {
        if word == "all" {
            return Ok(Self::all().to_vec());
        } else if !word.ends_with(".yaml") && !word.ends_with(".yml") {
            return Ok(vec![Self::named(word)?]);
        }
        let path = folder.join(word);
        let cloud: Self = input::load(&path).map_err(|error| error.to_string())?;
        Ok(vec![Self { file: Some(path.display().to_string()), ..cloud }])
    }

    /// The clouds that several words stand for, each once.
    pub fn select_all(words: &[String], folder: &Path) -> Result<Vec<Self>, String> {
        let mut clouds: Vec<Self> = Vec::new();
        for word in words {
            for cloud in Self::select(word, folder)? {
                match clouds.iter().find(|known| known.name == cloud.name) {
                    None => clouds.push(cloud),
                    Some(known) if *known == cloud => {}
                    Some(_) => return Err(format!("two different profiles are named `{}`", cloud.name)),
                }
            }
        }
        Ok(clouds)
    }

    /// The credential plugin that its kubeconfig needs, if it needs one.
    pub fn plugin(&self) -> Option<&Plugin> {
        if let Credential::Exec(plugin) = &self.credential { Some(plugin) } else { None }
    }
}
