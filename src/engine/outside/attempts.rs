//! Trying again, and looking again. Each attempt is told how long it may wait for an answer.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::{
    engine::{
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
    period::Period,
};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Repeats `attempt` for as long as the class of its problem allows. Each attempt must start by looking at the world.
pub async fn retrying<T, F: Future<Output = Result<T>>>(step: &Step, attempt: impl Fn(Duration) -> F) -> Result<T> {
    let mut problem = match attempt(step.policy().answer_timeout.0).await {
        Ok(done) => return Ok(done),
        Err(problem) => problem,
    };
    // Only now, since a first attempt may have done many minutes of good work before it failed.
    let mut retries = Retries::new(step);
    loop {
        retries.pause_after_many(problem).await?;
        match attempt(retries.answer_timeout()).await {
            Ok(done) => {
                retries.succeeded();
                return Ok(done);
            }
            Err(next) => problem = next,
        }
    }
}

/// Repeats `look` until it finds nothing lacking. At the step's timeout, what is still lacking is the problem.
pub async fn polling<F>(step: &Step, look: impl Fn(Duration) -> F) -> Result
where
    F: Future<Output = Result<Option<Problem>>>,
{
    let (began, mut pause) = (Instant::now(), FIRST_PAUSE);
    while let Some(lacking) = retrying(step, &look).await? {
        let left = step.timeout().saturating_sub(began.elapsed());
        if left.is_zero() {
            return Err(lacking.shown_by([format!("waited for {}", Period(step.timeout()))]));
        }
        step.waiting(&lacking.to_string());
        sleep(pause.min(left)).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
    step.running();
    Ok(())
}
