//! What an Application's status says.

use serde_json::Value;

use crate::{
    cause::{Cause, Class, recognise},
    engine::{
        api::{Address, Catalogue, Live},
        json::{items, text},
        problem::Problem,
    },
};

/// What git and Argo CD say of a repository, in lower case. The first match wins.
const OF_REPOSITORIES: [(&str, Cause, Class); 12] = [
    ("app path does not exist", Cause::ObjectMissing, Class::Doubtful),
    ("unable to resolve", Cause::ObjectMissing, Class::Doubtful),
    ("failed to unmarshal", Cause::InvalidObject, Class::Doubtful),
    ("authentication", Cause::ServiceRefuses, Class::Doubtful),
    ("authorization failed", Cause::ServiceRefuses, Class::Doubtful),
    ("unable to authenticate", Cause::ServiceRefuses, Class::Doubtful),
    ("repository not found", Cause::ServiceRefuses, Class::Doubtful),
    ("x509:", Cause::TlsUntrusted, Class::Doubtful),
    ("dial tcp", Cause::ServiceUnavailable, Class::Passing),
    ("code = unavailable", Cause::ServiceUnavailable, Class::Passing),
    ("deadline exceeded", Cause::ServiceUnavailable, Class::Passing),
    ("status code: 5", Cause::ServiceUnavailable, Class::Passing),
];

pub const IN_CLUSTER: &str = "https://kubernetes.default.svc";

/// The kinds whose health the engine can see the reasons for.
const TELLING: [&str; 8] =
    ["Deployment", "StatefulSet", "DaemonSet", "Job", "Pod", "APIService", "Service", "PersistentVolumeClaim"];

pub struct Status<'a>(pub &'a Live);

impl<'a> Status<'a> {
    fn operation(&self) -> &'a Value {
        &self.0["status"]["operationState"]
    }

    pub fn resources(&self) -> &'a [Value] {
        items(&self.0["status"]["resources"])
    }

    /// Whether Argo CD has compared the Application, as it is now, with its repository.
    pub fn is_read(&self) -> bool {
        let (sync, source) = (&self.0["status"]["sync"], &self.0["spec"]["source"]);
        let compared = &sync["comparedTo"]["source"];
        matches!(text(&sync["status"]), "Synced" | "OutOfSync")
            && ["repoURL", "path", "targetRevision"].iter().all(|field| text(&compared[field]) == text(&source[field]))
            && self.0.meta.annotations[super::tree::REFRESH].is_null()
    }

    pub fn is_well(&self) -> bool {
        let status = &self.0["status"];
        self.is_read()
            && status["sync"]["status"] == "Synced"
            && matches!(text(&status["health"]["status"]), "Healthy" | "Suspended")
            && self.0["operation"].is_null()
            && !matches!(text(&self.operation()["phase"]), "Running" | "Terminating")
            && (!self.has_given_up() || self.hooks().next().is_none())
    }

    /// Whether only a person will ever sync it.
    pub fn is_manual(&self) -> bool {
        let automated = &self.0["spec"]["syncPolicy"]["automated"];
        self.is_read() && (automated.is_null() || automated["enabled"] == false) && self.0["operation"].is_null()
    }

    /// Whether its objects are in the cluster that Argo CD runs in.
    pub fn is_local(&self) -> bool {
        let destination = &self.0["spec"]["destination"];
        matches!(text(&destination["server"]), "" | IN_CLUSTER)
            && matches!(text(&destination["name"]), "" | "in-cluster")
    }

    /// Whether Argo CD will not sync this commit again unless it is asked to.
    pub fn has_given_up(&self) -> bool {
        matches!(text(&self.operation()["phase"]), "Failed" | "Error") && self.0["operation"].is_null()
    }

    /// When the latest attempt at a sync failed, unless another has begun.
    pub fn failed_at(&self) -> Option<&'a str> {
        self.operation()["finishedAt"].as_str().filter(|_| self.operation()["phase"] != "Succeeded")
    }

    /// Why Argo CD cannot tell what the Application wants.
    pub fn unreadable(&self) -> Option<Problem> {
        let mut conditions = items(&self.0["status"]["conditions"]).iter();
        let error = conditions.find(|it| matches!(text(&it["type"]), "ComparisonError" | "InvalidSpecError"))?;
        let (message, lower) = (text(&error["message"]), text(&error["message"]).to_lowercase());
        let known = OF_REPOSITORIES.iter().find(|(phrase, ..)| lower.contains(phrase));
        let (cause, class) = known.map(|&(_, cause, class)| (cause, class)).or_else(|| recognise(message)).unzip();
        let problem = Problem::new(
            cause.unwrap_or(Cause::Unknown),
            class.unwrap_or(Class::Doubtful),
            "cannot be read by Argo CD",
        );
        let problem = problem.shown_by([format!("{}: {message}", text(&error["type"]))]);
        Some(problem.advising("Check the repository, the folder and Argo CD's credentials for them, then run again."))
    }

    /// Why the latest attempt at a sync failed.
    pub fn refusal(&self) -> Option<Problem> {
        self.failed_at()?;
        let results = items(&self.operation()["syncResult"]["resources"]);
        let failed = results.iter().find(|result| result["status"] == "SyncFailed");
        let (summary, message) = match failed {
            Some(result) => (format!("Argo CD cannot apply {}", name_of(result)), text(&result["message"])),
            None => ("its sync has failed".into(), text(&self.operation()["message"])),
        };
        let (cause, class) = match recognise(message) {
            Some(known) => known,
            None if message.contains("CRD is installed") => (Cause::CrdNotEstablished, Class::Passing),
            None if message.contains("namespaces \"") => (Cause::ObjectMissing, Class::Passing),
            None if failed.is_some() && self.has_given_up() => (Cause::Unknown, Class::Doubtful),
            // An object that has turned unhealthy says best itself what is wrong with it.
            None => (if failed.is_some() { Cause::Unknown } else { Cause::NeverReady }, Class::Passing),
        };
        Some(Problem::new(cause, class, summary).shown_by([message.to_owned()]))
    }

    /// What it is waiting for.
    pub fn delay(&self) -> Problem {
        let status = &self.0["status"];
        let (sync, health) = (text(&status["sync"]["status"]), text(&status["health"]["status"]));
        let summary =
            if sync.is_empty() { "Argo CD has not looked at it".into() } else { format!("is {sync} and {health}") };
        let running = self.operation()["message"].as_str().filter(|_| self.operation()["phase"] == "Running");
        let unhealthy =
            self.resources().iter().filter(|it| it["health"]["status"].as_str().is_some_and(|it| it != "Healthy"));
        let unhealthy = unhealthy.take(3).map(|it| format!("{} is {}", name_of(it), text(&it["health"]["status"])));
        Problem::passing(Cause::NeverReady, summary).shown_by(running.map(String::from)).shown_by(unhealthy)
    }

    /// The hooks of the latest sync that have not succeeded.
    fn hooks(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        let results = items(&self.operation()["syncResult"]["resources"]).iter();
        results
            .filter(|it| it["hookType"].is_string() && it["hookPhase"] != "Succeeded" && it["status"] != "SyncFailed")
    }

    /// The objects that may be why it is not healthy. From version 3 on, Argo CD does not say which of them are.
    pub fn suspects(&self, catalogue: &Catalogue) -> Vec<Address> {
        let doubted =
            self.resources().iter().filter(|it| it["status"] == "Synced" && it["health"]["status"] != "Healthy");
        let address = |entry: &Value| {
            let api_version = format!("{}/{}", text(&entry["group"]), text(&entry["version"]));
            let resource = catalogue.find(api_version.trim_start_matches('/'), text(&entry["kind"]))?;
            TELLING
                .contains(&resource.built_in_kind())
                .then(|| resource.object(text(&entry["namespace"]), text(&entry["name"])))
        };
        doubted.chain(self.hooks()).filter_map(address).collect()
    }
}

fn name_of(entry: &Value) -> String {
    format!("{}/{}", text(&entry["kind"]).to_lowercase(), text(&entry["name"]))
}
