//! Posting a review to a webhook on loopback, over TLS.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{Arc, mpsc},
    time::Duration,
};

use bytes::Bytes;
use http::{StatusCode, Uri, header};
use http_body_util::{BodyExt, Full, Limited};
use hyper_util::rt::TokioIo;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};
use tokio::{net::TcpStream, sync::oneshot};
use tokio_rustls::TlsConnector;

use super::{
    Reply,
    webhook::{Failure, failed_post},
};
use crate::{clock::Clock, sim::json::Json};

pub const UNKNOWN_AUTHORITY: &str = "tls: failed to verify certificate: x509: certificate signed by unknown authority";
const NOT_JSON: &str = r#"couldn't get version/kind; json parse error: json: cannot unmarshal string into Go value of type struct { APIVersion string "json:\"apiVersion,omitempty\""; Kind string "json:\"kind,omitempty\"" }"#;
const LARGEST_ANSWER: usize = 16 << 20;

pub struct Post {
    /// With its query, as errors show it.
    pub url: String,
    pub uri: Uri,
    pub roots: Vec<CertificateDer<'static>>,
    pub review: Json,
}

impl Post {
    /// None if the time runs out.
    pub async fn send(self, clock: &Clock, timeout: Duration) -> Option<Reply> {
        let outcome = tokio::select! {
            biased;
            outcome = self.exchange() => outcome,
            () = real_sleep(clock, timeout) => return None,
        };
        Some(outcome.map_err(|why| failed_post(&self.url, &why)).and_then(|(code, body)| self.read(code, &body)))
    }

    async fn exchange(&self) -> Result<(StatusCode, Bytes), String> {
        let host = self.uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let address = SocketAddr::new(
            host.parse().unwrap_or(IpAddr::V4(Ipv4Addr::LOCALHOST)),
            self.uri.port_u16().unwrap_or(443),
        );
        let socket = TcpStream::connect(address).await.map_err(|error| match error.kind() {
            io::ErrorKind::ConnectionRefused => format!("dial tcp {address}: connect: connection refused"),
            _ => format!("dial tcp {address}: {error}"),
        })?;
        let name = ServerName::try_from(host.to_owned()).map_err(|error| error.to_string())?;
        let stream = self.connector().map_err(|error| error.to_string())?.connect(name, socket).await;
        let stream = stream.map_err(|error| handshake_failure(&error, host))?;

        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(|_| "EOF")?;
        let authority = self.uri.authority().map_or("", |authority| authority.as_str());
        let request = http::Request::post(self.url.split_once(authority).map_or("/", |(_, path)| path))
            .header(header::HOST, authority)
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::ACCEPT, "application/json, */*")
            .header(header::USER_AGENT, "kube-apiserver-admission")
            .body(Full::new(Bytes::from(self.review.to_vec())))
            .map_err(|error| error.to_string())?;
        let answer = async {
            let (head, body) = sender.send_request(request).await.ok()?.into_parts();
            Some((head.status, Limited::new(body, LARGEST_ANSWER).collect().await.ok()?.to_bytes()))
        };
        let driven = async {
            let _ = connection.await;
            std::future::pending().await
        };
        tokio::select! {
            biased;
            answer = answer => answer.ok_or_else(|| "EOF".into()),
            never = driven => never,
        }
    }

    fn connector(&self) -> Result<TlsConnector, rustls::Error> {
        let provider = crate::wire::tls_provider();
        let verifier = Verifier { roots: self.roots.clone(), algorithms: provider.signature_verification_algorithms };
        let config = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        Ok(Arc::new(config.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth())
            .into())
    }

    /// The review that came back, if it answers the one that was sent.
    fn read(&self, code: StatusCode, body: &[u8]) -> Reply {
        if !code.is_success() {
            let text = Json::from(String::from_utf8_lossy(body).trim());
            return Err(Failure::Call(match code.as_u16() {
                400 => "the server rejected our request for an unknown reason".into(),
                401 => "the server has asked for the client to provide credentials".into(),
                403 => text.str().into(),
                404 => "the server could not find the requested resource".into(),
                405 => "the server does not allow this method on the requested resource".into(),
                503 => "the server is currently unable to handle the request".into(),
                500.. => format!("an error on the server ({text}) has prevented the request from succeeding"),
                other => {
                    format!("the server responded with the status code {other} but did not return more information")
                }
            }));
        }
        let answer = Json::parse(body).map_err(|_| Failure::Call(NOT_JSON.into()))?;
        let (sent, uid) = (&self.review, answer["response"]["uid"].str());
        let kind =
            |review: &Json| format!("{}, Kind={}", review["apiVersion"].as_str().unwrap_or("/"), review["kind"].str());
        let is_strict = sent["apiVersion"].str().ends_with("/v1");
        Err(Failure::Nonsense(if answer["response"].is_null() {
            "webhook response was absent".into()
        } else if is_strict && sent["request"]["uid"] != uid {
            format!("expected response.uid={}, got {uid:?}", sent["request"]["uid"])
        } else if is_strict && kind(sent) != kind(&answer) {
            format!("expected webhook response of {}, got {}", kind(sent), kind(&answer))
        } else {
            return Ok(answer);
        }))
    }
}

/// A paused clock leaps to its next timer whenever a socket is awaited, so there a thread keeps the time.
async fn real_sleep(clock: &Clock, duration: Duration) {
    if !clock.is_paused() {
        return clock.sleep(duration).await;
    }
    let ((ring, rung), (_keep_waiting, waiting)) = (oneshot::channel::<()>(), mpsc::channel::<()>());
    std::thread::spawn(move || (waiting.recv_timeout(duration), drop(ring)));
    let _ = rung.await;
}

fn handshake_failure(error: &io::Error, host: &str) -> String {
    const UNVERIFIED: &str = "tls: failed to verify certificate: x509";
    match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(flaw)) => match flaw {
            CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => match host
                .parse::<IpAddr>()
            {
                Ok(_) => format!(
                    "{UNVERIFIED}: cannot validate certificate for {host} because it doesn't contain any IP SANs"
                ),
                Err(_) => format!("{UNVERIFIED}: certificate is not valid for any names, but wanted to match {host}"),
            },
            CertificateError::ExpiredContext { .. } | CertificateError::NotValidYetContext { .. } => {
                format!("{UNVERIFIED}: certificate has expired or is not yet valid")
            }
            _ => UNKNOWN_AUTHORITY.into(),
        },
        Some(rustls::Error::InvalidMessage(_)) => "http: server gave HTTP response to HTTPS client".into(),
        _ => "EOF".into(),
    }
}

/// As rustls' own, except that a certificate in the bundle is trusted as it is, even if it is a CA's, as Go does.
#[derive(Debug)]
struct Verifier {
    roots: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let parsed = ParsedCertificate::try_from(leaf)?;
        verify_server_name(&parsed, name)?;
        if !self.roots.contains(leaf) {
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(self.roots.iter().cloned());
            verify_server_cert_signed_by_trust_anchor(&parsed, &store, intermediates, now, self.algorithms.all)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, leaf, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, leaf, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
