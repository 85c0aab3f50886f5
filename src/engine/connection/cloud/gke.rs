//! A GKE token is an OAuth access token of Google's.

use jiff::{SignedDuration, Timestamp};
use reqsign_core::{Context, ProvideCredential, Result};
use reqsign_google::{
    Credential, EnvCredentialProvider, ServiceAccountTokenCredentialProvider, VmMetadataCredentialProvider,
    WellKnownCredentialProvider,
};

use super::{Arguments, Token};

/// Without the second, the cluster knows a service account by its number and not by its address.
const SCOPES: &str = "https://www.googleapis.com/auth/cloud-platform https://www.googleapis.com/auth/userinfo.email";

pub struct Request;

impl Request {
    pub(super) fn of_plugin(arguments: Arguments) -> Option<Self> {
        arguments.are_just(&[]).then_some(Self)
    }

    pub(super) async fn token(&self, context: &Context, now: Timestamp) -> Result<Option<Token>> {
        if let Some(value) = context.env_var("CLOUDSDK_AUTH_ACCESS_TOKEN").filter(|value| !value.is_empty()) {
            return Ok(Some(Token { value, expires: None }));
        }
        let mut credential = default_credential(context).await?;
        if let Some(account) =
            credential.as_ref().filter(|found| !found.has_token()).and_then(Credential::service_account)
        {
            let mut exchange = ServiceAccountTokenCredentialProvider::new(account.clone()).with_scope(SCOPES);
            if let Some(uri) = account.token_uri() {
                exchange = exchange.with_token_uri(uri)?;
            }
            credential = exchange.provide_credential(context).await?;
        }
        Ok(credential.as_ref().and_then(Credential::token).map(|token| {
            // The library dates it by the wall clock. Whole minutes carry over to the host's without a trace of that.
            let left =
                token.expires_at().map(|ends| ends.as_second() - reqsign_core::time::Timestamp::now().as_second());
            let expires = left.and_then(|left| now.checked_add(SignedDuration::from_mins((left - 2) / 60)).ok());
            Token { value: token.access_token().into(), expires }
        }))
    }
}

/// The library's own chain goes on after an error, which would hide it and might end at another identity.
async fn default_credential(context: &Context) -> Result<Option<Credential>> {
    if let Some(named) = EnvCredentialProvider::new().with_scope(SCOPES).provide_credential(context).await? {
        return Ok(Some(named));
    }
    let saved = WellKnownCredentialProvider::new().with_scope(SCOPES).provide_credential(context).await?;
    if saved.is_some() || context.env_var("NO_GCE_CHECK").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        return Ok(saved);
    }
    // Off Google's machines, there is no such service to answer.
    Ok(VmMetadataCredentialProvider::new().provide_credential(context).await.ok().flatten())
}
