//! `argocd`: a session with Argo CD, a root Application, and waiting for what that brings.

mod session;
mod tree;
mod trouble;

use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use self::tree::{Awaited, Tree};
use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        api::{Address, Collection, Propagation, Resource},
        json::{items, text},
        outside::Route,
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
        wait::Target,
    },
    input::OneOrMany,
};

/// Holds the name of the step that made an Application.
const MADE_BY: &str = "kubesquall.dev/made-by";

/// Makes Argo CD delete an Application's objects with it.
const CASCADE: &str = "resources-finalizer.argocd.argoproj.io";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "ArgocdStep")]
pub struct Spec {
    /// Logs in at this pod of the server: its name, or `LABEL=VALUE`.
    pod: Option<String>,
    /// The pod's port; 8080 by default.
    port: Option<u16>,
    /// Logs in at this address, instead of at a pod.
    url: Option<String>,
    /// The password of `admin`; by default the one that Argo CD made.
    password: Option<String>,
    /// The name of the root Application.
    application: Option<String>,
    /// Makes the Application, from this repository.
    repository: Option<String>,
    /// The folder in the repository.
    path: Option<String>,
    /// A branch, a tag or a commit; `HEAD` by default.
    revision: Option<String>,
    /// The Application's project; `default` by default.
    project: Option<String>,
    /// A commit that was just pushed, which Argo CD is made to look for.
    commit: Option<String>,
    /// Waits only until these objects exist, each as `NAMESPACE/KIND/NAME`.
    until: OneOrMany,
    /// `false` waits only until Argo CD has read the repository.
    wait: Option<bool>,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    let Spec { pod, url, password, application, repository, path, revision, project, commit, .. } = &spec;
    let texts = [pod, url, password, application, repository, path, revision, project, commit];
    for text in texts.into_iter().flatten().chain(&spec.until.0) {
        loader.text(text)?;
    }
    let logs_in = pod.is_some() || url.is_some();
    let describes_source = path.is_some() || revision.is_some() || project.is_some();
    let is_about_application =
        repository.is_some() || commit.is_some() || spec.wait.is_some() || !spec.until.0.is_empty();
    let mistake = match () {
        () if pod.is_some() && url.is_some() => "expected `pod` or `url`, not both",
        () if !logs_in && password.is_some() => "`password` goes with `pod` or `url`",
        () if application.is_none() && (!logs_in || is_about_application) => "expected the name of an `application`",
        () if repository.is_none() && describes_source => "`path`, `revision` and `project` go with `repository`",
        () if spec.wait.is_some() && !spec.until.0.is_empty() => "expected `wait` or `until`, not both",
        () if spec.until.0.iter().any(|object| object.split('/').count() != 3) => {
            "expected NAMESPACE/KIND/NAME in `until`, such as `vault/statefulset/vault`"
        }
        () => return Ok(Box::new(spec)),
    };
    Err(loader.error(mistake))
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            if let Some(route) = Route::to(step, &self.url, &self.pod, self.port.unwrap_or(8080)).await? {
                session::log_in(step, &route, self.password.as_ref().map(|password| step.fill(password))).await?;
            }
            let Some(name) = &self.application else { return Ok(()) };
            let root = applications(step).await?.object(&step.namespace(), &step.fill(name));
            if let Some(repository) = &self.repository {
                self.ensure(step, &root, &step.fill(repository)).await?;
            }
            let awaited = match &self.until.0[..] {
                [] if self.wait == Some(false) => Awaited::Read,
                [] => Awaited::Healthy,
                objects => Awaited::Objects(objects.iter().map(|object| step.fill(object)).collect()),
            };
            let commit = self.commit.as_ref().map(|commit| step.fill(commit)).filter(|commit| !commit.is_empty());
            Tree::new(step, root, awaited, commit).wait().await
        })
    }

    fn awaits_others(&self) -> bool {
        self.application.is_some()
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        let made = self.application.iter().zip(&self.repository);
        made.map(|(name, url)| format!("have Argo CD sync {} from {}", step.fill(name), step.fill(url))).collect()
    }

    fn undo<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let Some(name) = self.application.as_ref().filter(|_| self.repository.is_some()) else { return Ok(()) };
            let catalogue = step.catalogue().await?;
            let Some(resource) = catalogue.named(KIND) else { return Ok(()) };
            remove(step, &resource.object(&step.namespace(), &step.fill(name))).await
        })
    }
}

const KIND: &str = "applications.argoproj.io";

async fn applications(step: &Step) -> Result<Resource> {
    step.await_kind("Argo CD's Applications", "argoproj.io", |served| served.named(KIND)).await
}

impl Spec {
    async fn ensure(&self, step: &Step, root: &Address, repository: &str) -> Result {
        let or = |text: &Option<String>, usual| text.as_ref().map_or_else(|| String::from(usual), |it| step.fill(it));
        let source =
            json!({"repoURL": repository, "path": or(&self.path, "."), "targetRevision": or(&self.revision, "HEAD")});
        let project = or(&self.project, "default");
        if let Some(live) = step.get(root).await? {
            let (spec, is_ours) = (&live["spec"], !live.meta.annotations[MADE_BY].is_null());
            let agrees = |field: &str| spec["source"][field] == source[field];
            let is_same_folder = agrees("repoURL") && agrees("path");
            if live.is_being_deleted() {
                step.wait_for(vec![Target::going(root.clone(), live.into())]).await?;
            } else if is_same_folder && (!is_ours || (agrees("targetRevision") && spec["project"] == project)) {
                return Ok(());
            } else if !is_ours {
                let summary = "was made by someone else, and syncs another folder";
                return Err(Problem::lasting(Cause::Leftover, summary)
                    .about(root)
                    .advising("Delete that Application, or give the step another name in `application`."));
            }
        }
        let policy = json!({
            "automated": {"prune": true, "selfHeal": true},
            "retry": {"limit": 5, "backoff": {"duration": "5s", "factor": 2, "maxDuration": "3m"}},
        });
        let destination = json!({"server": trouble::IN_CLUSTER, "namespace": root.namespace});
        let application = json!({
            "apiVersion": root.resource.api_version,
            "kind": root.resource.kind,
            "metadata": {"name": root.name, "annotations": {MADE_BY: step.name()}},
            "spec": {"project": project, "source": source, "destination": destination, "syncPolicy": policy},
        });
        step.apply(root, application.to_string().into()).await.map(drop)
    }
}

/// Deletes the step's Application with all that it and those below it have brought.
async fn remove(step: &Step, root: &Address) -> Result {
    let all = step.list(&Collection::new(&root.resource, &root.namespace)).await?.items.unwrap_or_default();
    let find = |name: &str| all.iter().find(|live| live.meta.name == name);
    if find(&root.name).is_none_or(|live| live.meta.annotations[MADE_BY].is_null()) {
        return Ok(());
    }
    for live in tree::descend(&root.name, find).into_iter().filter_map(|name| find(&name)) {
        let finalizers = items(&live.meta.finalizers);
        if !live.is_being_deleted() && !finalizers.iter().any(|name| text(name).starts_with(CASCADE)) {
            let finalizers = Value::from_iter(finalizers.iter().cloned().chain([CASCADE.into()]));
            let address = root.resource.object(&root.namespace, &live.meta.name);
            step.merge("cascade the deletion of", &address, &json!({"metadata": {"finalizers": finalizers}})).await?;
        }
    }
    let going = step.delete(root, Propagation::Background).await?;
    step.wait_for(going.into_iter().map(|live| Target::going(root.clone(), live)).collect()).await
}
