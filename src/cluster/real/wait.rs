//! Waiting for what gives no notice: a process that is starting, or a cache inside one.

use std::time::Duration;

use http::Method;

use super::Error;
use crate::fault::admin::Admin;

pub const PATIENCE: Duration = Duration::from_secs(180);
const INTERVAL: Duration = Duration::from_millis(50);

/// Asks `done` until it says yes. An error of the API server's counts as not yet; any other ends the wait.
pub async fn until<F: Future<Output = Result<bool, Error>>>(what: &str, done: impl Fn() -> F) -> Result<(), Error> {
    within(PATIENCE, what, done).await
}

/// As [`until`], with another deadline.
pub async fn within<F>(patience: Duration, what: &str, done: impl Fn() -> F) -> Result<(), Error>
where
    F: Future<Output = Result<bool, Error>>,
{
    let mut last_error = String::new();
    let ask = async {
        loop {
            match done().await {
                Ok(true) => return Ok(()),
                Ok(false) => last_error.clear(),
                Err(Error::Api(error)) => last_error = format!(": {error}"),
                Err(error) => return Err(error),
            }
            tokio::time::sleep(INTERVAL).await;
        }
    };
    let answer = tokio::time::timeout(patience, ask).await;
    answer.unwrap_or_else(|_| Err(Error::TimedOut(format!("{what}{last_error}"))))
}

pub async fn is_ready(admin: &Admin) -> Result<bool, Error> {
    Ok(admin.send(Method::GET, "/readyz", "*/*", Default::default()).await.map(|_| true)?)
}
