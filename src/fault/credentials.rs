//! The certificates and tokens of the layer's listener. They come from the OS, whatever the seed.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use parking_lot::Mutex;
use rcgen::{
    BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};
use rustls::{RootCertStore, ServerConfig, pki_types::PrivatePkcs8KeyDer, server::WebPkiClientVerifier};

use super::eks::Keys;
use crate::wire::{BoxError, server_tls_provider};

/// The user that an accepted credential stands for.
pub const USER: &str = "admin";

const CLUSTER_NAMES: [&str; 4] =
    ["kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"];

pub enum Verdict {
    Accepted,
    Expired,
    /// No credential, or one for the cluster itself to judge, such as a service account's token.
    NotOurs,
}

pub struct Credentials {
    /// For a simulated cluster to sign its own tokens with.
    pub token_key: [u8; 32],
    /// The subject's account with the cloud.
    pub cloud_keys: Keys,
    authority: CertifiedIssuer<'static, KeyPair>,
    takes_certificates: bool,
    server: OnceLock<Arc<ServerConfig>>,
    /// Each token's end, as a time since the run began. Keyed by digest, so look-up time tells nothing of a token.
    tokens: Mutex<BTreeMap<Vec<u8>, Duration>>,
    /// Every token, to be kept out of reports.
    pub issued: Mutex<Vec<String>>,
}

impl Credentials {
    pub fn new(takes_certificates: bool) -> Result<Self, BoxError> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "kubesquall");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::DigitalSignature];
        let authority = CertifiedIssuer::self_signed(params, new_key()?)?;
        let mut token_key = [0; 32];
        getrandom::fill(&mut token_key)?;
        let cloud_keys = Keys { id: "KUBESQUALLSIMULATED0".into(), secret: random_text()?, session: random_text()? };
        let issued = Mutex::new(vec![cloud_keys.secret.clone(), cloud_keys.session.clone()]);
        let (server, tokens) = Default::default();
        Ok(Self { token_key, cloud_keys, authority, takes_certificates, server, tokens, issued })
    }

    pub fn authority_pem(&self) -> String {
        self.authority.pem()
    }

    pub fn roots(&self) -> Result<Arc<RootCertStore>, BoxError> {
        let mut roots = RootCertStore::empty();
        roots.add(self.authority.der().clone())?;
        Ok(Arc::new(roots))
    }

    /// A client certificate and its key, as PEM.
    pub fn issue_certificate(&self) -> Result<(String, String), BoxError> {
        let (certificate, key) = self.sign(CertificateParams::default(), USER, ExtendedKeyUsagePurpose::ClientAuth)?;
        Ok((certificate.pem(), key.serialize_pem()))
    }

    /// A token that is accepted until `ends`, if that is given.
    pub fn issue_token(&self, prefix: &str, ends: Option<Duration>) -> Result<String, BoxError> {
        let token = format!("{prefix}{}", random_text()?);
        self.tokens.lock().insert(fingerprint(&token), ends.unwrap_or(Duration::MAX));
        self.issued.lock().push(token.clone());
        Ok(token)
    }

    /// Ends every token that has an end.
    pub fn expire_tokens(&self) {
        self.tokens.lock().values_mut().filter(|ends| **ends < Duration::MAX).for_each(|ends| *ends = Duration::ZERO);
    }

    pub fn judge(&self, authorization: &str, has_certificate: bool, now: Duration) -> Verdict {
        let token = authorization.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        match token.and_then(|(_, token)| self.tokens.lock().get(&fingerprint(token)).copied()) {
            _ if has_certificate => Verdict::Accepted,
            Some(ends) if now < ends => Verdict::Accepted,
            Some(_) => Verdict::Expired,
            None => Verdict::NotOurs,
        }
    }

    pub(super) fn sound_server(&self) -> Result<Arc<ServerConfig>, BoxError> {
        if let Some(server) = self.server.get() {
            return Ok(server.clone());
        }
        let server = self.server(true, None)?;
        Ok(self.server.get_or_init(|| server).clone())
    }

    /// A server whose certificate may leave out the address that clients dial, or be dated ahead.
    pub(super) fn server(
        &self,
        names_loopback: bool,
        valid_from: Option<Timestamp>,
    ) -> Result<Arc<ServerConfig>, BoxError> {
        let dialled = if names_loopback { &["localhost", "127.0.0.1"][..] } else { &["10.96.0.1"] };
        let mut params = CertificateParams::new(
            CLUSTER_NAMES.iter().chain(dialled).map(|name| name.to_string()).collect::<Vec<_>>(),
        )?;
        if let Some(valid_from) = valid_from {
            params.not_before = std::time::SystemTime::from(valid_from).into();
        }
        let (certificate, key) = self.sign(params, "kube-apiserver", ExtendedKeyUsagePurpose::ServerAuth)?;
        let verifier = match self.takes_certificates {
            true => WebPkiClientVerifier::builder_with_provider(self.roots()?, server_tls_provider())
                .allow_unauthenticated()
                .build()?,
            false => WebPkiClientVerifier::no_client_auth(),
        };
        let mut config = ServerConfig::builder_with_provider(server_tls_provider())
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(verifier)
            .with_single_cert(vec![certificate.der().clone()], PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Arc::new(config))
    }

    /// A server for an outside service.
    pub fn server_for(&self, host: &str) -> Result<Arc<ServerConfig>, BoxError> {
        let params = CertificateParams::new([host.to_owned()])?;
        let (certificate, key) = self.sign(params, host, ExtendedKeyUsagePurpose::ServerAuth)?;
        let config = ServerConfig::builder_with_provider(server_tls_provider())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![certificate.der().clone()], PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
        Ok(Arc::new(config))
    }

    fn sign(
        &self,
        mut params: CertificateParams,
        name: &str,
        purpose: ExtendedKeyUsagePurpose,
    ) -> Result<(Certificate, KeyPair), BoxError> {
        params.distinguished_name.push(DnType::CommonName, name);
        params.extended_key_usages = vec![purpose];
        // Python's strict verification asks for it.
        params.use_authority_key_identifier_extension = true;
        let key = new_key()?;
        Ok((params.signed_by(&key, &self.authority)?, key))
    }
}

fn random_text() -> Result<String, getrandom::Error> {
    let mut random = [0; 24];
    getrandom::fill(&mut random)?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(random))
}

pub fn new_key() -> Result<KeyPair, rcgen::Error> {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)
}

fn fingerprint(token: &str) -> Vec<u8> {
    ring::digest::digest(&ring::digest::SHA256, token.as_bytes()).as_ref().to_vec()
}
