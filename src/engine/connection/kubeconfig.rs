//! Finding the kubeconfig, and what it says about one cluster and one user.

use std::{
    io,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, HeaderName, HeaderValue, Uri};
use kube::config::{AuthInfo, Cluster, Kubeconfig};
use secrecy::{ExposeSecret, SecretString};

use super::exec::Plugin;
use crate::{
    cause::Cause,
    engine::{
        Options,
        problem::{Problem, Result},
    },
    host::Host,
    input::{self, Source},
    yaml,
};

const ACCOUNT_FOLDER: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// Where systems keep their trusted authorities, for a kubeconfig that names none.
const SYSTEM_AUTHORITIES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];

/// One context of a kubeconfig, with every file that it names read.
pub struct Settings {
    pub server: Server,
    pub namespace: String,
    pub login: Login,
    pub impersonation: HeaderMap,
}

pub struct Server {
    pub url: Uri,
    pub tls_name: Option<String>,
    /// In PEM; none turns verification off.
    pub authorities: Option<Vec<u8>>,
}

impl Server {
    pub fn address(&self) -> String {
        self.url.to_string().trim_end_matches('/').into()
    }
}

pub enum Login {
    Fixed(Credential),
    Plugin(Box<Plugin>),
}

#[derive(Clone, Default)]
pub struct Credential {
    /// The value of the `Authorization` header.
    pub authorization: Option<SecretString>,
    /// A certificate chain and its key, in PEM.
    pub certificate: Option<(Vec<u8>, Vec<u8>)>,
}

/// The files that settings came from, so that a change to any of them is noticed.
#[derive(Default)]
pub struct Files(Vec<(PathBuf, Option<Vec<u8>>)>);

impl Files {
    pub fn changed(&self, host: &dyn Host) -> bool {
        self.0.iter().any(|(path, content)| host.read(path).ok() != *content)
    }
}

pub fn invalid(summary: impl Into<String>) -> Problem {
    Problem::lasting(Cause::KubeconfigInvalid, summary)
}

pub fn bearer(token: &str) -> SecretString {
    format!("Bearer {}", token.trim()).into()
}

/// The files to look in, and whether the user named them.
pub fn paths(host: &dyn Host, options: &Options) -> (Vec<PathBuf>, bool) {
    let listed: Vec<PathBuf> = match (&options.kubeconfig, host.variable("KUBECONFIG")) {
        (Some(path), _) => vec![path.clone()],
        (None, list) => std::env::split_paths(&list.unwrap_or_default()).filter(|path| path != Path::new("")).collect(),
    };
    let in_home = host.variable("HOME").map(|home| Path::new(&home).join(".kube/config"));
    if listed.is_empty() { (in_home.into_iter().collect(), false) } else { (listed, true) }
}

/// Reads the settings. There is no default address: without a kubeconfig or a pod's own account, this fails.
pub fn load(host: &dyn Host, options: &Options) -> Result<(Settings, Files)> {
    let mut loader = Loader { host, files: Files::default() };
    let (paths, are_named) = paths(host, options);
    let mut configs = Vec::new();
    for path in &paths {
        configs.extend(loader.config(path)?.map(|config| (path.parent().unwrap_or(path), config)));
    }
    let place = paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" or ");
    let settings = if !configs.is_empty() {
        loader
            .context(&configs, options.context.as_deref())
            .map_err(|problem| problem.about(format!("kubeconfig {place}")))?
    } else if let Some(server) = own_cluster(host).filter(|_| !are_named && options.context.is_none()) {
        loader.own_account(&server)?
    } else {
        let place = if paths.is_empty() { "all: neither KUBECONFIG nor HOME is set" } else { &place };
        return Err(Problem::passing(Cause::KubeconfigMissing, format!("there is no kubeconfig at {place}")));
    };
    Ok((settings, loader.files))
}

fn own_cluster(host: &dyn Host) -> Option<String> {
    let (name, port) = (host.variable("KUBERNETES_SERVICE_HOST")?, host.variable("KUBERNETES_SERVICE_PORT")?);
    host.read(&Path::new(ACCOUNT_FOLDER).join("token")).ok()?;
    Some(if name.contains(':') { format!("https://[{name}]:{port}") } else { format!("https://{name}:{port}") })
}

struct Loader<'a> {
    host: &'a dyn Host,
    files: Files,
}

impl Loader<'_> {
    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let content = self.host.read(path);
        self.files.0.push((path.to_owned(), content.as_ref().ok().cloned()));
        content
    }

    fn read_named(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.read(path).map_err(|error| invalid(format!("{} cannot be read: {error}", path.display())))
    }

    /// A file that is absent, or has nothing in it yet, is none.
    fn config(&mut self, path: &Path) -> Result<Option<Kubeconfig>> {
        let unusable = |why: String| invalid(why).about(format!("kubeconfig {}", path.display()));
        let bytes = match self.read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| unusable(format!("cannot be read: {error}")))?,
        };
        let source = Source::from_bytes("", bytes).map_err(|error| unusable(error.message))?;
        let documents = yaml::documents(source.text()).map_err(|error| unusable(error.to_string()))?;
        let Some(document) = documents.into_iter().next() else { return Ok(None) };
        // The decoder's own message would quote the value, which may be a token.
        let config: Kubeconfig = serde_json::from_value(document.value)
            .map_err(|_| unusable("is not a kubeconfig: a field is missing or has the wrong type".into()))?;
        let blank = config.clusters.is_empty() && config.contexts.is_empty() && config.auth_infos.is_empty();
        Ok((!blank || config.current_context.as_ref().is_some_and(|name| !name.is_empty())).then_some(config))
    }

    /// As in kubectl, the first file to give a name or a current context wins.
    fn context(&mut self, configs: &[(&Path, Kubeconfig)], wanted: Option<&str>) -> Result<Settings> {
        let current =
            configs.iter().filter_map(|(_, config)| config.current_context.as_deref()).find(|name| !name.is_empty());
        let name = wanted.or(current).ok_or_else(|| invalid("has no current-context, and no context was named"))?;
        let contexts = || configs.iter().flat_map(|(_, config)| &config.contexts);
        let context = contexts()
            .find(|context| context.name == name)
            .and_then(|named| named.context.as_ref())
            .ok_or_else(|| {
                let nearest = input::nearest(name, contexts().map(|context| context.name.as_str()));
                invalid(format!("has no context `{name}`"))
                    .shown_by(nearest.map(|near| format!("did you mean `{near}`?")))
            })?;
        let cluster = configs.iter().find_map(|(folder, config)| {
            Some((*folder, config.clusters.iter().find(|named| named.name == context.cluster)?.cluster.as_ref()?))
        });
        let (folder, cluster) = cluster.ok_or_else(|| invalid(format!("has no cluster `{}`", context.cluster)))?;
        let server = self.server(folder, cluster)?;
        let user = configs.iter().find_map(|(folder, config)| {
            Some((
                *folder,
                config
                    .auth_infos
                    .iter()
                    .find(|named| Some(&named.name) == context.user.as_ref())?
                    .auth_info
                    .as_ref()?,
            ))
        });
        let (login, impersonation) = match user {
            Some((folder, user)) => (self.login(folder, user, &server)?, impersonation(user)?),
            None => (Login::Fixed(Credential::default()), HeaderMap::new()),
        };
        let namespace = context.namespace.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| "default".into());
        Ok(Settings { server, namespace, login, impersonation })
    }

    fn server(&mut self, folder: &Path, cluster: &Cluster) -> Result<Server> {
        if cluster.proxy_url.as_ref().is_some_and(|url| !url.is_empty()) {
            return Err(invalid("sets proxy-url, which is not supported")
                .advising("Run where the API server can be reached directly."));
        }
        let url = address(cluster.server.as_deref().unwrap_or_default())?;
        let named = self.embedded_or_file(
            cluster.certificate_authority_data.as_deref(),
            &cluster.certificate_authority,
            folder,
        )?;
        let authorities =
            match named {
                _ if cluster.insecure_skip_tls_verify == Some(true) || url.scheme_str() == Some("http") => None,
                Some(authorities) => Some(authorities),
                None => {
                    let mut bundles =
                        self.host.variable("SSL_CERT_FILE").into_iter().chain(SYSTEM_AUTHORITIES.map(String::from));
                    let bundle = bundles.find_map(|path| self.host.read(Path::new(&path)).ok());
                    Some(bundle.ok_or_else(|| {
                        invalid("names no certificate authority, and this machine has no bundle of them")
                    })?)
                }
            };
        Ok(Server { url, tls_name: cluster.tls_server_name.clone().filter(|name| !name.is_empty()), authorities })
    }

    /// As in client-go, a plugin is run only if the user has no other credential.
    fn login(&mut self, folder: &Path, user: &AuthInfo, server: &Server) -> Result<Login> {
        let token = user.token.as_ref().map(ExposeSecret::expose_secret).filter(|token| !token.is_empty());
        let id_token = user.auth_provider.as_ref().and_then(|provider| provider.config.get("id-token"));
        let authorization = match (
            &user.token_file,
            token.or(id_token.map(String::as_str)),
            user.username.as_ref().zip(user.password.as_ref()),
        ) {
            (Some(file), ..) => Some(bearer(&String::from_utf8_lossy(&self.read_named(&folder.join(file))?))),
            (_, Some(token), _) => Some(bearer(token)),
            (.., Some((name, password))) => {
                Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{name}:{}", password.expose_secret()))).into())
            }
            _ => None,
        };
        let chain = self.embedded_or_file(user.client_certificate_data.as_deref(), &user.client_certificate, folder)?;
        let key = self.embedded_or_file(
            user.client_key_data.as_ref().map(ExposeSecret::expose_secret),
            &user.client_key,
            folder,
        )?;
        if chain.is_some() != key.is_some() {
            return Err(invalid("has a client certificate without its key, or a key without its certificate"));
        }
        let credential = Credential { authorization, certificate: chain.zip(key) };
        match (&user.exec, &user.auth_provider) {
            _ if credential.authorization.is_some() || credential.certificate.is_some() => Ok(Login::Fixed(credential)),
            (Some(exec), _) => Plugin::new(exec, folder, server).map(|plugin| Login::Plugin(Box::new(plugin))),
            (None, Some(provider)) => {
                Err(invalid(format!("uses the auth-provider `{}`, which Kubernetes has dropped", provider.name)))
            }
            (None, None) => Ok(Login::Fixed(credential)),
        }
    }

    fn embedded_or_file(
        &mut self,
        embedded: Option<&str>,
        file: &Option<String>,
        folder: &Path,
    ) -> Result<Option<Vec<u8>>> {
        match (embedded.filter(|data| !data.is_empty()), file.as_ref().filter(|file| !file.is_empty())) {
            (Some(data), _) => {
                let decoded = BASE64_STANDARD.decode(data.split_whitespace().collect::<String>());
                decoded.map(Some).map_err(|_| invalid("holds a certificate or key that is not base64"))
            }
            (None, file) => file.map(|file| self.read_named(&folder.join(file))).transpose(),
        }
    }

    fn own_account(&mut self, server: &str) -> Result<Settings> {
        let mut read = |name: &str| self.read_named(&Path::new(ACCOUNT_FOLDER).join(name));
        let server = Server { url: address(server)?, tls_name: None, authorities: Some(read("ca.crt")?) };
        let authorization = Some(bearer(&String::from_utf8_lossy(&read("token")?)));
        let namespace =
            read("namespace").map_or("default".into(), |name| String::from_utf8_lossy(&name).trim().to_owned());
        let login = Login::Fixed(Credential { authorization, certificate: None });
        Ok(Settings { server, namespace, login, impersonation: HeaderMap::new() })
    }
}

fn address(server: &str) -> Result<Uri> {
    let url = if server.contains("://") { server.parse() } else { format!("https://{server}").parse::<Uri>() };
    let usable = |url: &Uri| {
        matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some_and(|host| !host.is_empty())
    };
    url.ok().filter(usable).ok_or_else(|| invalid("gives the cluster no `server` that is an http or https address"))
}

fn impersonation(user: &AuthInfo) -> Result<HeaderMap> {
    let plain = [("user", &user.impersonate), ("uid", &user.impersonate_uid)];
    let mut pairs: Vec<(String, &String)> =
        plain.into_iter().filter_map(|(name, value)| Some((name.into(), value.as_ref()?))).collect();
    pairs.extend(user.impersonate_groups.iter().flatten().map(|group| ("group".into(), group)));
    for (key, values) in user.impersonate_user_extra.iter().flatten() {
        let key = percent_encoding::utf8_percent_encode(key, percent_encoding::NON_ALPHANUMERIC);
        pairs.extend(values.iter().map(|value| (format!("extra-{key}"), value)));
    }
    pairs.sort();
    let header = |(name, value): (String, &String)| {
        HeaderName::try_from(format!("impersonate-{name}")).ok().zip(HeaderValue::try_from(value).ok())
    };
    pairs
        .into_iter()
        .map(header)
        .collect::<Option<_>>()
        .ok_or_else(|| invalid("impersonates a name that a header cannot carry"))
}
