//! A cluster as other programs see it: a TLS port on loopback, a kubeconfig and a PATH.

use std::{
    env,
    ffi::{OsStr, OsString},
    fs, io,
    net::SocketAddr,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use parking_lot::Mutex;

use super::{
    Error, Naps,
    kubeconfig::Kubeconfig,
    scratch::{Scratch, write_private},
    stand_ins::StandIns,
};
use crate::{
    fault::{
        Layer,
        front::{Network, Port},
        stage::{Mirror, Stage},
    },
    trace::Event,
};

/// These would lead kubectl, Helm or Terraform to some other cluster than the kubeconfig's.
const OTHER_CLUSTER_PREFIXES: [&str; 4] = ["HELM_KUBE", "KUBE_", "KUBERNETES_SERVICE_", "KUBERNETES_MASTER"];

/// An open port and its kubeconfig. Dropping it closes the one and removes the other.
pub struct Listener {
    port: Arc<Port>,
    files: Arc<Files>,
    layer: Arc<Layer>,
}

struct Files {
    /// For commands on our PATH, where the plugin goes by its bare name as in the cloud's own kubeconfig.
    for_commands: File,
    /// For anyone else, whose PATH might hold the real plugin.
    for_anyone: File,
    stand_ins: StandIns,
    scratch: Scratch,
}

struct File {
    path: PathBuf,
    kubeconfig: Kubeconfig,
    /// Clients edit their kubeconfig, so it is written again only when a fault changes it.
    written: Mutex<Option<String>>,
}

impl Listener {
    pub(super) fn open(
        layer: &Arc<Layer>,
        scratch: Scratch,
        network: Network,
        fakes_sleep: bool,
    ) -> Result<Self, Error> {
        let port = Port::open(layer, network)?;
        let stand_ins = StandIns::new(scratch.path(), layer, fakes_sleep)?;
        let file = |name: &str, plugin: Option<PathBuf>| {
            let (server, plugin) = (format!("https://{}", port.address), plugin.as_deref().and_then(Path::to_str));
            let kubeconfig = Kubeconfig::new(&layer.stage, &server, plugin).map_err(Error::Credentials)?;
            Ok::<_, Error>(File { path: scratch.path().join(name), kubeconfig, written: Mutex::default() })
        };
        let (for_commands, for_anyone) = (file("config", None)?, file("kubeconfig", stand_ins.plugin_path())?);
        let files = Arc::new(Files { for_commands, for_anyone, stand_ins, scratch });
        files.update(&layer.stage)?;
        layer.stage.add_mirror(&files);
        Ok(Self { port, files, layer: layer.clone() })
    }

    /// The kubeconfig's path.
    pub fn kubeconfig(&self) -> &Path {
        &self.files.for_anyone.path
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.port.address
    }

    /// A command that gets this cluster's kubeconfig, and a PATH on which the cloud CLIs are stand-ins or absent.
    pub fn command(&self, program: impl AsRef<OsStr>) -> io::Result<Command> {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            if OTHER_CLUSTER_PREFIXES.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
                command.env_remove(name);
            }
        }
        command.envs(self.variables()?);
        Ok(command)
    }

    /// The variables that lead a program to this cluster.
    pub(crate) fn variables(&self) -> io::Result<Vec<(&'static str, OsString)>> {
        let Files { for_commands, stand_ins, scratch, .. } = &*self.files;
        let no_proxy = |name| (name, env::var(name).map_or("127.0.0.1".into(), |hosts| hosts + ",127.0.0.1").into());
        let account = super::account::command_variables(&self.layer.stage)?;
        let cluster = [
            no_proxy("NO_PROXY"),
            no_proxy("no_proxy"),
            ("KUBECONFIG", for_commands.path.clone().into()),
            ("KUBE_CONFIG_PATH", for_commands.path.clone().into()),
            // Discovery is cached by address, and a later cluster may get the same port.
            ("KUBECACHEDIR", scratch.path().join("cache").into()),
            ("PATH", stand_ins.search_path(&env::var_os("PATH").unwrap_or_default())?),
        ];
        Ok(cluster.into_iter().chain(account.into_iter().map(|(name, value)| (name, value.into()))).collect())
    }

    pub(crate) fn naps(&self) -> &Naps {
        &self.files.stand_ins.naps
    }
}

impl Files {
    fn update(&self, stage: &Stage) -> io::Result<()> {
        for File { path, kubeconfig, written } in [&self.for_commands, &self.for_anyone] {
            let (mut written, text) = (written.lock(), kubeconfig.text(stage));
            match &text {
                _ if text == *written => {}
                Some(text) => write_private(path, text.as_bytes())?,
                None => fs::remove_file(path)?,
            }
            *written = text;
        }
        self.stand_ins.reflect(stage)
    }
}

impl Mirror for Files {
    fn reflect(&self, stage: &Stage) {
        if let Err(error) = self.update(stage) {
            stage.trace.record(Event::Gap { detail: format!("cannot update the subject's files: {error}") });
        }
    }
}
