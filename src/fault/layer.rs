//! The one path of every request: traced, authenticated, past the faults, and on to the cluster.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use http::header;
use http_body_util::BodyExt;
use parking_lot::Mutex;
use tokio::task::JoinSet;

use super::{
    Fault,
    action::Next,
    call::{Call, Reply, Status},
    credentials::Verdict,
    front::line::Line,
    live::{Live, Phase},
    secrets::Secrets,
    stage::Stage,
};
use crate::{cause::Cause, trace::Event, wire};

/// A fault that cannot act on this cluster.
#[derive(Debug, thiserror::Error)]
#[error("{fault} cannot act here: {reason}")]
pub struct Unfit {
    /// The fault's name.
    pub fault: Cause,
    /// What the cluster lacks, or what went wrong while the fault was set up.
    pub reason: String,
    /// Whether that was known without trying.
    pub beforehand: bool,
}

/// A fault that has been injected. Dropping this leaves it in force.
#[derive(Clone)]
pub struct Injected {
    live: Arc<Live>,
    moot: Option<String>,
}

impl Injected {
    /// The fault's name.
    pub fn name(&self) -> Cause {
        self.live.name
    }

    /// How often it has struck.
    pub fn strikes(&self) -> u32 {
        self.live.strikes()
    }

    /// When it came into force, if it has, and when it ended, on the cluster's clock.
    pub fn span(&self) -> Option<(std::time::Duration, Option<std::time::Duration>)> {
        self.live.span()
    }

    /// Why it has nothing to break on this cloud, if it has not.
    pub fn moot(&self) -> Option<&str> {
        self.moot.as_deref()
    }

    /// Ends it, and waits until what it changed is put back.
    pub async fn lift(&self) {
        self.live.lifted.cancel();
        self.live.advance(Phase::Ending);
        self.live.reached(Phase::Over).await;
    }

    /// Whether its start has come and its end has not.
    pub fn is_in_force(&self) -> bool {
        matches!(self.live.phase(), Phase::Due | Phase::InForce)
    }

    /// Why it could not be set up or undone, if it could not.
    pub fn error(&self) -> Option<String> {
        self.live.error()
    }

    /// Its schedule, with the defaults filled in.
    pub fn schedule(&self) -> &super::Schedule {
        &self.live.schedule
    }
}

pub struct Layer {
    pub stage: Arc<Stage>,
    /// Replaced whole, so that a request holds no lock on its way.
    faults: Mutex<Arc<[Arc<Live>]>>,
    supervisors: Mutex<JoinSet<()>>,
    requests: AtomicU64,
    pub secrets: Mutex<Secrets>,
}

impl Layer {
    pub fn new(stage: Stage) -> Self {
        let (faults, supervisors, requests, secrets) = Default::default();
        Self { stage: Arc::new(stage), faults, supervisors, requests, secrets }
    }

    /// Adds a fault. One that starts at once is in force when this returns.
    pub async fn inject(&self, fault: &Fault) -> Result<Injected, Unfit> {
        let unfit = |reason, beforehand| Unfit { fault: fault.name(), reason, beforehand };
        let action = fault.kind.action(&self.stage);
        if let Some(reason) = action.needs().and_then(|need| self.stage.target.lacks(need)) {
            return Err(unfit(reason, true));
        }
        let moot = action.moot(&self.stage);
        let live = Arc::new(Live::new(fault, action, self.stage.clone()));
        if moot.is_some() {
            live.advance(Phase::Over);
            return Ok(Injected { live, moot });
        }
        {
            let mut faults = self.faults.lock();
            *faults = faults.iter().filter(|live| live.phase() < Phase::Over).chain([&live]).cloned().collect();
        }
        self.supervisors.lock().spawn(live.clone().supervise());
        live.catch_up().await;
        live.error().map_or(Ok(Injected { live, moot }), |error| Err(unfit(error, false)))
    }

    /// Ends every fault, the latest first.
    pub async fn lift_all(&self) {
        for live in self.faults().iter().rev() {
            Injected { live: live.clone(), moot: None }.lift().await;
        }
    }

    /// Traces what the subject reports, and starts or stops the faults that wait for it.
    pub fn observe(&self, event: Event) {
        if let Event::Step { name, state, .. } = &event {
            self.faults().iter().for_each(|live| live.see_step(name, *state));
        }
        self.stage.trace.record(event);
    }

    /// Waits until every fault whose start has come is in force.
    pub async fn catch_up(&self) {
        for live in self.faults().iter() {
            live.catch_up().await;
        }
    }

    pub(super) async fn answer(&self, request: wire::Request, line: Arc<Line>) -> Reply {
        let Stage { trace, clock, .. } = &*self.stage;
        let id = self.requests.fetch_add(1, Ordering::Relaxed) + 1;
        let call = Call::new(id, request, line);
        // Only a run on the paused clock can be replayed, so only it has a digest.
        let digests = clock.is_paused();
        if digests {
            trace.absorb(id, call.sent.line.as_bytes());
            trace.absorb(id, call.request.body());
        }
        if !trace.keeps_only_gaps() {
            trace.record(Event::Request(call.sent.clone()));
            self.secrets.lock().note_request(&call);
        }

        let tunnel = (call.info.subresource == "portforward").then(|| (call.line.clone(), call.sent.clone()));
        let reply = self.pass(call).await;

        let code = reply.as_ref().ok().map(|response| response.status().as_u16());
        if let (Some((line, sent)), Some(101)) = (tunnel, code) {
            line.tunnel.get_or_init(|| sent);
        }
        trace.record(Event::Answer { request: id, code });
        if !digests {
            return reply;
        }
        trace.absorb(id, &code.unwrap_or_default().to_le_bytes());
        let trace = trace.clone();
        let absorb =
            move |frame: &http_body::Frame<bytes::Bytes>| trace.absorb(id, frame.data_ref().map_or(&[], |data| data));
        Ok(reply?.map(|body| body.inspect_frame(absorb).boxed_unsync()))
    }

    async fn pass(&self, mut call: Call) -> Reply {
        let Stage { clock, cloud, credentials, .. } = &*self.stage;
        clock.sleep(cloud.latency.0).await;
        let faults = self.faults();
        for live in faults.iter() {
            live.see_request(&call).await;
        }
        if let Some(cut) = call.line.cut_by() {
            return Err(cut);
        }
        match credentials.judge(call.header(header::AUTHORIZATION), call.line.has_certificate(), clock.elapsed()) {
            Verdict::Expired => return Ok(Status::unauthorized().into()),
            Verdict::NotOurs if !self.stage.is_signed_by_account(call.header(header::AUTHORIZATION)) => {}
            Verdict::Accepted | Verdict::NotOurs => {
                call.request.headers_mut().remove(header::AUTHORIZATION);
                call.request.extensions_mut().insert(wire::Administrator);
            }
        }
        Next { faults: &faults, stage: &self.stage }.run(call).await
    }

    fn faults(&self) -> Arc<[Arc<Live>]> {
        self.faults.lock().clone()
    }
}

impl Drop for Layer {
    fn drop(&mut self) {
        self.faults().iter().for_each(|live| live.abandon());
    }
}
