//! `helm`: a chart's release, made by the real helm. The engine reads helm's records itself, to know when there is
//! nothing to do, what a killed run has left, and which hook is holding helm up.

mod definitions;
mod release;

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use futures::{StreamExt, TryStreamExt, future::BoxFuture, stream};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, sleep_until, timeout},
};
use xxhash_rust::xxh3::Xxh3;

use self::release::{DIGEST, Record, history};
use super::{Action, Loaded};
use crate::{
    cause::{Cause, Class, recognise},
    engine::{
        api::{Address, Applied, Change, Propagation, Relay},
        json::{descendants, edit_strings},
        outside::tool,
        plan::Loader,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
        wait::{Target, Watcher},
    },
    host::Program,
    input::OneOrMany,
};

/// How long helm may take before its hooks are looked at.
const LOOK_BELOW_AFTER: Duration = Duration::from_secs(4);

/// With `HELM_KUBE` before them, the variables that would win over the kubeconfig and lead helm to another cluster.
const OVERRIDES: &str = "APISERVER CAFILE ASGROUPS ASUSER CONTEXT TOKEN INSECURE_SKIP_TLS_VERIFY TLS_SERVER_NAME";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "HelmStep")]
pub struct Spec {
    /// The release's name.
    release: String,
    /// A folder, an archive or an `oci://` address; with `repository`, the chart's name.
    chart: String,
    /// The URL of a chart repository.
    #[serde(default)]
    repository: String,
    /// The chart's version.
    #[serde(default)]
    version: String,
    /// Files of values.
    #[serde(default)]
    values_files: OneOrMany,
    /// Values, which win over the files.
    #[serde(default)]
    values: Map<String, Value>,
    /// A name or a path; `helm` by default.
    program: Option<String>,
    /// `false` does not wait for the release's objects to be ready.
    wait: Option<bool>,
    /// `true` upgrades a release that someone else made.
    #[serde(default)]
    adopt: bool,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    let values = spec.values.values().flat_map(descendants).filter_map(Value::as_str);
    let texts = [&spec.release, &spec.chart, &spec.repository, &spec.version].into_iter().chain(&spec.values_files.0);
    for text in texts.chain(&spec.program).map(String::as_str).chain(values) {
        loader.text(text)?;
    }
    if spec.release.is_empty() || spec.chart.is_empty() {
        return Err(loader.error("expected a `release` and a `chart` that are not empty"));
    }
    Ok(Box::new(spec))
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let (targets, mut watcher) = (Release::new(self, step).await?.ensure().await?, Watcher::new(step));
            watcher.add(if self.wait == Some(false) { Vec::new() } else { targets });
            watcher.finish(|| step.release()).await
        })
    }

    fn awaits_others(&self) -> bool {
        true
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        vec![format!("install or upgrade the release {} from {}", step.fill(&self.release), step.fill(&self.chart))]
    }

    fn undo<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let mut release = Release::new(self, step).await?;
            let is_ours = |records: Vec<Record>| records.first().is_some_and(|first| first.digest().is_some());
            while is_ours(history(step, &release.namespace, &release.name).await?) {
                let arguments = ["uninstall", "--ignore-not-found", "--wait", "--", &release.name].map(String::from);
                match release.helm("uninstall", arguments.into(), Vec::new()).await {
                    Ok(()) => break,
                    Err(problem) => release.pause(problem).await?,
                }
            }
            Ok(())
        })
    }
}

struct Release<'a> {
    spec: &'a Spec,
    step: &'a Step,
    name: String,
    namespace: String,
    /// Helm sets no deadline on its requests, and would wait for ever for an answer that was lost.
    relay: Relay,
    retries: Option<Retries<'a>>,
}

/// What helm is to be given.
struct Order {
    arguments: Vec<String>,
    values: Vec<u8>,
    digest: String,
}

impl<'a> Release<'a> {
    async fn new(spec: &'a Spec, step: &'a Step) -> Result<Self> {
        // The default namespace is known only once the cluster has been reached.
        step.catalogue().await?;
        Ok(Self {
            spec,
            step,
            name: step.fill(&spec.release),
            namespace: step.namespace(),
            relay: step.relay().await?,
            retries: None,
        })
    }

    /// Runs helm until the release is as wanted, and gives what must be waited for.
    async fn ensure(mut self) -> Result<Vec<Target>> {
        let (order, mut has_run) = (self.order()?, false);
        loop {
            let records = history(self.step, &self.namespace, &self.name).await?;
            let current = records.last().filter(|it| it.status() == "deployed" && it.digest() == Some(&order.digest));
            if let Some(record) = current {
                let (targets, is_whole) = self.inspect(record, has_run).await?;
                if is_whole || has_run {
                    return Ok(targets);
                }
            }
            let outcome = match std::mem::take(&mut has_run) {
                true => Err(Problem::doubtful(Cause::StaleRead, "helm has succeeded, but has left no record of it")),
                false => self.upgrade(&records, &order).await,
            };
            match outcome {
                Ok(()) => has_run = true,
                Err(problem) => self.pause(problem).await?,
            }
        }
    }

    /// The limits count from the first failure, since a run with a slow hook may outlast them by itself.
    async fn pause(&mut self, problem: Problem) -> Result {
        let retries = self.retries.get_or_insert_with(|| Retries::new(self.step));
        retries.pause_after_many(problem.about(format!("release {}", self.name))).await
    }

    fn order(&self) -> Result<Order> {
        let (spec, step) = (self.spec, self.step);
        let mut values = Value::from(spec.values.clone());
        edit_strings(&mut values, &|text| *text = step.fill(text));
        let (values, mut digest) = (values.to_string().into_bytes(), Xxh3::new());
        let mut absorb =
            |bytes: &[u8]| [&bytes.len().to_le_bytes()[..], bytes].into_iter().for_each(|it| digest.update(it));
        let read = |path: &PathBuf| {
            let unreadable =
                |error| Problem::lasting(Cause::ObjectMissing, format!("{} cannot be read: {error}", path.display()));
            step.host()
                .read(path)
                .map_err(|error| unreadable(error).advising("Correct the step's `chart` or `values-files`."))
        };
        let (mut chart, mut arguments) = (step.fill(&spec.chart), Vec::new());
        for (flag, value) in [("--repo", step.fill(&spec.repository)), ("--version", step.fill(&spec.version))] {
            absorb(value.as_bytes());
            arguments.extend((!value.is_empty()).then(|| format!("{flag}={value}")));
        }
        if chart.contains("://") || !step.fill(&spec.repository).is_empty() {
            absorb(chart.as_bytes());
        } else {
            let path = step.path(&spec.chart);
            match step.host().list(&path) {
                Ok(files) if !files.is_empty() => {
                    for file in files {
                        absorb(file.as_os_str().as_encoded_bytes());
                        absorb(&read(&path.join(file))?);
                    }
                }
                _ => absorb(&read(&path)?),
            }
            chart = path.display().to_string();
        }
        for path in spec.values_files.0.iter().map(|file| step.path(file)) {
            absorb(&read(&path)?);
            arguments.push(format!("--values={}", path.display()));
        }
        absorb(&values);
        let digest = format!("{:032x}", digest.digest128());
        // Values may be secret, so they go by standard input.
        let fixed = ["--values=-".into(), format!("--labels={DIGEST}={digest}"), "--".into(), self.name.clone(), chart];
        let verb = ["upgrade", "--install", "--create-namespace", "--reset-values"].map(String::from);
        Ok(Order { arguments: verb.into_iter().chain(arguments).chain(fixed).collect(), values, digest })
    }

    /// Reads the release's objects, and says whether all are there.
    async fn inspect(&self, record: &Record, is_new: bool) -> Result<(Vec<Target>, bool)> {
        let mut catalogue = self.step.catalogue().await?;
        if is_new {
            catalogue = self.step.catalogue_newer_than(Some(&catalogue)).await?;
        }
        let read = |address: Address| async move { self.step.get(&address).await.map(|live| (address, live)) };
        let reads = stream::iter(record.objects(self.step, &catalogue)).map(read).buffered(self.step.concurrency());
        let (mut targets, mut is_whole) = (Vec::new(), true);
        for (address, live) in reads.try_collect::<Vec<_>>().await? {
            // A Job may remove itself when it is done.
            is_whole &= live.is_some() || address.kind() == "Job";
            targets
                .extend(live.and_then(|live| Target::applied(address, Applied { live: live.into(), created: is_new })));
        }
        Ok((targets, is_whole))
    }

    async fn upgrade(&self, records: &[Record], order: &Order) -> Result {
        self.clear_the_way(records).await?;
        let helm = self.helm("install or upgrade", order.arguments.clone(), order.values.clone());
        let ran = tokio::select! {
            biased;
            ran = definitions::tending(self.step, helm) => ran,
            problem = self.guard_hooks() => return Err(problem),
        };
        let Err(problem) = ran else { return Ok(()) };
        if !problem.evidence.iter().any(|line| ["pre-", "post-"].iter().any(|hook| line.contains(hook))) {
            return Err(problem);
        }
        // Of a hook that has failed, helm says only that.
        Err(timeout(LOOK_BELOW_AFTER * 2, self.guard_hooks()).await.unwrap_or(problem))
    }

    /// Helm refuses to go on after an operation that was cut off. And after a first install that has failed, it would
    /// upgrade, and so leave out the hooks of an install. With those records gone it takes up the objects again.
    async fn clear_the_way(&self, records: &[Record]) -> Result {
        if let Some(theirs) = records.last().filter(|last| last.digest().is_none()) {
            let is_busy = theirs.status().starts_with("pending") || theirs.status() == "uninstalling";
            let summary = format!("was made by someone else, and is {}", theirs.status());
            if is_busy {
                let advice = format!("If no helm is at work on it, delete {} and run again.", theirs.address);
                return Err(Problem::doubtful(Cause::Leftover, summary).advising(advice));
            } else if !self.spec.adopt && records.iter().all(|record| record.digest().is_none()) {
                let advice = "Uninstall it, give the step another `release`, or set `adopt: true`.";
                return Err(Problem::lasting(Cause::Leftover, summary).advising(advice));
            }
        }
        let has_worked = records.iter().any(|record| matches!(record.status(), "deployed" | "superseded"));
        let is_in_the_way =
            |record: &&Record| record.digest().is_some() && (!has_worked || record.status().starts_with("pending"));
        for record in records.iter().filter(is_in_the_way).filter(|_| self.step.policy().restart_failed) {
            self.step.delete(&record.address, Propagation::Background).await?;
        }
        Ok(())
    }

    /// Ends when a hook cannot succeed. Helm would wait for its timeout, and then not say why.
    async fn guard_hooks(&self) -> Problem {
        // Just before helm is killed, a hook that is merely slow is named too.
        let mut last_look = Some(Instant::now() + self.step.timeout().mul_f64(0.99));
        sleep(LOOK_BELOW_AFTER).await;
        let (step, (sender, mut news)) = (self.step, mpsc::unbounded_channel());
        let watching = async {
            let (catalogue, mut hooks) = (step.catalogue().await?, Watcher::new(step));
            loop {
                let secrets = tokio::select! {
                    biased;
                    problem = hooks.guard() => return Err::<std::convert::Infallible, _>(problem),
                    () = sleep_until(last_look.unwrap_or_else(Instant::now)), if last_look.is_some() => {
                        last_look = None;
                        hooks.hold_up().map_or(Ok(Vec::new()), Err)?
                    }
                    Some(change) = news.recv() => match change {
                        Change::Listed(list) => list.items.unwrap_or_default(),
                        Change::Stored(secret) => vec![secret],
                        Change::Deleted(_) => continue,
                    },
                };
                if let Some(latest) = secrets.iter().max_by_key(|secret| secret.meta.version()) {
                    let unfinished = Record::new(&self.namespace, latest).unfinished_hooks(step, &catalogue);
                    hooks.suspect(&BTreeSet::from_iter(unfinished));
                }
            }
        };
        let records = release::collection(&self.namespace, &self.name);
        tokio::select! {
            biased;
            Err(problem) = watching => {
                Problem { class: Class::Lasting, ..problem }.shown_by([format!("it is a hook of the release {}", self.name)])
            }
            Err(problem) = step.follow(&records, move |change| drop(sender.send(change))) => problem,
        }
    }

    async fn helm(&self, verb: &str, mut args: Vec<String>, stdin: Vec<u8>) -> Result {
        let (step, name) = (self.step, self.spec.program.as_deref().unwrap_or("helm"));
        let flags =
            [format!("--namespace={}", self.namespace), format!("--timeout={}s", step.timeout().as_secs().max(1))];
        args.splice(1..1, flags);
        step.preflight().await?;
        let access = step.relayed_environment(&self.relay).await?;
        let mut program = Program { args, stdin, ..Program::default() };
        program.command = if step.fill(name).contains('/') { step.path(name) } else { step.fill(name).into() };
        program.env.extend(access.variables().into_iter().chain([access.cache_variable()]));
        program.env.extend(OVERRIDES.split_whitespace().map(|name| (format!("HELM_KUBE{name}"), String::new())));
        // The engine reads the records, so they must be where it looks.
        program.env.push(("HELM_DRIVER".into(), "secret".into()));
        let mut was_cut_off = false;
        let running = async {
            let output = tool::run_within(step, &program, step.timeout()).await?;
            was_cut_off = output.is_none();
            tool::failure(&output.ok_or_else(|| tool::cut_off(step.timeout()))?).map_or(Ok(()), Err)
        };
        let ran = step.effect(format!("{verb} the release {}", self.name), running).await;
        ran.map_err(|problem| self.relay.explain(&problem, was_cut_off).unwrap_or_else(|| self.diagnose(problem, name)))
    }

    fn diagnose(&self, problem: Problem, program: &str) -> Problem {
        match (problem.cause, recognise(&problem.evidence.join("\n"))) {
            _ if tool::mentions(&problem, &["cannot be imported into the current release"]) => {
                Problem { cause: Cause::Leftover, class: Class::Lasting, ..problem }
                    .advising("Remove the object that helm names, which someone else made, and run again.")
            }
            (Cause::ToolFails, Some((cause, class))) => Problem { cause, class, ..problem },
            (Cause::ToolMissing, _) => problem.about(format!("program `{}`", self.step.fill(program))),
            _ => problem,
        }
    }
}
