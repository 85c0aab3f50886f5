//! One sync: its phases, waves and hooks, and its retries.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};

use super::{
    Context,
    application::{Applied, describe, shared_fields},
    cache::Key,
    health::{self, State},
};
use crate::{
    cluster::addons::{items, listed},
    fault::admin::{Error, text},
};

const HOOK: &str = "argocd.argoproj.io/hook";
const HELM_HOOK: &str = "helm.sh/hook";

/// The first delay before a retry, what each is multiplied by, and the longest.
const USUAL_BACKOFF: (Duration, u64, Duration) = (Duration::from_secs(5), 2, Duration::from_secs(180));

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
enum Phase {
    PreSync,
    Sync,
    PostSync,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
enum Progress {
    Pending,
    Running,
    Succeeded,
    Failed,
}

struct Task {
    key: Key,
    object: Arc<Value>,
    turn: (Phase, i64),
    progress: Progress,
    was_refused: bool,
    message: String,
}

pub struct Operation {
    pub request: Value,
    spec: Value,
    commit: String,
    /// In the order of their turns.
    tasks: Vec<Task>,
    surplus: Vec<Key>,
    progress: Progress,
    message: String,
    started_at: String,
    /// Also set while it waits to be retried.
    finished_at: Option<String>,
    retries: u32,
    not_before: Duration,
}

pub fn is_hook(object: &Value) -> bool {
    listed(object, HOOK).chain(listed(object, HELM_HOOK)).any(|hook| hook != "crd-install")
}

pub fn wave(object: &Value) -> i64 {
    let stated = listed(object, "argocd.argoproj.io/sync-wave").chain(listed(object, "helm.sh/hook-weight")).next();
    stated.and_then(|wave| wave.parse().ok()).unwrap_or_default()
}

/// The phase that an object is written in; none for a hook of another occasion.
fn phase(object: &Value) -> Option<Phase> {
    let mut phases = listed(object, HOOK).chain(listed(object, HELM_HOOK)).filter_map(|hook| match hook {
        "PreSync" | "pre-install" | "pre-upgrade" => Some(Phase::PreSync),
        "Sync" => Some(Phase::Sync),
        "PostSync" | "post-install" | "post-upgrade" => Some(Phase::PostSync),
        _ => None,
    });
    if is_hook(object) { phases.next() } else { Some(Phase::Sync) }
}

/// Whether a hook is deleted on an occasion, given as Argo CD and as Helm name it.
fn is_deleted_on(hook: &Value, occasion: [&str; 2]) -> bool {
    let policies =
        listed(hook, "argocd.argoproj.io/hook-delete-policy").chain(listed(hook, "helm.sh/hook-delete-policy"));
    let mut policies = policies.peekable();
    if policies.peek().is_none() { occasion == BEFORE_CREATION } else { policies.any(|it| occasion.contains(&it)) }
}

const BEFORE_CREATION: [&str; 2] = ["BeforeHookCreation", "before-hook-creation"];

impl Operation {
    pub fn new(
        context: &Context,
        application: &Value,
        request: Value,
        commit: &str,
        objects: &[Arc<Value>],
        surplus: &[Key],
    ) -> Self {
        let task = |object: &Arc<Value>| {
            let (mut object, phase) = (object.clone(), phase(object)?);
            if object["metadata"]["name"].is_null() {
                let suffix = format!("{commit:.7}-{phase}-{}", context.addons.clock.now().as_second()).to_lowercase();
                let name = format!("{}{suffix}", text(&object["metadata"]["generateName"]));
                Arc::make_mut(&mut object)["metadata"]["name"] = name.into();
            }
            let (key, turn) = (Key::of(&object), (phase, wave(&object)));
            Some(Task { key, object, turn, progress: Progress::Pending, was_refused: false, message: String::new() })
        };
        let mut tasks: Vec<Task> = objects.iter().filter_map(task).collect();
        tasks.sort_by_key(|task| task.turn);
        Self {
            surplus: if request["sync"]["prune"] == true { surplus.to_vec() } else { Vec::new() },
            request,
            spec: application["spec"].clone(),
            commit: commit.into(),
            tasks,
            progress: Progress::Running,
            message: String::new(),
            started_at: context.now(),
            finished_at: None,
            retries: 0,
            not_before: Duration::ZERO,
        }
    }

    pub fn is_over(&self) -> bool {
        self.progress != Progress::Running
    }

    /// Goes as far as it can, and says when it can go on if it waits for time alone.
    pub async fn advance(&mut self, context: &mut Context, applied: &mut Applied) -> Result<Option<Duration>, Error> {
        while !self.is_over() {
            if context.elapsed() < self.not_before {
                return Ok(Some(self.not_before));
            } else if self.finished_at.take().is_some() {
                self.tasks.iter_mut().for_each(|task| (task.progress, task.was_refused) = (Progress::Pending, false));
            }
            self.tasks.iter_mut().for_each(|task| task.review(context));
            let first = |progress| self.tasks.iter().find(|task| task.progress == progress);
            match (first(Progress::Running), first(Progress::Failed), first(Progress::Pending)) {
                (Some(task), _, next) if next.is_some() || is_hook(&task.object) => {
                    let what = if is_hook(&task.object) { "completion of hook" } else { "healthy state of" };
                    self.message = format!("waiting for {what} {}/{}/{}", task.key.group, task.key.kind, task.key.name);
                    return Ok(None);
                }
                (_, Some(_), _) => {
                    self.fail(context, "one or more synchronization tasks completed unsuccessfully").await?
                }
                (_, None, Some(next)) => {
                    let turn = next.turn;
                    if !self.write(context, turn, applied).await? {
                        return Ok(None);
                    }
                }
                // Nothing waits for the health of the last wave.
                (_, None, None) => {
                    for key in std::mem::take(&mut self.surplus) {
                        context.cache.delete(&key).await?;
                    }
                    self.delete_hooks(context, ["HookSucceeded", "hook-succeeded"]).await?;
                    self.message = "successfully synced (all tasks run)".into();
                    (self.progress, self.finished_at) = (Progress::Succeeded, Some(context.now()));
                }
            }
        }
        Ok(None)
    }

    /// Writes one wave. False if it must first wait for earlier hooks of the same names to go.
    async fn write(&mut self, context: &mut Context, turn: (Phase, i64), applied: &mut Applied) -> Result<bool, Error> {
        let is_in_the_way = |task: &&Task| {
            task.turn == turn
                && is_hook(&task.object)
                && is_deleted_on(&task.object, BEFORE_CREATION)
                && context.cache.get(&task.key).is_some()
        };
        if let Some(task) = self.tasks.iter().find(is_in_the_way) {
            self.message = format!("waiting for deletion of {}/{}/{}", task.key.group, task.key.kind, task.key.name);
            return context.cache.delete(&task.key).await.map(|()| false);
        }
        if self.tasks[0].turn == turn
            && items(&self.spec["syncPolicy"]["syncOptions"]).contains(&"CreateNamespace=true".into())
        {
            let name = text(&self.spec["destination"]["namespace"]);
            let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
            context.addons.kube.apply_at(&format!("/api/v1/namespaces/{name}"), &namespace).await?;
        }
        for task in self.tasks.iter_mut().filter(|task| task.turn == turn) {
            task.write(context, applied).await?;
        }
        let refusals = self.tasks.iter().filter(|task| task.was_refused).map(|task| task.message.as_str());
        let refusals = refusals.collect::<Vec<_>>().join(",");
        if !refusals.is_empty() {
            self.fail(context, &format!("one or more objects failed to apply, reason: {refusals}")).await?;
        } else if self.tasks.iter().any(|task| task.progress == Progress::Pending) {
            self.message = "one or more tasks are running".into();
            self.not_before = context.elapsed() + context.wave_delay;
        }
        Ok(true)
    }

    async fn fail(&mut self, context: &Context, why: &str) -> Result<(), Error> {
        self.delete_hooks(context, ["HookFailed", "hook-failed"]).await?;
        self.finished_at = Some(context.now());
        let retry = &self.request["retry"];
        let limit = retry["limit"].as_i64().unwrap_or_default();
        if (0..=i64::from(self.retries)).contains(&limit) {
            self.progress = Progress::Failed;
            self.message =
                if self.retries > 0 { format!("{why} (retried {} times).", self.retries) } else { why.into() };
            return Ok(());
        }
        let period = |field: &str| humantime::parse_duration(text(&retry["backoff"][field])).ok();
        let growth = retry["backoff"]["factor"].as_u64().unwrap_or(USUAL_BACKOFF.1).saturating_pow(self.retries);
        let delay = period("duration").unwrap_or(USUAL_BACKOFF.0).saturating_mul(growth.try_into().unwrap_or(u32::MAX));
        let delay = delay.min(period("maxDuration").unwrap_or(USUAL_BACKOFF.2)).max(Duration::from_secs(1));
        (self.retries, self.not_before) = (self.retries + 1, context.elapsed() + delay);
        let at = (context.addons.clock.now() + delay).strftime("%-I:%M%p");
        self.message = format!("{why}. Retrying attempt #{} at {at}.", self.retries);
        Ok(())
    }

    async fn delete_hooks(&self, context: &Context, occasion: [&str; 2]) -> Result<(), Error> {
        for task in self.tasks.iter().filter(|task| is_hook(&task.object) && is_deleted_on(&task.object, occasion)) {
            context.cache.delete(&task.key).await?;
        }
        Ok(())
    }

    /// Its `status.operationState`.
    pub fn state(&self) -> Value {
        let results = self.tasks.iter().filter(|task| task.progress != Progress::Pending).map(Task::result);
        let result =
            json!({"revision": self.commit, "source": self.spec["source"], "resources": Value::from_iter(results)});
        let mut state = json!({
            "operation": self.request,
            "phase": self.progress.to_string(),
            "message": self.message,
            "startedAt": self.started_at,
            "retryCount": self.retries,
            "syncResult": result,
        });
        if let Some(finished_at) = &self.finished_at {
            state["finishedAt"] = finished_at.as_str().into();
        }
        state
    }
}

impl Task {
    async fn write(&mut self, context: &mut Context, applied: &mut Applied) -> Result<(), Error> {
        let Key { group, kind, name, .. } = &self.key;
        let written = match context.cache.follow(&self.object).await? {
            Some(_) => context.cache.apply(&self.object).await,
            None => Err(Error::UnknownKind(kind.to_string())),
        };
        self.was_refused = written.is_err();
        self.progress = if self.was_refused { Progress::Failed } else { Progress::Running };
        self.message = match written {
            Ok(()) => {
                let stored = context.cache.get(&self.key).map(|stored| shared_fields(&self.object, stored));
                applied.insert(self.key.clone(), (self.object.clone(), stored.unwrap_or_default()));
                format!("{}/{name} serverside-applied", kind.to_lowercase())
            }
            Err(Error::UnknownKind(_)) => format!(
                "The Kubernetes API could not find {group}/{kind} for requested resource {}/{name}. Make sure the \
                 {kind:?} CRD is installed on the destination cluster.",
                self.key.namespace
            ),
            Err(error) => error.to_string(),
        };
        Ok(())
    }

    fn review(&mut self, context: &Context) {
        if self.progress != Progress::Running {
            return;
        }
        let live = context.cache.get(&self.key).map(|live| &**live);
        match health::of(&self.key, live, context.judges_applications) {
            Some(health) if health.state == State::Degraded => {
                (self.progress, self.message) = (Progress::Failed, health.message);
            }
            Some(health) if health.state != State::Healthy => {}
            _ => self.progress = Progress::Succeeded,
        }
    }

    fn result(&self) -> Value {
        let mut result = describe(&self.key, &self.object);
        (result["syncPhase"], result["hookPhase"]) = (self.turn.0.to_string().into(), self.progress.to_string().into());
        result["message"] = self.message.as_str().into();
        match (self.was_refused, is_hook(&self.object)) {
            (true, _) => result["status"] = "SyncFailed".into(),
            (false, false) => result["status"] = "Synced".into(),
            (false, true) => result["hookType"] = self.turn.0.to_string().into(),
        }
        result
    }
}
