//! Finding out what a webhook's `clientConfig` leads to.

use std::{net::IpAddr, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use http::Uri;
use rustls::pki_types::{CertificateDer, pem::PemObject};

use super::https::{Post, UNKNOWN_AUTHORITY};
use crate::{
    sim::{
        json::Json,
        runtime::Unreachable,
        status::{Result, Status},
        world::World,
    },
    trace::Event,
};

const TIMED_OUT: &str = "context deadline exceeded";

pub struct Webhook<'a> {
    /// Tells it from the others that one write calls.
    pub id: &'a str,
    pub client: &'a Json,
    /// The versions of the review that it takes, best first.
    pub versions: &'a Json,
    pub seconds: i64,
}

/// Why a webhook gave no usable answer.
#[derive(Clone)]
pub enum Failure {
    Setup(String),
    Call(String),
    Nonsense(String),
    Patch(String),
}

impl World {
    /// Sends a review that has its `kind` and `request`. A backend that is only simulated gives no answer.
    /// The outer error ends the write, whatever the webhook's failure policy.
    pub fn call_webhook(&mut self, webhook: &Webhook, mut review: Json) -> Result<Result<Option<Json>, Failure>> {
        let bundle = STANDARD.decode(webhook.client["caBundle"].str()).unwrap_or_default();
        let roots: Vec<CertificateDer> = CertificateDer::pem_slice_iter(&bundle).flatten().collect();
        if roots.is_empty() && !bundle.is_empty() {
            let why = "unable to load root certificates: unable to parse bytes as PEM block";
            return Ok(Err(Failure::Setup(why.into())));
        }
        let timeout = Duration::from_secs(webhook.seconds.clamp(1, 30) as u64);
        let query = format!("?timeout={}s", timeout.as_secs());
        let Some(url) = webhook.client["url"].as_str() else {
            return self.call_service(webhook, &bundle, timeout, &query);
        };
        let Some(uri) = url.parse::<Uri>().ok().filter(is_loopback) else {
            return Err(Status::not_modelled(&format!("calls to a webhook that is not on loopback, such as {url}")));
        };
        let url = format!("{url}{}{query}", if uri.path() == "/" && !url.ends_with('/') { "/" } else { "" });
        let group = if review["kind"] == "AdmissionReview" { "admission.k8s.io" } else { "apiextensions.k8s.io" };
        let version =
            webhook.versions.items().iter().map(Json::str).find(|version| matches!(*version, "v1" | "v1beta1"));
        review.set("apiVersion", format!("{group}/{}", version.unwrap_or("v1")));
        review.at("request").set("uid", self.new_uid());
        let timed_out = failed_post(&url, TIMED_OUT);
        Ok(self.reply(webhook.id, Some(Post { url, uri, roots, review }), timeout, timed_out)?.map(Some))
    }

    fn call_service(
        &mut self,
        webhook: &Webhook,
        bundle: &[u8],
        timeout: Duration,
        query: &str,
    ) -> Result<Result<Option<Json>, Failure>> {
        let service = &webhook.client["service"];
        let (namespace, name, port) = (service["namespace"].str(), service["name"].str(), service["port"].int());
        let url = format!("https://{name}.{namespace}.svc:{port}{}{query}", service["path"].as_str().unwrap_or("/"));
        let why = match self.reach(namespace, name, port) {
            Err(Unreachable::NoService) => format!("service {name:?} not found"),
            Err(Unreachable::NoSuchPort) => format!("no service port {port} found for service {name:?}"),
            Err(Unreachable::NoEndpoints) => format!("no endpoints available for service {name:?}"),
            Err(Unreachable::Refused(address)) => format!("dial tcp {address}: connect: connection refused"),
            Err(Unreachable::TimesOut(_)) => {
                return Ok(self.reply(webhook.id, None, timeout, failed_post(&url, TIMED_OUT))?.map(Some));
            }
            Ok(()) if bundle.is_empty() && !self.config.assume => UNKNOWN_AUTHORITY.into(),
            Ok(()) => {
                if bundle.is_empty() {
                    let detail = format!("the CA of the webhooks behind service {namespace}/{name} has been injected");
                    self.record_once(Event::Assumption { detail });
                }
                return Ok(Ok(None));
            }
        };
        Ok(Err(failed_post(&url, &why)))
    }
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

pub(super) fn failed_post(url: &str, why: &str) -> Failure {
    Failure::Call(format!("Post {url:?}: {why}"))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("https://127.0.0.1:8443/a", true)]
    #[case("https://[::1]:8443", true)]
    #[case("https://localhost", true)]
    #[case("https://localhost.example.test", false)]
    #[case("https://127.0.0.1@example.test", false)]
    #[case("https://192.0.2.1", false)]
    fn tells_loopback_from_the_rest(#[case] url: &str, #[case] expected: bool) {
        assert_eq!(is_loopback(&url.parse().unwrap()), expected);
    }
}
