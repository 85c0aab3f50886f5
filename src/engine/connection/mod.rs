//! The way to the cluster: kubeconfig, credential, TLS and HTTP, all through the [`Host`].

mod child;
mod cloud;
mod exec;
mod kubeconfig;
mod pool;
mod tls;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use http::{Request, Response, StatusCode};
use http_body_util::Full;
use hyper::body::Incoming;
use jiff::{SignedDuration, Timestamp};
use kube::client::Body;
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use tokio::time::Instant;

pub use self::{
    child::CHILDREN,
    exec::{looks_secret, stderr_tail},
    tls::public_tls,
};
use self::{
    kubeconfig::{Credential, Files, Login, Settings},
    pool::Pool,
};
use super::{
    Options,
    flight::SingleFlight,
    problem::{Problem, Result},
    redact::Redactor,
};
use crate::{
    cause::{Cause, Class},
    host::Host,
};

/// The kubeconfig is not read again sooner than this, except after a 401.
const RECHECK: Duration = Duration::from_secs(1);

/// A credential is renewed this long before it expires, so that it does not expire on the way.
const EXPIRY_MARGIN: SignedDuration = SignedDuration::from_secs(10);

/// A request extension: how long to wait for the head of the answer.
#[derive(Clone, Copy)]
pub struct AnswerTimeout(pub Duration);

/// A connection that may appear or change during a run.
pub struct Connection {
    host: Arc<dyn Host>,
    options: Arc<Options>,
    redactor: Arc<Redactor>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// With the time at which its files were last compared.
    session: Option<(Arc<Session>, Instant)>,
    /// Whether the kubeconfig has been absent or usable, so that a broken one may be one half written.
    in_flux: bool,
    pool: Option<Arc<Pool>>,
    /// The kubeconfig that a step has made.
    own: Option<PathBuf>,
}

/// One reading of the kubeconfig.
struct Session {
    settings: Settings,
    files: Files,
    identity: SingleFlight<Identity>,
}

#[derive(Clone)]
struct Identity {
    pool: Arc<Pool>,
    credential: Credential,
    expires: Option<Timestamp>,
}

impl Connection {
    pub fn new(host: Arc<dyn Host>, options: Arc<Options>, redactor: Arc<Redactor>) -> Arc<Self> {
        Arc::new(Self { host, options, redactor, state: Mutex::default() })
    }

    /// A client that adds no retries, deadlines or credentials of its own. Its service errors are [`Problem`]s.
    pub fn client(self: Arc<Self>) -> kube::Client {
        kube::Client::new(tower::service_fn(move |request| self.clone().send(request)), "default")
    }

    /// The context's namespace, once a request has been made.
    pub fn namespace(&self) -> String {
        self.state.lock().session.as_ref().map_or("default", |(session, _)| &session.settings.namespace).to_owned()
    }

    /// The API server's address, if there is a usable kubeconfig by now.
    pub fn server(&self) -> Option<String> {
        self.session(RECHECK).ok().and_then(|_| self.last_server())
    }

    /// The address that the kubeconfig had when it was last read.
    pub fn last_server(&self) -> Option<String> {
        self.state.lock().session.as_ref().map(|(session, _)| session.settings.server.address())
    }

    /// A digest of the server's address and authority.
    pub fn fingerprint(&self) -> String {
        let state = self.state.lock();
        let server = state.session.as_ref().map(|(session, _)| &session.settings.server);
        let known =
            server.map(|server| [server.address().into_bytes(), server.authorities.clone().unwrap_or_default()]);
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&known.unwrap_or_default().concat()))
    }

    /// Where the kubeconfig is looked for, and the context that was named.
    pub fn whereabouts(&self) -> String {
        let paths = kubeconfig::paths(&*self.host, &self.options).0;
        let paths = paths.iter().map(|path| super::folder::absolute(path).display().to_string());
        paths.chain(self.options.context.clone()).collect::<Vec<_>>().join("\n")
    }

    /// Goes by this kubeconfig and its current context from now on.
    pub fn use_kubeconfig(&self, path: &Path) {
        let mut state = self.state.lock();
        (state.own, state.session) = (Some(path.into()), None);
    }

    /// Makes the next request open a new connection.
    pub fn distrust(&self) {
        self.state.lock().pool.iter().for_each(|pool| pool.distrust());
    }

    async fn send(self: Arc<Self>, request: Request<Body>) -> Result<Response<Incoming>> {
        let (head, body) = request.into_parts();
        let body = body.collect_bytes().await.map_err(|error| Problem::lasting(Cause::Unknown, error.to_string()))?;
        let request = Request::from_parts(head, Full::new(body));
        let deadline =
            request.extensions().get().map_or(self.options.policy.answer_timeout.0, |AnswerTimeout(limit)| *limit);
        let refreshes = self.options.policy.refresh_credentials;
        let mut refused: Option<Arc<Pool>> = None;
        loop {
            let (session, Identity { pool, .. }) = self.identity(EXPIRY_MARGIN, refused.as_ref()).await?;
            let has_plugin = matches!(session.settings.login, Login::Plugin(_));
            if refused.as_ref().is_some_and(|refused| Arc::ptr_eq(refused, &pool)) {
                return Err(unauthorized(Class::Lasting));
            }
            let mut request = request.clone();
            request.headers_mut().extend(session.settings.impersonation.clone());
            let response = pool.send(request, deadline).await?;
            match (response.status(), &refused) {
                (StatusCode::UNAUTHORIZED, None) if refreshes => refused = Some(pool),
                // A cloud can take some seconds to learn of an identity that it has just been given.
                (StatusCode::UNAUTHORIZED, Some(_)) if has_plugin => return Err(unauthorized(Class::Doubtful)),
                (StatusCode::UNAUTHORIZED, _) => return Err(unauthorized(Class::Lasting)),
                _ => return Ok(response),
            }
        }
    }

    /// An identity that is not the `refused` one and has `margin` to live, if a plugin can give such a one.
    async fn identity(&self, margin: SignedDuration, refused: Option<&Arc<Pool>>) -> Result<(Arc<Session>, Identity)> {
        let session = self.session(if refused.is_some() { Duration::ZERO } else { RECHECK })?;
        let renews = self.options.policy.refresh_credentials && matches!(session.settings.login, Login::Plugin(_));
        let usable = |identity: &Identity| {
            let expired = identity.expires.is_some_and(|expires| self.host.now() + margin >= expires);
            !(renews && (expired || refused.is_some_and(|refused| Arc::ptr_eq(refused, &identity.pool))))
        };
        let identity = session.identity.get(usable, self.log_in(&session.settings)).await?;
        Ok((session, identity))
    }

    fn session(&self, recheck: Duration) -> Result<Arc<Session>> {
        let mut state = self.state.lock();
        if let Some((session, checked)) = &mut state.session {
            if checked.elapsed() < recheck {
                return Ok(session.clone());
            }
            if !session.files.changed(&*self.host) {
                *checked = Instant::now();
                return Ok(session.clone());
            }
        }
        let own = state.own.clone().map(|path| Options { kubeconfig: Some(path), ..Options::default() });
        match kubeconfig::load(&*self.host, own.as_ref().unwrap_or(&self.options)) {
            Ok((settings, files)) => {
                let session = Arc::new(Session { settings, files, identity: SingleFlight::default() });
                (state.session, state.in_flux) = (Some((session.clone(), Instant::now())), true);
                Ok(session)
            }
            Err(problem) if problem.cause == Cause::KubeconfigInvalid && state.in_flux => {
                Err(Problem { class: Class::Doubtful, ..problem })
            }
            Err(problem) => {
                state.in_flux |= problem.cause == Cause::KubeconfigMissing;
                Err(problem)
            }
        }
    }

    async fn log_in(&self, settings: &Settings) -> Result<Identity> {
        let policy = &self.options.policy;
        let (credential, expires) = match &settings.login {
            Login::Fixed(credential) => (credential.clone(), None),
            Login::Plugin(plugin) => {
                plugin.secrets().for_each(|secret| self.redactor.hide(secret));
                plugin.run(&self.host, policy).await?
            }
        };
        if let Some((_, token)) =
            credential.authorization.as_ref().and_then(|value| value.expose_secret().split_once(' '))
        {
            self.redactor.hide(token);
        }
        let pool = Arc::new(Pool::new(&self.host, &settings.server, &credential, policy.connect_timeout)?);
        self.state.lock().pool = Some(pool.clone());
        // One that is born expired means that a clock is off. It is kept until it is refused.
        Ok(Identity { pool, credential, expires: expires.filter(|expires| self.host.now() + EXPIRY_MARGIN < *expires) })
    }
}

fn unauthorized(class: Class) -> Problem {
    Problem::new(
        Cause::TokenExpires,
        class,
        "the API server refused the credential (401 Unauthorized): it has expired or is not known there",
    )
}
