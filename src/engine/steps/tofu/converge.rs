//! One attempt to bring a module's objects about, or to an end, from wherever the last attempt stopped.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use serde_json::{Map, Value, json};

use crate::{
    cause::Cause,
    engine::{
        json::text,
        outside::{
            files::unwritable,
            settings::not_ours,
            tofu::{Ran, Tofu},
            tool,
        },
        problem::{Problem, Result},
        step::Step,
    },
};

/// The addresses that an `apply` of ours has set out to create.
const ATTEMPTED: &str = "attempted";

const PLAN_FILE: &str = "kubesquall.tfplan";
const IMPORT_FILE: &str = "kubesquall-import.tf.json";

/// Where tofu leaves a state that its backend would not take.
const UNSAVED_STATE: &str = "errored.tfstate";

/// Replacing one of these loses nothing.
const DISPOSABLE: [&str; 4] = ["terraform_data", "null_resource", "local_file", "local_sensitive_file"];

const COLLISIONS: [&str; 3] = ["already in use", "already exists", "already been taken"];

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Apply,
    Destroy,
}

pub struct Session<'a> {
    pub tofu: Tofu<'a>,
    pub goal: Goal,
    pub plugins: Option<PathBuf>,
    pub adopt: &'a BTreeMap<String, String>,
    pub deletes: bool,
}

pub fn has_applied(step: &Step) -> bool {
    step.recall::<BTreeSet<String>>(ATTEMPTED).is_some()
}

fn address(change: &Value) -> &str {
    text(&change["resource"]["addr"])
}

fn creations(plan: &Ran) -> BTreeSet<String> {
    plan.changes().filter(|change| change["action"] == "create").map(|change| address(change).into()).collect()
}

impl Session<'_> {
    /// Gives the module's outputs.
    pub async fn attempt(&self) -> Result<Map<String, Value>> {
        let (tofu, step) = (&self.tofu, self.tofu.step);
        self.remove(IMPORT_FILE)?;
        let plugins = self.plugins.as_ref().map(|folder| format!("-plugin-dir={}", folder.display()));
        let init: Vec<&str> = ["init", "-no-color"].into_iter().chain(plugins.as_deref()).collect();
        tofu.run(&init).await?.succeeded()?;
        self.save_unsaved_state().await?;
        let attempted: BTreeSet<String> = step.recall(ATTEMPTED).unwrap_or_default();
        let mut plan = self.plan(Goal::Apply == self.goal).await?;
        if self.adopt_leftovers(&plan, &attempted).await? {
            plan = self.plan(Goal::Apply == self.goal).await?;
        }
        if plan.changes_anything() {
            self.refuse_losses(&plan)?;
            self.apply(&plan, &attempted).await?;
        } else if !has_applied(step) {
            step.remember(ATTEMPTED, &attempted)?;
        }
        // It holds every variable, in the clear.
        self.remove(PLAN_FILE)?;
        if self.goal == Goal::Destroy {
            return step.forget(ATTEMPTED).map(|()| Map::new());
        }
        let outputs = tofu.run(&["output", "-json"]).await?.succeeded()?.stdout;
        Ok(serde_json::from_slice(&outputs).unwrap_or_default())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.tofu.program.folder.clone().unwrap_or_default().join(name)
    }

    fn remove(&self, name: &str) -> Result {
        let path = self.path(name);
        self.tofu.step.host().remove(&path).map_err(unwritable(&path))
    }

    async fn plan(&self, keeps: bool) -> Result<Ran> {
        let out = format!("-out={PLAN_FILE}");
        let args: Vec<&str> = ["plan", "-json", &out].into_iter().chain((!keeps).then_some("-destroy")).collect();
        self.tofu.run_locking(&args).await?.succeeded()
    }

    async fn save_unsaved_state(&self) -> Result {
        let (tofu, step) = (&self.tofu, self.tofu.step);
        if step.host().read(&self.path(UNSAVED_STATE)).is_err() {
            return Ok(());
        }
        // The run that could not save its state could not give up its lock either, and a plan sees to that.
        self.plan(true).await?;
        let pushing = async { tofu.run_locking(&["state", "push", UNSAVED_STATE]).await?.succeeded() };
        step.effect("save the state that an earlier run could not".into(), pushing).await?;
        self.remove(UNSAVED_STATE)
    }

    /// Imports what we have made and the state lacks. Says whether there was any.
    async fn adopt_leftovers(&self, plan: &Ran, attempted: &BTreeSet<String>) -> Result<bool> {
        let (tofu, step) = (&self.tofu, self.tofu.step);
        let known: BTreeSet<&str> = plan.changes().map(address).collect();
        let lacking = creations(plan);
        let is_lacking =
            |at: &String| if self.goal == Goal::Apply { lacking.contains(at) } else { !known.contains(&**at) };
        let doubtful: Vec<_> = self.adopt.iter().filter(|(at, _)| attempted.contains(*at) && is_lacking(at)).collect();
        let mut adopted = false;
        for (at, id) in doubtful {
            match self.is_as_described(at, id).await? {
                Some(true) => {
                    let importing = async { tofu.run_locking(&["import", "-no-color", at, id]).await?.succeeded() };
                    step.effect(format!("adopt {at}, which an earlier run made"), importing).await?;
                    adopted = true;
                }
                Some(false) if self.goal == Goal::Apply => {
                    return Err(not_ours(&format!("{id}, which {at} would create,"))
                        .shown_by(["it is not as the module describes it".into()]));
                }
                _ => {}
            }
        }
        Ok(adopted)
    }

    /// Plans an import without making it. None if there is no such object.
    async fn is_as_described(&self, at: &str, id: &str) -> Result<Option<bool>> {
        let (path, block) = (self.path(IMPORT_FILE), json!({"import": [{"to": at, "id": id.replace("${", "$${")}]}));
        self.tofu.step.host().write_private(&path, block.to_string().as_bytes()).map_err(unwritable(&path))?;
        let trial = self.tofu.run_locking(&["plan", "-json", &format!("-target={at}")]).await;
        self.remove(IMPORT_FILE)?;
        match trial?.succeeded() {
            Ok(trial) => Ok(Some(trial.changes().any(|change| address(change) == at && change["action"] == "import"))),
            Err(problem) if tool::mentions(&problem, &["non-existent", "not found", "does not exist"]) => Ok(None),
            Err(problem) => Err(problem),
        }
    }

    fn refuse_losses(&self, plan: &Ran) -> Result {
        let is_loss = |change: &&Value| match text(&change["action"]) {
            "delete" => true,
            "replace" => {
                change["reason"] != "tainted" && !DISPOSABLE.contains(&text(&change["resource"]["resource_type"]))
            }
            _ => false,
        };
        let losses =
            plan.changes().filter(is_loss).map(|change| format!("{} {}", text(&change["action"]), address(change)));
        let losses: Vec<String> = losses.collect();
        if losses.is_empty() || self.deletes || self.goal == Goal::Destroy {
            return Ok(());
        }
        Err(Problem::lasting(
            Cause::Leftover,
            format!("the module's plan would {}, so it was not applied", losses.join(", ")),
        )
        .advising("Put back what has changed, or say `deletes: true` if that is meant."))
    }

    async fn apply(&self, plan: &Ran, attempted: &BTreeSet<String>) -> Result {
        let (tofu, step) = (&self.tofu, self.tofu.step);
        let mut attempting = attempted | &creations(plan);
        step.remember(ATTEMPTED, &attempting)?;
        let verb = if self.goal == Goal::Apply { "apply" } else { "destroy" };
        let applying = async {
            let ran = tofu.run_locking(&["apply", "-json", PLAN_FILE]).await?;
            // What was there before our first try at it is someone else's, however much it looks like ours.
            let is_foreign = |(at, words): &(&str, String)| {
                !attempted.contains(*at)
                    && attempting.contains(*at)
                    && COLLISIONS.iter().any(|phrase| words.contains(phrase))
            };
            let foreign: Vec<String> = ran.errors().filter(is_foreign).map(|(at, _)| at.into()).collect();
            match (ran.succeeded(), foreign.first()) {
                (Err(problem), Some(first)) => {
                    attempting.retain(|at| !foreign.contains(at));
                    step.remember(ATTEMPTED, &attempting)?;
                    Err(not_ours(&format!("what {first} would create")).shown_by(problem.evidence))
                }
                (ran, _) => ran.map(drop),
            }
        };
        step.effect(format!("{verb} {} resources", plan.changes().count()), applying).await
    }
}
