//! Faults in watches. They strike those that are open when they begin, and those that are opened while they last.

use std::{future::pending, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::{StreamExt, future::BoxFuture, stream};
use http_body::Frame;
use http_body_util::{BodyExt, BodyStream, StreamBody};
use serde_json::json;

use super::{Parameters, parameters};
use crate::{
    fault::{
        action::{Action, Next},
        call::{Call, Reply, Status},
        live::{Live, Phase},
        stage::Stage,
    },
    period::Period,
    request::Verb,
    wire::{BoxError, Response},
};

parameters! {
    /// A watch is told that its resource version is too old: HTTP 200, then an ERROR event with code 410.
    WatchExpired {
        /// How long it works first.
        after: Period = Period::default(),
    }
}

parameters! {
    /// A watch ends early, with no error.
    WatchClosed {
        /// How long it works first.
        after: Period = Period::default(),
        /// Break the stream off instead of ending it in order.
        abruptly: bool = false,
    }
}

parameters! {
    /// A watch stays open but brings nothing more, not even its own end, as behind a load balancer that dropped it.
    WatchSilent {
        /// How long it works first.
        after: Period = Period::default(),
    }
}

#[derive(Clone, Copy)]
enum Ending {
    Expired,
    Closed,
    Broken,
    Silent,
}

#[derive(Clone, Copy)]
struct Disturb {
    after: Duration,
    ending: Ending,
}

impl Parameters for WatchExpired {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Disturb { after: self.after.0, ending: Ending::Expired })
    }
}

impl Parameters for WatchClosed {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Disturb { after: self.after.0, ending: if self.abruptly { Ending::Broken } else { Ending::Closed } })
    }
}

impl Parameters for WatchSilent {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Disturb { after: self.after.0, ending: Ending::Silent })
    }
}

impl Action for Disturb {
    fn concerns(&self, call: &Call) -> bool {
        call.info.verb == Verb::Watch
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        let asked = call.query("resourceVersion").and_then(|version| version.parse().ok());
        Box::pin(async move { Ok(self.disturb(live, asked, next.run(call).await?)) })
    }

    fn await_start(&self, live: &Arc<Live>, response: Response) -> Response {
        self.disturb(live, None, response)
    }
}

impl Disturb {
    fn disturb(self, live: &Arc<Live>, asked: Option<u64>, response: Response) -> Response {
        if !response.status().is_success() {
            return response;
        }
        let live = live.clone();
        let struck = Box::pin(async move {
            live.reached(Phase::InForce).await;
            live.stage.clock.sleep(self.after).await;
            if live.phase() != Phase::InForce || !live.strike(|| "struck a watch".into()) {
                pending::<()>().await;
            }
        });
        response.map(|body| {
            let events = BodyStream::new(body).take_until(struck);
            let frames = stream::unfold(Some(events), move |events| async move {
                let mut events = events?;
                match events.next().await {
                    Some(frame) => Some((frame, Some(events))),
                    None => {
                        events.take_result()?;
                        drop(events);
                        Some((self.ending.last_frame(asked.unwrap_or(1)).await?, None))
                    }
                }
            });
            BodyExt::boxed_unsync(StreamBody::new(frames))
        })
    }
}

impl Ending {
    async fn last_frame(self, asked: u64) -> Option<Result<Frame<Bytes>, BoxError>> {
        match self {
            Self::Closed => None,
            Self::Silent => pending().await,
            Self::Broken => {
                // The head of the answer must leave first.
                tokio::time::sleep(Duration::from_millis(5)).await;
                Some(Err("a fault broke the watch off".into()))
            }
            Self::Expired => {
                let message = format!("too old resource version: {asked} ({})", asked.saturating_add(1));
                let event = json!({"type": "ERROR", "object": Status::new(410, "Expired", message).0});
                Some(Ok(Frame::data(format!("{event}\n").into())))
            }
        }
    }
}
