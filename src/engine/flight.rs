//! A value that is costly to fetch and that many want at once.

use std::sync::atomic::{AtomicU64, Ordering};

use super::problem::Result;

/// Callers that arrive during a fetch share its result, even a failure. Otherwise ten steps would each wait out a
/// hanging plugin in turn.
pub struct SingleFlight<T> {
    fetches: AtomicU64,
    latest: tokio::sync::Mutex<Option<Result<T>>>,
}

impl<T> Default for SingleFlight<T> {
    fn default() -> Self {
        Self { fetches: AtomicU64::new(0), latest: tokio::sync::Mutex::new(None) }
    }
}

impl<T: Clone> SingleFlight<T> {
    /// The latest value if it is `usable`, or else a new one.
    pub async fn get(&self, usable: impl FnOnce(&T) -> bool, fetch: impl Future<Output = Result<T>>) -> Result<T> {
        let on_arrival = self.fetches.load(Ordering::Acquire);
        let mut latest = self.latest.lock().await;
        let fetched_meanwhile = self.fetches.load(Ordering::Acquire) != on_arrival;
        if let Some(result) = latest.as_ref().filter(|result| fetched_meanwhile || result.as_ref().is_ok_and(usable)) {
            return result.clone();
        }
        let result = fetch.await;
        self.fetches.fetch_add(1, Ordering::Release);
        latest.insert(result).clone()
    }
}
