//! How EKS judges a token: its authenticator checks the form of the call inside, and STS the signature.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::TimeZone};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ring::{digest, hmac};
use url::Url;

const PREFIX: &str = "k8s-aws-v1.";
const LONGEST: usize = 4096;
const LIFETIME: SignedDuration = SignedDuration::from_mins(15);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

const PARAMETERS: [&str; 9] = [
    "Action",
    "Version",
    "X-Amz-Algorithm",
    "X-Amz-Credential",
    "X-Amz-Date",
    "X-Amz-Expires",
    "X-Amz-Security-Token",
    "X-Amz-Signature",
    "X-Amz-SignedHeaders",
];

/// The session credentials of the one identity that the cluster lets in.
pub struct Keys {
    pub id: String,
    pub secret: String,
    pub session: String,
}

impl Keys {
    /// Whether `token` was signed with these for `cluster`, within the last 15 minutes.
    pub fn accept(&self, token: &str, cluster: &str, now: Timestamp) -> bool {
        token.len() <= LONGEST && self.check(token, cluster, now) == Some(true)
    }

    fn check(&self, token: &str, cluster: &str, now: Timestamp) -> Option<bool> {
        let url =
            Url::parse(&String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(token.strip_prefix(PREFIX)?).ok()?).ok()?)
                .ok()?;
        let host = url.host_str()?;
        let region = match host {
            "sts.amazonaws.com" => "us-east-1",
            regional => regional.strip_prefix("sts.")?.strip_suffix(".amazonaws.com")?,
        };
        let mut query: BTreeMap<String, String> = url.query_pairs().into_owned().collect();
        let is_well_formed = url.scheme() == "https"
            && url.path() == "/"
            && url.query_pairs().count() == PARAMETERS.len()
            && PARAMETERS.iter().all(|name| query.contains_key(*name));
        let signature = query.remove("X-Amz-Signature").filter(|_| is_well_formed)?;
        let date = &query["X-Amz-Date"];
        let signed_at = DateTime::strptime("%Y%m%dT%H%M%SZ", date).ok()?.to_zoned(TimeZone::UTC).ok()?.timestamp();
        let scope = format!("{}/{region}/sts/aws4_request", date.get(..8)?);

        let pairs = query.iter().map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, ESCAPED)));
        let (pairs, headers) = (pairs.collect::<Vec<_>>().join("&"), "host;x-k8s-aws-id");
        let call = format!("GET\n/\n{pairs}\nhost:{host}\nx-k8s-aws-id:{cluster}\n\n{headers}\n{}", sha256(""));
        let signed = format!("AWS4-HMAC-SHA256\n{date}\n{scope}\n{}", sha256(&call));
        let chain = |key: Vec<u8>, part: &str| {
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes()).as_ref().to_vec()
        };
        let expected = scope.split('/').chain([&*signed]).fold(format!("AWS4{}", self.secret).into_bytes(), chain);
        Some(
            hex(&expected) == signature
                && query["Action"] == "GetCallerIdentity"
                && query["X-Amz-Credential"] == format!("{}/{scope}", self.id)
                && query["X-Amz-Security-Token"] == self.session
                && query["X-Amz-SignedHeaders"] == headers
                && query["X-Amz-Expires"].parse::<u16>().ok()? <= 900
                && now.duration_since(signed_at).abs() <= LIFETIME,
        )
    }
}

fn sha256(text: &str) -> String {
    hex(digest::digest(&digest::SHA256, text.as_bytes()).as_ref())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
