//! TLS to the API server, on the host's clock.

use std::{fmt, sync::Arc, time::Duration};

use jiff::Timestamp;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        Resumption,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
    time_provider::TimeProvider,
};

use super::kubeconfig::{Credential, Server, invalid};
use crate::{
    cause::Cause,
    engine::problem::{Problem, Result},
    host::Host,
};

pub fn config(host: &Arc<dyn Host>, server: &Server, credential: &Credential) -> Result<Arc<ClientConfig>> {
    let provider = crate::wire::tls_provider();
    let builder = ClientConfig::builder_with_details(provider.clone(), Arc::new(HostTime(host.clone())))
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions");
    let builder = match &server.authorities {
        Some(pem) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
            if roots.is_empty() {
                return Err(invalid("the kubeconfig's certificate authority holds no certificate in PEM"));
            }
            builder.with_root_certificates(roots)
        }
        None => builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(AnyServer(provider.signature_verification_algorithms))),
    };
    let mut config = match &credential.certificate {
        Some((chain, key)) => {
            let chain: Vec<_> = CertificateDer::pem_slice_iter(chain).flatten().collect();
            let key = PrivateKeyDer::from_pem_slice(key)
                .ok()
                .and_then(|key| provider.key_provider.load_private_key(key).ok());
            let key = key
                .filter(|_| !chain.is_empty())
                .ok_or_else(|| invalid("the client certificate or its key cannot be read"))?;
            // Given as it is, since rustls will not parse the X.509 v1 certificates that `openssl x509 -req` makes.
            builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(CertifiedKey::new(chain, key))))
        }
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    config.resumption = Resumption::disabled();
    Ok(Arc::new(config))
}

/// TLS to an outside service, unless the host trusts no authority.
pub fn public_tls(host: &Arc<dyn Host>) -> Option<Arc<ClientConfig>> {
    let server = Server { url: http::Uri::default(), tls_name: None, authorities: Some(host.authorities()) };
    config(host, &server, &Credential::default()).ok()
}

/// What a TLS error means for the run.
pub fn problem(error: &rustls::Error, address: &str) -> Problem {
    use CertificateError::*;
    use rustls::AlertDescription::{BadCertificate, CertificateExpired, CertificateRequired, UnknownCA};
    let date = |time: &UnixTime| Timestamp::from_second(time.as_secs() as i64).unwrap_or(Timestamp::MAX);
    let certificate = format!("the certificate of {address}");
    match error {
        rustls::Error::InvalidCertificate(error) => match error {
            NotValidForName | NotValidForNameContext { .. } => {
                Problem::lasting(Cause::TlsWrongName, format!("{certificate} is for another name"))
                    .shown_by([error.to_string()])
            }
            NotValidYetContext { time, not_before } => {
                let (from, now) = (date(not_before), date(time));
                Problem::doubtful(
                    Cause::ClockSkew,
                    format!("{certificate} is not yet valid: it starts at {from}, and this machine's clock says {now}"),
                )
            }
            ExpiredContext { time, not_after } => {
                let (until, now) = (date(not_after), date(time));
                Problem::lasting(
                    Cause::ClockSkew,
                    format!("{certificate} expired at {until}, and this machine's clock says {now}"),
                )
            }
            _ => Problem::lasting(
                Cause::TlsUntrusted,
                format!("{certificate} is not from the kubeconfig's authority: {error}"),
            ),
        },
        rustls::Error::AlertReceived(BadCertificate | CertificateExpired | CertificateRequired | UnknownCA) => {
            Problem::lasting(Cause::TokenExpires, format!("{address} refused the client certificate: {error}"))
        }
        rustls::Error::InvalidMessage(_) => invalid(format!("{address} does not speak TLS: {error}")),
        _ => Problem::passing(Cause::ConnectionReset, format!("TLS with {address} failed: {error}")),
    }
}

struct HostTime(Arc<dyn Host>);

impl TimeProvider for HostTime {
    fn current_time(&self) -> Option<UnixTime> {
        Some(UnixTime::since_unix_epoch(Duration::from_secs(self.0.now().as_second().try_into().ok()?)))
    }
}

impl fmt::Debug for HostTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("HostTime")
    }
}

/// For `insecure-skip-tls-verify`.
#[derive(Debug)]
struct AnyServer(WebPkiSupportedAlgorithms);

type Verified<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for AnyServer {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Verified<ServerCertVerified> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        crypto::verify_tls12_signature(message, certificate, signed, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        crypto::verify_tls13_signature(message, certificate, signed, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
