//! Undoing a plan: its steps one by one, last first, and of each only what the journal says that it made.

mod objects;

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use tokio::time::Instant;

use super::{
    Options, Outcome, Plan, Report,
    journal::{Journal, Past, Record, Safety},
    problem::{Problem, Result},
    references::references,
    runner::{Closing, Errand, Run, Stop, Turn},
    step::Step,
};
use crate::{cause::Cause, host::Host};

/// Takes back what runs of a plan have made, without asking. It stops at a failure, and may then be run again.
pub async fn destroy(host: Arc<dyn Host>, plan: &Plan, options: &Options) -> Report {
    let Closing(run) = &Closing(Run::new(host, plan, options, Errand::Destroy));
    let count = plan.0.steps.len();
    let steps = run.steps(|index| (index + 1..count).take(1).collect());
    let steps = steps.into_iter().zip(1..).map(|((step, turn), number)| undo_step(step, turn, number == count));
    run.report(join_all(steps.collect::<Vec<_>>()).await)
}

async fn undo_step(step: Step, turn: Turn, goes_first: bool) -> Outcome {
    if let Err(stop) = turn.await {
        return step.conclude(Err(stop), Duration::ZERO);
    }
    let began = Instant::now();
    let result = async {
        if goes_first {
            begin(&step).await?;
        }
        undo(&step).await
    };
    step.conclude(result.await.map_err(Stop::Problem), began.elapsed())
}

/// Makes sure of the cluster before anything is undone, and sees to the steps that the plan no longer has.
async fn begin(step: &Step) -> Result {
    let journal = step.run.recall_last_run()?;
    if step.run.options.cluster_is_gone {
        let visitors = |past: &Past| {
            past.steps.iter().filter(|(_, own)| own.visited_cluster).map(|(name, _)| name.clone()).collect()
        };
        let visitors: Vec<String> = journal.past(visitors);
        if let Some(cluster) = journal.past(|past| past.cluster.clone()) {
            journal.write(Record::Cluster { cluster, replaces: true }, Safety::Written)?;
            step.run.note(&format!("these steps count as gone with the cluster: {}", visitors.join(", ")));
        }
        visitors.into_iter().try_for_each(|step| journal.write(Record::Undone { step }, Safety::Durable))?;
    } else if journal.past(|past| !past.objects.is_empty() || past.steps.values().any(|step| step.visited_cluster)) {
        let or_gone = ["If the plan's cluster is gone for good, add --cluster-is-gone to undo the rest.".to_owned()];
        step.check_cluster().await.map_err(|problem| problem.shown_by(or_gone))?;
    }
    for former in step.run.former_steps(journal) {
        objects::remove(step, &former).await?;
        if journal.past(|past| past.steps.get(&former).is_some_and(|own| own.acted_outside)) {
            step.run.note(&format!("step {former} is no longer in the plan, so what it did outside the cluster stays"));
        } else {
            journal.write(Record::Undone { step: former }, Safety::Durable)?;
        }
    }
    Ok(())
}

async fn undo(step: &Step) -> Result<&'static str> {
    if !step.past(|_| true) {
        return Ok("nothing to undo");
    }
    if step.past(|own| own.acted_outside) {
        // Secret inputs are not in the journal.
        step.await_inputs().await?;
    }
    step.running();
    step.declared().action.undo(step).await?;
    objects::remove(step, step.name()).await?;
    step.journal().write(Record::Undone { step: step.name().into() }, Safety::Durable)?;
    Ok("undone")
}

impl Run {
    /// Opens the journal, and takes its inputs and outputs as this run's. To destroy, they win over given inputs.
    pub fn recall_last_run(&self) -> Result<&Journal> {
        let trouble = self.gather_inputs();
        let lacking = Vec::from_iter(self.lacking(self.plan.0.instance.iter().flat_map(|text| references(text))));
        if !lacking.is_empty() {
            let summary = format!("these inputs say which install is meant, and have no value: {}", lacking.join(", "));
            return Err(Problem::lasting(Cause::InputMissing, summary).shown_by(trouble));
        }
        let journal = self.open_journal()?;
        let given = if self.errand == Errand::Destroy { Default::default() } else { self.given_inputs().0 };
        // What a secret input was is not known, and its default is only a guess.
        let is_guessed =
            |name: &String| self.plan.0.inputs.get(name).is_some_and(|input| input.secret) && !given.contains_key(name);
        self.inputs.lock().retain(|name, _| self.errand == Errand::Destroy || !is_guessed(name));
        journal.past(|past| {
            self.inputs.lock().extend(past.inputs.clone().into_iter().filter(|(name, _)| !given.contains_key(name)));
            past.steps.keys().for_each(|step| self.recall_outputs(past, step));
        });
        for step in &self.plan.0.steps {
            if self.applies(step) == Some(false) && !journal.past(|past| past.steps.contains_key(&step.name)) {
                self.passed_over.lock().insert(step.name.clone());
            }
        }
        Ok(journal)
    }

    /// The steps that the journal knows, and the plan no longer has.
    pub fn former_steps(&self, journal: &Journal) -> Vec<String> {
        let is_former = |name: &&String| !self.plan.steps().any(|step| step == *name);
        journal.past(|past| past.steps.keys().filter(is_former).cloned().collect())
    }
}
