//! The byte streams and HTTP bodies that every part passes around.

use std::{convert::Infallible, io};

use bytes::Bytes;
use futures::{Stream, StreamExt};
use http::{HeaderValue, StatusCode, Uri, header};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody, combinators::UnsyncBoxBody};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};

/// Any error, as hyper and tower pass them.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// An HTTP body, whole or streamed. An error breaks the connection off.
pub type Body = UnsyncBoxBody<Bytes, BoxError>;

/// An HTTP answer.
pub type Response = http::Response<Body>;

/// An HTTP request whose body has been read.
pub type Request = http::Request<Bytes>;

/// One end of a connection: a socket, or a pipe in memory.
pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Socket for T {}

/// A body that is all there.
pub fn whole(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(|never: Infallible| match never {}).boxed_unsync()
}

/// A body that arrives piece by piece.
pub fn streamed(pieces: impl Stream<Item = Bytes> + Send + 'static) -> Body {
    StreamBody::new(pieces.map(|piece| Ok(Frame::data(piece)))).boxed_unsync()
}

/// An answer with a content type.
pub fn respond(code: StatusCode, content_type: &'static str, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = code;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

/// A plain-text answer, as Go's `http.Error` gives.
pub fn respond_text(code: StatusCode, text: impl Into<Bytes>) -> Response {
    let mut response = respond(code, "text/plain; charset=utf-8", whole(text));
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// The seconds in an answer's `Retry-After` header.
pub fn retry_after<B>(response: &http::Response<B>) -> Option<u32> {
    response.headers().get(header::RETRY_AFTER)?.to_str().ok()?.trim().parse().ok()
}

/// Answers the HTTP/1.1 requests of one connection. No answer breaks it off.
pub(crate) async fn serve<F: Future<Output = Option<Response>>>(socket: impl Socket, answer: impl Fn(Request) -> F) {
    serve_only(socket, |_| true, answer).await;
}

/// As [`serve`], but a request that is not admitted breaks it off before its body is read.
pub(crate) async fn serve_only<F: Future<Output = Option<Response>>>(
    socket: impl Socket,
    admits: impl Fn(&Uri) -> bool,
    answer: impl Fn(Request) -> F,
) {
    let (admits, answer) = (&admits, &answer);
    let service = service_fn(move |request: http::Request<Incoming>| async move {
        let (head, body) = request.into_parts();
        if !admits(&head.uri) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
        answer(Request::from_parts(head, body)).await.ok_or(io::Error::from(io::ErrorKind::ConnectionAborted))
    });
    if let Err(error) =
        http1::Builder::new().auto_date_header(false).serve_connection(TokioIo::new(socket), service).await
    {
        tracing::trace!("a connection ended: {error}");
    }
}

/// Marks a request whose credential was accepted in front of the cluster: it acts as the cluster's administrator.
/// Without it, the cluster judges the `Authorization` header itself.
#[derive(Clone, Copy, Debug)]
pub struct Administrator;

/// The cryptography behind TLS. It is named outright, because a user's other dependencies may bring a second provider.
pub(crate) fn tls_provider() -> std::sync::Arc<rustls::crypto::CryptoProvider> {
    #[expect(deprecated, reason = "kube uses ring too, and the other provider needs a C toolchain")]
    let mut provider = rustls::crypto::ring::default_provider();
    // A client proposes the first group, and P-384 costs milliseconds a handshake.
    provider.kx_groups.sort_by_key(|group| group.name() != rustls::NamedGroup::X25519);
    provider.into()
}

/// The same without P-384, which a server would insist on whatever its client proposed.
pub(crate) fn server_tls_provider() -> std::sync::Arc<rustls::crypto::CryptoProvider> {
    let mut provider = std::sync::Arc::unwrap_or_clone(tls_provider());
    provider.kx_groups.retain(|group| group.name() != rustls::NamedGroup::secp384r1);
    provider.into()
}
