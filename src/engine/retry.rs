//! When to try again, and when to stop.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use tracing::Span;

use super::{
    Policy,
    problem::{Problem, Result},
    step::Step,
};
use crate::{
    cause::{Cause, Class},
    period::Period,
};

const FIRST_DELAY: Duration = Duration::from_millis(100);

/// Short, so that work goes on soon after an outage ends.
const LONGEST_DELAY: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
enum Bearing {
    NoKubeconfig,
    Passing,
    Doubtful,
}

/// The attempts at one thing. Make it just before the first.
pub struct Retries<'a> {
    step: &'a Step,
    limit: Duration,
    failures: u32,
    unanswered: u32,
    attempt_began: Instant,
    /// What is being borne, and since when. An outage after a long wait for the kubeconfig gets its full limit.
    streak: Option<(Bearing, Instant)>,
    first_attempt: Instant,
    /// Open for as long as the present attempt lasts.
    span: Span,
}

fn attempt_span(number: u32) -> Span {
    tracing::debug_span!("attempt", number, failed = tracing::field::Empty)
}

/// It grows each time that it is missed, so that a slow server is heard in the end.
pub fn answer_timeout(policy: &Policy, missed: u32) -> Duration {
    policy.answer_timeout.0 * (3 + missed) / 3
}

impl<'a> Retries<'a> {
    pub fn new(step: &'a Step) -> Self {
        Self::within(step, step.policy().retry_limit.0)
    }

    /// With a limit other than the policy's for passing errors.
    pub fn within(step: &'a Step, limit: Duration) -> Self {
        let now = Instant::now();
        Self {
            step,
            limit,
            failures: 0,
            unanswered: 0,
            attempt_began: now,
            streak: None,
            first_attempt: now,
            span: attempt_span(1),
        }
    }

    /// How long the next attempt may wait for its answer.
    pub fn answer_timeout(&self) -> Duration {
        answer_timeout(self.step.policy(), self.unanswered)
    }

    /// Waits until the next attempt is due, or gives the problem back if there is to be none.
    pub async fn pause(&mut self, problem: Problem) -> Result {
        let policy = self.step.policy();
        let (bearing, limit) = match (problem.cause, problem.class) {
            (Cause::KubeconfigMissing, _) => (Bearing::NoKubeconfig, policy.kubeconfig_wait.0),
            (_, Class::Passing) => (Bearing::Passing, self.limit),
            (_, Class::Doubtful) => (Bearing::Doubtful, policy.patience.0.min(self.limit)),
            (_, Class::Lasting) => return Err(problem),
        };
        let since =
            self.streak.filter(|(current, _)| *current == bearing).map_or(self.attempt_began, |(_, since)| since);
        self.streak = Some((bearing, since));
        // Problems that take turns would otherwise start each other's clocks afresh for ever.
        let overall =
            (self.limit + policy.kubeconfig_wait.0 + policy.patience.0).saturating_sub(self.first_attempt.elapsed());
        let left = limit.saturating_sub(since.elapsed()).min(overall);
        if left.is_zero() || self.asked_delay(&problem) > left {
            let tried =
                format!("gave up after {} attempts in {}", self.failures + 1, Period(self.first_attempt.elapsed()));
            return Err(problem.shown_by((self.failures > 0).then_some(tried)));
        }
        self.back_off(&problem, left).await;
        Ok(())
    }

    /// As [`pause`](Self::pause), after an attempt of many calls, whose length says nothing of how old a doubt is.
    pub async fn pause_after_many(&mut self, problem: Problem) -> Result {
        if problem.class == Class::Doubtful {
            self.attempt_began = Instant::now();
        }
        self.pause(problem).await
    }

    /// Waits until the next attempt is due, but no longer than `most`.
    pub async fn back_off(&mut self, problem: &Problem, most: Duration) {
        self.step.retrying(problem);
        std::mem::replace(&mut self.span, Span::none()).record("failed", <&str>::from(problem.cause));
        let ceiling = FIRST_DELAY.saturating_mul(1 << self.failures.min(16)).min(LONGEST_DELAY);
        let jitter = (ceiling / 2).mul_f64(self.step.host().random());
        self.failures += 1;
        self.unanswered += u32::from(self.attempt_began.elapsed() >= self.answer_timeout());
        sleep((self.asked_delay(problem).max(ceiling / 2) + jitter).min(most)).await;
        self.span = attempt_span(self.failures + 1);
        self.attempt_began = Instant::now();
    }

    fn asked_delay(&self, problem: &Problem) -> Duration {
        Duration::from_secs(problem.retry_after.filter(|_| self.step.policy().retry_after).unwrap_or(0).into())
    }

    /// Tells the step's readers that the trouble is over, if there was any.
    pub fn succeeded(&self) {
        if self.failures > 0 {
            self.step.running();
        }
    }
}
