//! Faults of the network and of TLS.

use std::{sync::Arc, time::Duration};

use futures::future::BoxFuture;
use http_body_util::BodyExt;

use super::{Parameters, choice, parameters};
use crate::{
    fault::{
        action::{Action, Next, Staging, answering},
        call::{Call, Reply},
        front::line::Cut,
        live::Live,
        stage::{Condition, Door, Stage},
    },
    period::Period,
};

parameters! {
    /// Nothing listens on the API server's port. Open connections end.
    ConnectionRefused {}
}

parameters! {
    /// Packets to the API server are dropped. New connections get no answer, and open ones fall silent.
    ConnectionTimeout {}
}

parameters! {
    /// The port accepts, but the TLS handshake never goes on. Open connections end.
    TlsHandshakeTimeout {}
}

parameters! {
    /// The server's certificate does not name the address in the kubeconfig.
    TlsWrongName {}
}

parameters! {
    /// The subject's clock is behind, so the server's certificate is not yet valid.
    ClockSkew {
        /// How far.
        behind: Period = Period::seconds(3600),
    }
}

/// Changes what new connections meet, and ends the open ones so that the subject has to make one.
struct Shut(Door, Cut);

impl Action for Shut {
    fn concerns(&self, _call: &Call) -> bool {
        true
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        live.stage.impose(Condition::Door(self.0), live);
        live.stage.lines.cut_all(self.1);
        // A shut port sees no attempts, so shutting it is the strike.
        if live.schedule.times.is_none() && matches!(self.0, Door::Refused | Door::Unanswered) {
            live.strike(|| "shut the port".into());
        }
        Box::pin(async { Ok(()) })
    }
}

impl Parameters for ConnectionRefused {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Shut(Door::Refused, Cut::Close))
    }
}

impl Parameters for ConnectionTimeout {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Shut(Door::Unanswered, Cut::Silence))
    }
}

impl Parameters for TlsHandshakeTimeout {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Shut(Door::Stalled, Cut::Close))
    }
}

impl Parameters for TlsWrongName {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Shut(Door::WrongName, Cut::Close))
    }
}

impl Parameters for ClockSkew {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Shut(Door::NotYetValid(self.behind.0), Cut::Close))
    }
}

parameters! {
    /// The connection breaks as a request arrives, before the cluster sees it.
    ConnectionReset {
        /// Close it in order, so that the client sees EOF and not a reset.
        closed: bool = false,
    }
}

impl Parameters for ConnectionReset {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        let cut = if self.closed { Cut::Close } else { Cut::Reset };
        answering(Call::is_for_objects, move |_| Err(cut))
    }
}

parameters! {
    /// The server sends GOAWAY and closes the connection with a request in flight. Over HTTP/1.1, which has no
    /// GOAWAY, it only closes.
    Goaway {}
}

impl Parameters for Goaway {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for Goaway {
    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        if !live.strike_at(&call) {
            return next.run(call);
        }
        call.line.wind_down.notify_one();
        Box::pin(async {
            // Long enough for the frame to leave before the line is cut.
            tokio::time::sleep(Duration::from_millis(50)).await;
            Err(Cut::Close)
        })
    }
}

parameters! {
    /// Every request takes longer.
    Latency {
        /// How much longer.
        delay: Period = Period::millis(100),
    }
}

impl Parameters for Latency {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for Latency {
    fn concerns(&self, _call: &Call) -> bool {
        true
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            if live.strike_at(&call) {
                live.stage.clock.sleep(self.delay.0).await;
            }
            next.run(call).await
        })
    }
}

parameters! {
    /// A write is stored, but its answer never comes.
    ReplyLost {
        /// What the client sees instead.
        then: LostReply = LostReply::Closes,
    }
}

choice! {
    /// What becomes of a connection whose answer is lost.
    LostReply {
        /// the connection ends.
        Closes,
        /// the connection is reset.
        Resets,
        /// nothing, until the client gives up.
        Hangs,
    }
}

impl Parameters for ReplyLost {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for ReplyLost {
    fn concerns(&self, call: &Call) -> bool {
        call.writes
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        let cut = match self.then {
            LostReply::Closes => Cut::Close,
            LostReply::Resets => Cut::Reset,
            LostReply::Hangs => Cut::Silence,
        };
        replace_answer(live, call, next, true, async move { Err(cut) })
    }
}

/// Gives `instead` for a write that the fault strikes. If it is to be `stored`, the cluster acts on it first.
pub(super) fn replace_answer<'a>(
    live: &Arc<Live>,
    call: Call,
    next: Next<'a>,
    stored: bool,
    instead: impl Future<Output = Reply> + Send + 'a,
) -> BoxFuture<'a, Reply> {
    if !live.strike_at(&call) {
        return next.run(call);
    }
    Box::pin(async move {
        if stored {
            carry_out(call, next).await?;
        }
        instead.await
    })
}

/// Lets the cluster act on a write, and throws its answer away.
pub(super) async fn carry_out(call: Call, next: Next<'_>) -> Result<(), Cut> {
    next.run(call).await?.into_body().collect().await.map(drop).map_err(|_| Cut::Close)
}
