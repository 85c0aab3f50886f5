//! etcd, the API server, the controller manager and the scheduler, as plain processes on loopback.

use std::{collections::BTreeMap, fs, io, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose};
use serde_json::json;
use tokio::net::TcpSocket;

use crate::{
    cluster::{
        real::{
            Error,
            program::{self, Program},
            remains::{ProcessGroup, Remains},
        },
        scratch::write_private,
    },
    fault::{credentials::new_key, front::reserve},
    wire::BoxError,
};

const ETCD_ADVICE: &str = "Install etcd 3.5 or later, which Debian packages as etcd-server.";
const SERVER_ADVICE: &str =
    "It is among the server binaries of a Kubernetes release, which conda-forge packages as kubernetes-server.";

/// Nothing can listen on port 0. Go never sends loopback through a proxy, so only other addresses meet this.
const DEAD_PROXY: &str = "http://127.0.0.1:0";

pub struct ControlPlane {
    remains: Arc<Remains>,
    api_server: Server,
    controllers: [Server; 2],
    running: Mutex<BTreeMap<&'static str, (Program, Option<ProcessGroup>)>>,
    /// Keeps the API server's port from others while it is down.
    _reservation: TcpSocket,
}

struct Server {
    program: Program,
    flags: String,
}

impl ControlPlane {
    /// Starts etcd and the API server, and gives the kubeconfig.
    pub fn start(remains: &Arc<Remains>) -> Result<(Self, String), Error> {
        let ([client, peer], reservation) = (program::free_ports()?, reserve(TcpSocket::new_v4()?)?);
        let api = reservation.local_addr()?.port();
        let etcd = Server {
            program: Program::find("etcd", ETCD_ADVICE)?,
            flags: format!(
                "--data-dir=etcd --unsafe-no-fsync --heartbeat-interval=10 --election-timeout=50 \
                 --listen-client-urls=https://127.0.0.1:{client} --advertise-client-urls=https://127.0.0.1:{client} \
                 --listen-peer-urls=https://127.0.0.1:{peer} --initial-advertise-peer-urls=https://127.0.0.1:{peer} \
                 --initial-cluster=default=https://127.0.0.1:{peer} \
                 --cert-file=etcd.crt --key-file=etcd.key --trusted-ca-file=etcd.crt --client-cert-auth \
                 --peer-cert-file=etcd.crt --peer-key-file=etcd.key --peer-trusted-ca-file=etcd.crt \
                 --peer-client-cert-auth"
            ),
        };
        let server = |name, flags| Program::find(name, SERVER_ADVICE).map(|program| Server { program, flags });
        let api_server = server(
            "kube-apiserver",
            format!(
                "--bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={api} --permit-address-sharing \
                 --tls-cert-file=api.crt --tls-private-key-file=api.key --token-auth-file=tokens.csv \
                 --etcd-servers=https://127.0.0.1:{client} --etcd-cafile=etcd.crt --etcd-certfile=etcd.crt \
                 --etcd-keyfile=etcd.key --authorization-mode=RBAC --allow-privileged \
                 --service-account-issuer=https://kubernetes.default.svc --service-account-key-file=accounts.crt \
                 --service-account-signing-key-file=accounts.key --service-cluster-ip-range=10.96.0.0/16 \
                 --endpoint-reconciler-type=none --enable-aggregator-routing --egress-selector-config-file=egress.json"
            ),
        )?;
        let client_flags = "--kubeconfig=kubeconfig --leader-elect=false --secure-port=0";
        let manager_flags = format!(
            "{client_flags} --kube-api-qps=200 --kube-api-burst=400 --root-ca-file=api.crt \
             --service-account-private-key-file=accounts.key --flex-volume-plugin-dir=plugins"
        );
        let controllers =
            [server("kube-controller-manager", manager_flags)?, server("kube-scheduler", client_flags.into())?];

        let kubeconfig = write_files(remains, api).map_err(io::Error::other)?;
        let plane = Self {
            remains: remains.clone(),
            api_server,
            controllers,
            running: Mutex::default(),
            _reservation: reservation,
        };
        plane.spawn(&etcd)?;
        plane.start_api_server()?;
        Ok((plane, kubeconfig))
    }

    /// Started before the API server is ready, they would back off for seconds.
    pub fn start_controllers(&self) -> Result<(), Error> {
        self.controllers.iter().try_for_each(|server| self.spawn(server))
    }

    pub fn start_api_server(&self) -> Result<(), Error> {
        self.spawn(&self.api_server)
    }

    pub fn kill_api_server(&self) {
        let running = self.running.lock().remove(self.api_server.program.name);
        if let Some((_, Some(group))) = running {
            group.kill();
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        let running = self.running.lock();
        match running.values().find(|(_, group)| !group.as_ref().is_some_and(ProcessGroup::is_alive)) {
            Some((ended, _)) => Err(ended.failure(&fs::read_to_string(self.log(ended))?)),
            None => Ok(()),
        }
    }

    fn spawn(&self, Server { program, flags }: &Server) -> Result<(), Error> {
        let log = fs::File::options().create(true).append(true).open(self.log(program))?;
        let mut command = program.command(&self.remains);
        command.args(flags.split_whitespace()).current_dir(self.remains.folder()).stdout(log.try_clone()?).stderr(log);
        // etcd takes settings from the environment. Services are left to the egress rule, which keeps the real errors.
        command.env_clear().envs([("HTTPS_PROXY", DEAD_PROXY), ("HTTP_PROXY", DEAD_PROXY), ("NO_PROXY", ".svc")]);
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        let (_, group) = program::spawn(&self.remains, &mut command)?;
        self.running.lock().insert(program.name, (program.clone(), group));
        Ok(())
    }

    fn log(&self, program: &Program) -> std::path::PathBuf {
        self.remains.folder().join(program.name).with_extension("log")
    }
}

/// Writes the keys and settings, and gives the kubeconfig.
fn write_files(remains: &Remains, port: u16) -> Result<String, BoxError> {
    let write = |name: &str, content: &str| write_private(&remains.folder().join(name), content.as_bytes());
    // Each certificate is its own authority, so none opens another's door.
    let identity = |name: &str| {
        let (key, mut params) = (new_key()?, CertificateParams::new(["127.0.0.1".to_owned()])?);
        params.distinguished_name.push(DnType::CommonName, name);
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
        let certificate = params.self_signed(&key)?.pem();
        write(&format!("{name}.key"), &key.serialize_pem())?;
        write(&format!("{name}.crt"), &certificate)?;
        Ok::<_, BoxError>(certificate)
    };
    identity("etcd")?;
    identity("accounts")?;
    let authority = BASE64_STANDARD.encode(identity("api")?);

    let mut random = [0; 24];
    getrandom::fill(&mut random)?;
    let token = BASE64_STANDARD.encode(random);
    write("tokens.csv", &format!("{token},admin,admin,system:masters\n"))?;

    // There is no pod network, so what is meant for a Service, pod or node goes to a socket that does not exist.
    let nowhere = json!({"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": "no-pod-network"}}});
    let egress = json!({
        "apiVersion": "apiserver.k8s.io/v1beta1", "kind": "EgressSelectorConfiguration",
        "egressSelections": [{"name": "cluster", "connection": nowhere}],
    });
    write("egress.json", &egress.to_string())?;

    let (name, server) = ("control-plane", format!("https://127.0.0.1:{port}"));
    let kubeconfig = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": name,
        "clusters": [{"name": name, "cluster": {"server": server, "certificate-authority-data": authority}}],
        "users": [{"name": name, "user": {"token": token}}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
    });
    Ok(kubeconfig.to_string())
}
