//! helm, as the engine's `helm` step runs it. Its requests meet the faults as the subject's own, and it never retries.

mod chart;
mod release;

use std::{collections::BTreeMap, io, path::Path, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use http::{HeaderValue, header};
use http_body_util::BodyExt;
use serde_json::{Value, json};

use self::release::Release;
use crate::{
    cluster::tools::{Failure, Process},
    fault::{admin::Admin, target::Server},
    input::Source,
    wire::{BoxError, Request, Response},
};

const USUAL_TIMEOUT: Duration = Duration::from_secs(300);

const KNOWN_FLAGS: &str =
    "install create-namespace reset-values values labels namespace timeout ignore-not-found wait version";

/// The cluster, by way of the fault layer.
struct Remote {
    client: kube::Client,
    /// None where the kubeconfig has a certificate.
    authorization: Option<HeaderValue>,
}

impl Server for Remote {
    fn answer(&self, mut request: Request) -> BoxFuture<'_, io::Result<Response>> {
        request.headers_mut().insert(header::USER_AGENT, HeaderValue::from_static("Helm/4.2"));
        request.headers_mut().extend(self.authorization.clone().map(|value| (header::AUTHORIZATION, value)));
        Box::pin(async move {
            let response = self.client.send(request.map(Into::into)).await.map_err(|error| {
                let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
                let is_refused = causes.any(|cause| cause.to_string().contains("refused"));
                io::Error::other(if is_refused {
                    "connect: connection refused"
                } else {
                    "read: connection reset by peer"
                })
            })?;
            Ok(response.map(|body| body.map_err(BoxError::from).boxed_unsync()))
        })
    }
}

pub async fn run(process: &Process<'_>) -> Result<(), Failure> {
    let (mut words, mut flags) = (Vec::new(), Vec::new());
    for argument in process.program.args.iter().filter(|argument| *argument != "--") {
        match argument.strip_prefix("--").map(|flag| flag.split_once('=').unwrap_or((flag, ""))) {
            Some((flag, _)) if KNOWN_FLAGS.split(' ').all(|known| known != flag) => {
                return Err(process.gap(&format!("helm with --{flag}")));
            }
            Some(flag) => flags.push(flag),
            None => words.push(argument.as_str()),
        }
    }
    let given =
        |name: &str| flags.iter().filter(|(flag, _)| *flag == name).map(|(_, value)| *value).collect::<Vec<_>>();
    let release = Release {
        kube: connect(process)?,
        name: words.get(1).copied().unwrap_or_default(),
        namespace: given("namespace").pop().unwrap_or("default"),
        timeout: given("timeout").pop().and_then(|it| humantime::parse_duration(it).ok()).unwrap_or(USUAL_TIMEOUT),
    };
    match words[..] {
        ["uninstall", _] => release.uninstall().await.map_err(fail)?,
        ["upgrade", _, folder] if !given("install").is_empty() && !folder.contains("://") => {
            let about = json!({"Name": release.name, "Namespace": release.namespace, "Service": "Helm"});
            let rendered =
                render(process, &process.path(folder), about, &given("values")).map_err(|error| match error {
                    chart::Error::Invalid(why) => fail(why),
                    chart::Error::NotModelled(what) => process.gap(&what),
                })?;
            let labels =
                given("labels").into_iter().flat_map(|list| list.split(',')).filter_map(|it| it.split_once('='));
            let labels = labels.map(|(label, value)| (label.into(), value.into())).collect();
            release.upgrade(rendered, labels, !given("create-namespace").is_empty()).await.map_err(fail)?;
        }
        _ => return Err(process.gap("helm other than to uninstall, or to install or upgrade from a folder")),
    }
    Ok(())
}

fn fail(why: impl std::fmt::Display) -> Failure {
    Failure::new(1, format!("Error: {why}"))
}

fn read(process: &Process<'_>, path: &Path) -> Result<String, chart::Error> {
    let bytes =
        process.host.read(path).map_err(|_| chart::Error::Invalid(format!("path {:?} not found", path.display())))?;
    Ok(Source::from_bytes("", bytes).map(|source| source.text().to_owned()).unwrap_or_default())
}

fn render(
    process: &Process<'_>,
    folder: &Path,
    release: Value,
    sources: &[&str],
) -> Result<chart::Rendered, chart::Error> {
    let mut files = BTreeMap::new();
    for file in
        process.host.list(folder).map_err(|_| chart::Error::NotModelled("a chart that is not a folder".into()))?
    {
        files.insert(file.display().to_string(), read(process, &folder.join(&file))?);
    }
    let mut values = json!({});
    for source in sources {
        let text = match *source {
            "-" => String::from_utf8_lossy(&process.program.stdin).into_owned(),
            file => read(process, &process.path(file))?,
        };
        json_patch::merge(&mut values, &chart::values_in(source, &text)?);
    }
    chart::render(&files, release, &values)
}

fn connect(process: &Process<'_>) -> Result<Admin, Failure> {
    let unreachable =
        |_| fail("kubernetes cluster unreachable: invalid configuration: no configuration has been provided");
    let path = process.path(&process.variable("KUBECONFIG").unwrap_or_default());
    let config =
        read(process, &path).and_then(|text| chart::values_in("the kubeconfig", &text)).map_err(unreachable)?;
    let user = &config["users"][0]["user"];
    if !user["exec"].is_null() {
        return Err(process.gap("helm with a credential plugin"));
    }
    let in_file =
        user["tokenFile"].as_str().map(|file| read(process, Path::new(file))).transpose().map_err(unreachable)?;
    let token = in_file.as_deref().or(user["token"].as_str());
    let authorization = token.and_then(|token| format!("Bearer {}", token.trim()).try_into().ok());
    Ok(Admin::new(Arc::new(Remote { client: process.cluster.client(), authorization })))
}
