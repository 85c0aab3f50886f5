//! The layer's face: TLS and HTTP, alike over a pipe in memory and over a loopback socket.

pub mod line;
mod port;

use std::{future::pending, io, pin::pin, sync::Arc, time::Duration};

use http::{HeaderValue, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::{body::Incoming, service::service_fn};
use hyper_util::{
    rt::{TokioExecutor, TokioIo},
    server::conn::auto,
};
use line::{ClientEnd, Cut, Line, Resettable, ServerEnd};
pub use port::{Network, Port, reserve};
use tokio::io::{AsyncWriteExt, copy, sink};
use tokio_rustls::TlsAcceptor;

use super::{
    Layer,
    call::Status,
    stage::{Condition, Door, Stage},
};
use crate::{
    cloud::IdleEnd,
    wire::{BoxError, Response, Socket},
};

/// Above the API server's own limit of 3 MiB, so that it is the cluster that refuses what is merely too large.
const BODY_LIMIT: usize = 16 << 20;

const PIPE_BYTES: usize = 4 << 20;

/// What a new connection meets.
struct Knock {
    door: Option<Door>,
    is_counted: bool,
}

impl Layer {
    /// Connects in memory.
    pub async fn dial(self: &Arc<Self>) -> io::Result<Box<dyn Socket>> {
        self.catch_up().await;
        let Knock { door, is_counted } = self.stage.knock();
        match door {
            Some(Door::Refused) => return Err(rustix::io::Errno::CONNREFUSED.into()),
            Some(Door::Unanswered) => self.stage.outlast(Door::Unanswered, is_counted).await,
            _ => {}
        }
        let (pipe, far_end) = tokio::io::duplex(PIPE_BYTES);
        let line = self.accept(far_end, Knock { door: door.filter(|door| *door != Door::Unanswered), is_counted });
        Ok(Box::new(ClientEnd { pipe, line }))
    }

    fn accept(self: &Arc<Self>, socket: impl Resettable, knock: Knock) -> Arc<Line> {
        let line = self.stage.lines.open(&self.stage.clock);
        let socket = ServerEnd { socket, line: line.clone(), clock: self.stage.clock.clone() };
        let serving = self.clone().serve(socket, knock);
        tokio::spawn(async {
            if let Err(error) = serving.await {
                tracing::trace!("a connection ended: {error}");
            }
        });
        line
    }

    async fn serve(
        self: Arc<Self>,
        mut socket: ServerEnd<impl Resettable>,
        Knock { door, is_counted }: Knock,
    ) -> Result<(), BoxError> {
        let (stage, line) = (self.stage.clone(), socket.line.clone());
        let config = match door {
            Some(Door::WrongName) => stage.credentials.server(false, None)?,
            Some(Door::NotYetValid(ahead)) => stage.credentials.server(true, Some(stage.clock.now() + ahead))?,
            None => stage.credentials.sound_server()?,
            Some(Door::Stalled) => {
                stage.outlast(Door::Stalled, is_counted).await;
                stage.credentials.sound_server()?
            }
            // The kernel has accepted it, so this is as near as a socket gets to what was asked.
            Some(shut @ (Door::Refused | Door::Unanswered)) => {
                line.cut(if shut == Door::Refused { Cut::Reset } else { Cut::Silence });
                copy(&mut socket, &mut sink()).await?;
                return Ok(socket.shutdown().await?);
            }
        };
        let tls = TlsAcceptor::from(config).accept(socket).await?;
        line.set_has_certificate(tls.get_ref().1.peer_certificates().is_some());

        let mut http = auto::Builder::new(TokioExecutor::new());
        http.http1().auto_date_header(false);
        http.http2().auto_date_header(false).max_concurrent_streams(1000);
        let service = service_fn(|request| self.clone().respond(request, line.clone()));
        let mut connection = pin!(http.serve_connection_with_upgrades(TokioIo::new(tls), service));
        tokio::select! {
            biased;
            ended = &mut connection => return ended,
            () = line.wind_down.notified() => connection.as_mut().graceful_shutdown(),
            () = cut_when_idle(&stage, &line) => {}
        }
        connection.await
    }

    async fn respond(self: Arc<Self>, request: http::Request<Incoming>, line: Arc<Line>) -> Result<Response, BoxError> {
        let (head, body) = request.into_parts();
        let body = match Limited::new(body, BODY_LIMIT).collect().await {
            Ok(body) => body.to_bytes(),
            Err(error) if error.is::<LengthLimitError>() => return Ok(Status::too_large().into()),
            Err(error) => return Err(error),
        };
        match self.answer(http::Request::from_parts(head, body), line.clone()).await {
            Ok(mut response) => {
                // To kubectl's cache, an answer that is dated ahead of its own clock stays fresh until then.
                let now = self.stage.clock.now_without_jumps();
                let date = jiff::fmt::rfc2822::DateTimePrinter::new().timestamp_to_rfc9110_string(&now)?;
                response.headers_mut().insert(header::DATE, HeaderValue::try_from(date)?);
                Ok(response)
            }
            // hyper drops this future once it finds the line dead.
            Err(cut) => {
                // A client that is still writing its handshake would meet the cut there, and report another error.
                tokio::time::sleep(Duration::from_millis(20)).await;
                line.cut(cut);
                pending().await
            }
        }
    }
}

impl Stage {
    fn knock(&self) -> Knock {
        let is_counted = self.find(Condition::door).is_some_and(|(_, live)| live.schedule.times.is_some());
        Knock { door: self.meet("struck a new connection", Condition::door), is_counted }
    }

    /// A fault that counts connections is over once it has struck them, but they never get through.
    async fn outlast(&self, door: Door, is_counted: bool) {
        if is_counted {
            return pending().await;
        }
        loop {
            let changed = pin!(self.changed.notified());
            if !self.holds(&Condition::Door(door)) {
                return;
            }
            changed.await;
        }
    }
}

/// What a cloud's load balancer does to a connection that carries nothing.
async fn cut_when_idle(stage: &Stage, line: &Line) {
    let Some(idle) = &stage.cloud.idle else { return pending().await };
    let mut since = Duration::MAX;
    while since != line.last_used() {
        since = line.last_used();
        stage.clock.sleep_until(since + idle.after.0).await;
    }
    line.cut(match idle.then {
        IdleEnd::Reset => Cut::Reset,
        IdleEnd::Silence => Cut::Silence,
    });
}
