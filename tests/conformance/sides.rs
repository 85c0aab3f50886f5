//! Gets a behaviour's normalised answers from each side, on the clock that suits it.

use parking_lot::RwLock;
use tokio::runtime::Builder;

use crate::{Failure, answer::Answer, behaviour::Behaviour, normalise::normalise, server::Server, session};

/// Behaviours share the real cluster, except those that must be alone on it.
static TURNS: RwLock<()> = RwLock::new(());

pub fn real(behaviour: &Behaviour) -> Result<Vec<Answer>, Failure> {
    real_as_sent(behaviour).map(|answers| normalise(behaviour, answers))
}

pub fn simulated(behaviour: &Behaviour) -> Result<Vec<Answer>, Failure> {
    simulated_as_sent(behaviour).map(|answers| normalise(behaviour, answers))
}

pub fn real_as_sent(behaviour: &Behaviour) -> Result<Vec<Answer>, Failure> {
    let _turn = if behaviour.alone { (Some(TURNS.write()), None) } else { (None, Some(TURNS.read())) };
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let answers = runtime.block_on(async { session::run(&Server::real().await?, behaviour).await })?;
    if let Some(last) = answers.last().filter(|last| last.timed_out || last.code == 0) {
        return Err(
            format!("the real cluster did not get past step {}: {} {}", answers.len(), last.code, last.body).into()
        );
    }
    Ok(answers)
}

pub fn simulated_as_sent(behaviour: &Behaviour) -> Result<Vec<Answer>, Failure> {
    let runtime = Builder::new_current_thread().enable_all().start_paused(true).build()?;
    runtime.block_on(async { session::run(&Server::simulated(behaviour).await?, behaviour).await })
}

/// Takes every step on the simulator, whatever became of the one before.
pub fn simulated_to_the_end(behaviour: &Behaviour) -> Result<(), Failure> {
    Builder::new_current_thread().enable_all().start_paused(true).build()?.block_on(async {
        let server = Server::simulated(behaviour).await?;
        let mut session = session::Session::open(&server, behaviour.namespace(), behaviour.cluster).await?;
        for step in &behaviour.steps {
            drop(session.perform(step).await);
        }
        tokio::time::sleep(std::time::Duration::from_secs(5)).await;
        Ok(())
    })
}
