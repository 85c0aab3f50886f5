//! helm, as the engine's `helm` step runs it. Its requests meet the faults as the subject's own, and it never retries.

mod chart;
mod release;
mod remote;

use std::{collections::BTreeMap, path::Path, time::Duration};

use serde_json::{Value, json};

use self::{release::Release, remote::connect};
use crate::{
    cluster::tools::{Failure, Process},
    input::Source,
};

const USUAL_TIMEOUT: Duration = Duration::from_secs(300);

const KNOWN_FLAGS: &str =
    "install create-namespace reset-values values labels namespace timeout ignore-not-found wait version";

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
