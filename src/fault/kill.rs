//! The news that a fault has killed the subject, on its way to whoever ends it.

use std::{
    future::pending,
    sync::atomic::{AtomicBool, Ordering},
};

use tokio::sync::Notify;

#[derive(Default)]
pub struct Kill {
    is_due: AtomicBool,
    told: Notify,
}

impl Kill {
    pub fn announce(&self) {
        self.is_due.store(true, Ordering::SeqCst);
        self.told.notify_one();
    }

    /// Waits for a kill, which the caller must then carry out.
    pub async fn take(&self) {
        self.told.notified().await;
        self.is_due.store(false, Ordering::SeqCst);
    }

    /// Never returns while a kill is on its way. A future is dropped only where it waits, and might act until then.
    pub async fn heed(&self) {
        if self.is_due.load(Ordering::SeqCst) {
            pending().await
        }
    }
}
