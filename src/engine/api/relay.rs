//! A way to the cluster for a program whose requests have no deadlines: a port on loopback, behind which they go out as
//! the engine's own do. A request that fails is broken off, and the program decides what comes next.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use futures::{FutureExt, StreamExt, stream};
use http::{HeaderMap, Uri, header};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use kube::client::Body;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    cause::Cause,
    engine::{
        problem::{Problem, Result},
        retry::answer_timeout,
        step::Step,
    },
    request::{RequestInfo, Verb},
    wire::{self, BoxError, Request, Response},
};

/// Helm writes all objects of a kind at once, and each connection costs two file descriptors. The rest wait their turn.
const MOST_CONNECTIONS: usize = 200;

/// It closes when it is dropped.
pub struct Relay {
    shared: Arc<Shared>,
    _serving: DropGuard,
}

struct Shared {
    step: Step,
    address: String,
    /// Every path begins with it, since anyone on the machine can reach the port. It is no header because client-go
    /// sends no credential without TLS.
    password: String,
    /// How often the deadline has been missed. Requests that miss it together count once.
    missed: AtomicU32,
    last_problem: Mutex<Option<(Problem, Instant)>>,
}

impl Step {
    pub async fn relay(&self) -> Result<Relay> {
        let refused = |error| Problem::lasting(Cause::ToolFails, format!("cannot listen on loopback: {error}"));
        let (port, connections) = self.host().listen().await.map_err(refused)?;
        let mut bytes = [0; 16];
        self.host().fill_secret(&mut bytes);
        let password = format!("{:032x}", u128::from_be_bytes(bytes));
        self.run.redactor.hide(&password);
        let shared = Arc::new(Shared {
            step: self.clone(),
            address: format!("http://127.0.0.1:{port}/"),
            password,
            missed: AtomicU32::new(0),
            last_problem: Mutex::default(),
        });
        let (serving, stop) = (shared.clone(), CancellationToken::new());
        let serve = connections.for_each_concurrent(MOST_CONNECTIONS, move |socket| {
            let shared = serving.clone();
            async move {
                wire::serve_only(socket, |uri| shared.path_in(uri).is_some(), |request| shared.clone().answer(request))
                    .await;
            }
        });
        self.host().spawn(Box::pin(stop.clone().run_until_cancelled_owned(serve).map(drop)));
        Ok(Relay { shared, _serving: stop.drop_guard() })
    }
}

impl Relay {
    /// What a kubeconfig names as the server.
    pub fn url(&self) -> String {
        format!("{}{}", self.shared.address, self.shared.password)
    }

    /// A program can say only that its request was broken off. This gives the reason if that is what it says, or if it
    /// ran out of time while requests still failed: helm goes on through all its objects after one has.
    pub fn explain(&self, failure: &Problem, was_cut_off: bool) -> Option<Problem> {
        let (problem, at) = self.shared.last_problem.lock().take()?;
        let is_blamed = |line: &String| line.contains(&self.shared.address) || line.contains("unexpected EOF");
        let held_it_up = was_cut_off && at.elapsed() < self.shared.step.timeout() / 2;
        (held_it_up || failure.evidence.iter().any(is_blamed)).then(|| problem.shown_by(failure.evidence.clone()))
    }
}

impl Shared {
    /// What follows the password; none without it.
    fn path_in<'a>(&self, uri: &'a Uri) -> Option<&'a str> {
        uri.path_and_query()?
            .as_str()
            .strip_prefix('/')?
            .strip_prefix(&self.password)
            .filter(|path| path.starts_with('/'))
    }

    async fn answer(self: Arc<Self>, request: Request) -> Option<Response> {
        let (mut head, body) = request.into_parts();
        head.uri = self.path_in(&head.uri)?.parse().ok()?;
        strip_framing(&mut head.headers);
        head.extensions.clear();
        let is_watch = RequestInfo::parse(&head.method, &head.uri).verb == Verb::Watch;
        let policy = self.step.policy();
        let missed = self.missed.load(Ordering::Relaxed);
        let deadline = answer_timeout(policy, missed);
        let sent = self.step.send(http::Request::from_parts(head, Body::from(body)), deadline).await;
        let (mut head, body) = sent.map_err(|problem| self.remember(problem, missed)).ok()?.into_parts();
        strip_framing(&mut head.headers);
        let silence = if is_watch { policy.watch_idle.0 } else { deadline };
        let pieces = stream::try_unfold((self, body), move |(this, mut body)| async move {
            match this.step.read_piece(&mut body, silence).await {
                Ok(piece) => Ok(piece.map(|piece| (Frame::data(piece), (this, body)))),
                // A quiet watch cannot be told from a dead one. Clients open one again that has ended.
                Err(_) if is_watch => Ok(None),
                Err(problem) => {
                    this.remember(problem, missed);
                    Err(BoxError::from(io::Error::from(io::ErrorKind::ConnectionAborted)))
                }
            }
        });
        Some(Response::from_parts(head, StreamBody::new(pieces).boxed_unsync()))
    }

    fn remember(&self, problem: Problem, missed: u32) {
        self.missed.fetch_max(missed + u32::from(problem.cause == Cause::ConnectionTimeout), Ordering::Relaxed);
        *self.last_problem.lock() = Some((problem, Instant::now()));
    }
}

/// These speak of one connection, and the next has its own.
fn strip_framing(headers: &mut HeaderMap) {
    for name in [header::CONNECTION, header::TRANSFER_ENCODING] {
        headers.remove(name);
    }
}
