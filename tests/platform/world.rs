//! All that the plan meets in the end-to-end tests. Argo CD, the cloud and the workloads but Vault are stand-ins.

use std::{collections::BTreeMap, fs, process::Command};

use kubesquall::{
    Cluster, Image,
    cluster::{
        Checkout, Fetch, Listener,
        real::{Kind, Options, Real},
    },
    image::{Served, Serves},
};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;
use wiremock::MockServer;

use crate::{
    cloudflare,
    servers::{self, Server},
    support::{bootstrap, kubectl, outcome, succeeding},
};

pub struct World {
    pub gitea: Server,
    pub minio: Server,
    pub home: TempDir,
    coredns: Server,
    dns_api: MockServer,
    providers: TempDir,
    listener: Listener,
    _cluster: Cluster,
}

impl World {
    pub fn start() -> Self {
        kubectl("-n kube-system create deployment coredns --image example.test/busybox:1");
        kubectl("-n kube-system label deployment coredns k8s-app=kube-dns");
        let options =
            Options { kind: Kind::Existing, context: Some("real".into()), node_image: None, stand_in_image: None };
        let options = Options { stand_in_image: Some("example.test/busybox:1".into()), ..options };
        // The whole cluster goes with the test, so taking each object out of it would only cost time.
        let real: &Real = Box::leak(Box::new(Real::start(options, CancellationToken::new()).unwrap()));
        let (gitea, minio, coredns) = (Server::gitea(), Server::minio(), Server::coredns());
        let (cluster, listener, dns_api) = real.runtime().block_on(async {
            let argocd = Image { serves: Some(Serves::Service(Served::Argocd)), ..Image::default() };
            let cluster = Cluster::builder().image("example.test/argocd", argocd).start_on(Some(real)).await.unwrap();
            cluster.read_repositories_with(clone);
            let listener = cluster.listen().await.unwrap();
            (cluster, listener, cloudflare::start(coredns.zone_file()).await.0)
        });
        let (home, providers) = (TempDir::new().unwrap(), servers::provider_mirror());
        Self { gitea, minio, home, coredns, dns_api, providers, listener, _cluster: cluster }
    }

    /// `kubesquall bootstrap platform`.
    pub fn bootstrap(&self) -> Command {
        let inputs = [
            ("domain", "example.test"),
            ("kubeconfig", self.listener.kubeconfig().to_str().unwrap()),
            ("git-provider", "gitea"),
            ("git-url", &self.gitea.url),
            ("git-owner", servers::OWNER),
            ("git-token", &self.gitea.token),
            ("dns-token", cloudflare::TOKEN),
            ("dns-url", &self.dns_api.uri()),
            ("dns-resolver", &format!("127.0.0.1:{}", self.coredns.port)),
            ("state-url", &self.minio.url),
            ("state-bucket", "state"),
            ("access-key", servers::ACCESS_KEY),
            ("secret-key", servers::SECRET_KEY),
            ("tofu-plugins", self.providers.path().to_str().unwrap()),
        ];
        let mut command = bootstrap("platform", self.home.path(), &inputs);
        command.env_remove("KUBECONFIG").env("AWS_EC2_METADATA_DISABLED", "true");
        command
    }
}

/// Reads a repository with the real git, and with the password that Argo CD was given.
fn clone(fetch: Fetch) -> Result<Checkout, String> {
    let folder = TempDir::new().unwrap();
    let url = fetch.url.replace("://", &format!("://{}:{}@", servers::USER, fetch.password.unwrap_or_default()));
    let (succeeded, said) =
        outcome(Command::new("git").args(["clone", "-q", "-b", fetch.revision, &url]).arg(folder.path()));
    if !succeeded {
        return Err(said);
    }
    let git = |arguments: [&str; 2]| succeeding(Command::new("git").args(arguments).current_dir(&folder));
    let read =
        |path: &str| (path.into(), with_real_vault(fs::read_to_string(folder.path().join(path)).unwrap()).into());
    let files: BTreeMap<_, _> = git(["ls-files", "-c"]).lines().map(read).collect();
    Ok(Checkout { commit: git(["rev-parse", "HEAD"]).trim().into(), files })
}

/// There is no image of Vault here, so its pods get the real program from the node. Nor is there DNS for pods.
fn with_real_vault(manifests: String) -> String {
    if !manifests.contains("example.test/vault:") {
        return manifests;
    }
    let (mut volumes, mut mounts) = (String::from("volumes: ["), String::from("volumeMounts: ["));
    let (program, loader) = (which::which("vault").unwrap(), "/lib64/ld-linux-x86-64.so.2");
    for (name, on_node, in_pod) in [("program", program, "/bin/vault"), ("loader", loader.into(), loader)] {
        volumes += &format!("{{name: {name}, hostPath: {{path: {}}}}}, ", on_node.canonicalize().unwrap().display());
        mounts += &format!("{{name: {name}, mountPath: {in_pod}}}, ");
    }
    manifests
        .replace("example.test/vault:2.0.1", "example.test/busybox:1")
        .replace("volumes: [", &volumes)
        .replace("volumeMounts: [", &mounts)
        .replace("$(VAULT_RAFT_NODE_ID).vault-internal", "$(POD_IP)")
}
