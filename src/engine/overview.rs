//! What a plan has done, would do or would undo, from the plan and its journal alone.

use std::{fmt, path::PathBuf, sync::Arc, time::Duration};

use super::{
    Failure, Options, Plan,
    journal::{Journal, StepPast},
    runner::{Errand, Run},
    step::Step,
};
use crate::{host::Host, period::Period, trace::StepState};

/// What to say of a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    /// How far the last run got.
    Status,
    /// What a run would do.
    DryRun,
    /// What destroying would undo, in its order.
    Destroy,
}

/// A view of a plan. It holds no secret value.
#[derive(Clone, Debug, PartialEq)]
pub struct Overview {
    /// The folder of its journal.
    pub state: PathBuf,
    /// The address of the cluster that the journal is about.
    pub cluster: Option<String>,
    /// The steps that there is something to say of.
    pub steps: Vec<Standing>,
    /// What else a reader should know.
    pub notes: Vec<String>,
}

/// One step in an [`Overview`].
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    /// The step's name.
    pub name: String,
    /// Such as `done in 12s`.
    pub summary: String,
    /// The changes that it concerns.
    pub details: Vec<String>,
}

/// Looks at a plan and its journal. It writes nothing, runs nothing and makes no connection.
pub async fn look(host: Arc<dyn Host>, plan: &Plan, options: &Options, view: View) -> Result<Overview, Box<Failure>> {
    let run = Run::new(host, plan, options, Errand::Look);
    let trouble = run.gather_inputs();
    let journal = if view == View::DryRun { run.open_journal() } else { run.recall_last_run() };
    let journal = journal.map_err(|problem| run.failure("", &problem))?;
    let (steps, is_in_use) = (run.steps(|_| Vec::new()), journal.is_in_use());
    let stand = |name: &str, (summary, details): (String, Vec<String>)| Standing {
        name: name.into(),
        summary: run.quotable(&summary),
        details: details.iter().map(|line| run.quotable(line)).collect(),
    };
    let each = steps.iter().map(|(step, _)| step);
    let steps = match view {
        View::Status => each.map(|step| stand(step.name(), status(step, is_in_use))).collect(),
        View::DryRun => each.map(|step| stand(step.name(), intention(step))).collect(),
        View::Destroy => {
            let names = run.former_steps(journal).into_iter().chain(each.rev().map(|step| step.name().into()));
            let is_gone = |name: &String| {
                options.cluster_is_gone
                    && journal.past(|past| past.steps.get(name).is_some_and(|own| own.visited_cluster))
            };
            let forgotten = || ("would be forgotten, since the cluster is gone".into(), Vec::new());
            names
                .filter_map(|name| {
                    Some(stand(&name, if is_gone(&name) { forgotten() } else { remains(journal, &name)? }))
                })
                .collect()
        }
    };
    trouble.iter().for_each(|trouble| run.note(trouble));
    let wanted = plan.0.steps.iter().flat_map(|step| run.wanted_by(step));
    if view == View::DryRun && !run.lacking(wanted).is_empty() {
        run.note(&format!("a run would be blocked: {}", run.missing_inputs()));
    }
    if is_in_use {
        run.note("a run of this plan is under way");
    }
    let cluster = journal.past(|past| past.cluster.clone()).map(|cluster| cluster.server);
    Ok(Overview { state: journal.folder().into(), cluster, steps, notes: run.report(Vec::new()).notes })
}

fn status(step: &Step, is_in_use: bool) -> (String, Vec<String>) {
    let Some(StepPast { end, unfinished, .. }) = step.past(|own| Some(own.clone())) else {
        let is_passed_over = step.run.applies(step.declared()) == Some(false);
        return (
            if is_passed_over { "not needed: its `when` does not hold" } else { "not started" }.into(),
            Vec::new(),
        );
    };
    let Some(end) = end else {
        let unfinished = unfinished.values().map(|what| format!("begun, and not known to have ended: {what}"));
        return (if is_in_use { "running" } else { "interrupted" }.into(), unfinished.collect());
    };
    let took = Period(Duration::from_millis(end.millis));
    let summary = match end.state {
        StepState::Done if step.done_as_it_is().is_none() => {
            format!("done in {took}, but it or its inputs have changed since")
        }
        StepState::Done => format!("done in {took}"),
        state => format!("{state} after {took}: {}", end.detail),
    };
    (summary, Vec::new())
}

fn intention(step: &Step) -> (String, Vec<String>) {
    step.journal().past(|past| step.run.recall_outputs(past, step.name()));
    let declared = step.declared();
    let summary = match (step.run.applies(declared), step.done_as_it_is(), step.past(|own| own.end.is_some())) {
        (Some(false), ..) => {
            step.run.passed_over.lock().insert(step.name().into());
            return ("would be passed over: its `when` does not hold".into(), Vec::new());
        }
        (_, Some(_), _) if declared.once => return ("was done, and would not be repeated".into(), Vec::new()),
        (None, ..) => "would run if its `when` holds",
        (_, Some(_), _) => "was done, and would be checked",
        (_, None, true) => "would run again",
        (_, None, false) => "would run",
    };
    (summary.into(), declared.action.describe(step))
}

fn remains(journal: &Journal, name: &str) -> Option<(String, Vec<String>)> {
    let (claims, acted_outside) =
        journal.past(|past| Some((past.claims_of(name), past.steps.get(name)?.acted_outside)))?;
    let outside = acted_outside.then(|| "take back what it made outside the cluster, if its kind can".to_owned());
    let objects = claims.iter().map(|(object, claim)| {
        format!("delete {object}{}", if claim.uid.is_some() { "" } else { ", if the plan made it" })
    });
    let details: Vec<String> = outside.into_iter().chain(objects).collect();
    Some((if details.is_empty() { "made nothing" } else { "would be undone" }.into(), details))
}

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.steps.iter().map(|step| step.name.len()).max().unwrap_or_default();
        for Standing { name, summary, details } in &self.steps {
            writeln!(f, "{name:width$}  {summary}")?;
            details.iter().try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))?;
        self.cluster.iter().try_for_each(|cluster| writeln!(f, "cluster: {cluster}"))?;
        writeln!(f, "state: {}", self.state.display())
    }
}
