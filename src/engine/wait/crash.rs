//! Containers that exit when they should not, and what their exit code and log say.

use std::{collections::BTreeSet, sync::Arc};

use serde_json::Value;

use crate::{
    cause::{Cause, Class, recognise, signal_of},
    engine::{
        api::{
            Live,
            resource::{PODS, SECRETS},
        },
        json::{descendants, items, number, text},
        object::containers,
        problem::Problem,
        step::Step,
    },
};

const LOG_LINES: usize = 10;
const ILLEGAL_INSTRUCTION: i64 = 132;

/// The latest unwanted exit of one container.
pub struct Crash {
    pod: Arc<Live>,
    status: Value,
    /// How many times it has exited, this time included.
    pub exits: i64,
    /// Whether it has not been started again.
    pub is_down: bool,
}

/// The containers of a pod that have ever exited when they should not.
pub fn crashes(pod: &Arc<Live>) -> impl Iterator<Item = Crash> {
    let of = move |field: &str, must_stay_up: bool| {
        items(&pod["status"][field]).iter().filter_map(move |status| {
            let (now, before) = (&status["state"]["terminated"], &status["lastState"]["terminated"]);
            let latest = Some(if now.is_object() { now } else { before }).filter(|exit| exit.is_object())?;
            let is_down = now.is_object()
                || matches!(text(&status["state"]["waiting"]["reason"]), "CrashLoopBackOff" | "RunContainerError");
            let exits = number(&status["restartCount"]) + i64::from(is_down);
            (latest["exitCode"] != 0 || must_stay_up).then(|| Crash {
                pod: pod.clone(),
                status: status.clone(),
                exits,
                is_down,
            })
        })
    };
    // Sidecars are killed when their pod's work is done.
    let has_succeeded = pod["status"]["phase"] == "Succeeded";
    of("containerStatuses", pod["spec"]["restartPolicy"] == "Always")
        .chain(of("initContainerStatuses", false))
        .filter(move |_| !has_succeeded)
}

impl Crash {
    /// What tells it from other crashes.
    pub fn identity(&self) -> String {
        format!("{}/{}/{}", self.pod.meta.uid, self.container(), self.exits)
    }

    pub fn container(&self) -> &str {
        text(&self.status["name"])
    }

    /// Reads its log, and names the cause. The flag says whether the log could be had.
    pub async fn examine(&self, step: &Step, namespace: &str) -> (Problem, bool) {
        let is_current = self.status["state"]["terminated"].is_object();
        let exit = &self.status[if is_current { "state" } else { "lastState" }]["terminated"];
        let log =
            step.log_tail(&PODS.object(namespace, &self.pod.meta.name), self.container(), !is_current, LOG_LINES).await;
        let lines: Vec<&str> = log.iter().flat_map(|log| log.lines()).filter(|line| !line.trim().is_empty()).collect();
        let mut problem = self.diagnose(exit, lines.last().copied().unwrap_or_default());

        let message = exit["message"].as_str().map(|message| format!("message: {}", message.trim()));
        let words: Vec<String> = message.into_iter().chain(lines.iter().map(|line| format!("log: {line}"))).collect();
        if words.is_empty() {
            problem.evidence.push(if log.is_ok() { "its log is empty" } else { "its log could not be read" }.into());
        } else if self.hide_its_secrets(step, namespace).await {
            problem.evidence.extend(words);
        } else {
            problem.evidence.push("its log is left out, since the Secrets that it may quote could not be read".into());
        }
        (problem, log.is_ok())
    }

    fn diagnose(&self, exit: &Value, last_line: &str) -> Problem {
        let code = number(&exit["exitCode"]);
        // Only the runtime's own last words count, not a program's report about some other file.
        let from_runtime = last_line.starts_with("exec ")
            || last_line.ends_with("exec format error")
            || last_line.contains("exec user process");
        let words = if exit["reason"] == "StartError" {
            text(&exit["message"])
        } else if from_runtime {
            last_line
        } else {
            ""
        };
        let (cause, class, meaning) = match (recognise(words).map(|(cause, _)| cause), code) {
            _ if exit["reason"] == "OOMKilled" => (
                Cause::OutOfMemory,
                if self.exits > 1 { Class::Lasting } else { Class::Doubtful },
                Some("out of memory (OOMKilled)"),
            ),
            (Some(Cause::WrongArchitecture), _) => {
                (Cause::WrongArchitecture, Class::Lasting, Some("exec format error, so it is built for another CPU"))
            }
            (Some(Cause::CommandNotFound), _) | (_, 127) => {
                (Cause::CommandNotFound, Class::Lasting, Some("command not found"))
            }
            (_, ILLEGAL_INSTRUCTION) => (Cause::ContainerExit, Class::Lasting, signal_of(code)),
            (_, 0) => (Cause::ContainerExit, Class::Doubtful, Some("it is meant to keep running")),
            _ => (Cause::ContainerExit, Class::Doubtful, signal_of(code)),
        };
        let spec = &self.pod["spec"];
        let image = containers("Pod", spec)
            .find(|container| container["name"] == self.container())
            .map_or("", |container| text(&container["image"]));
        let meaning = meaning.map(|meaning| format!(": {meaning}")).unwrap_or_default();
        let place = format!("pod {} on node {}, image {image}", self.pod.meta.name, text(&spec["nodeName"]));
        let problem =
            Problem::new(cause, class, format!("container `{}` exited with code {code}{meaning}", self.container()))
                .shown_by([place])
                .shown_by((self.exits > 1).then(|| format!("it has exited {} times", self.exits)));
        let problem = Problem { image: Some(image.into()), ..problem };
        match code {
            ILLEGAL_INSTRUCTION => problem.advising(
                "The image needs CPU features that this node lacks. Use another build or tag of it, list one under \
                 the step's fallback-images, or run it on newer nodes.",
            ),
            _ => problem,
        }
    }

    /// Learns the values of the Secrets that the pod is given, and says whether it has them all.
    async fn hide_its_secrets(&self, step: &Step, namespace: &str) -> bool {
        let references = descendants(&self.pod["spec"]).flat_map(|part| {
            [
                &part["secretKeyRef"]["name"],
                &part["secretRef"]["name"],
                &part["secret"]["secretName"],
                &part["secret"]["name"],
            ]
        });
        for name in references.filter_map(Value::as_str).collect::<BTreeSet<_>>() {
            match step.glance(&SECRETS.object(namespace, name)).await {
                Ok(Some(secret)) => step.run.redactor.hide_secret(&secret["data"], &Value::Null),
                Ok(None) => {}
                Err(_) => return false,
            }
        }
        true
    }
}
