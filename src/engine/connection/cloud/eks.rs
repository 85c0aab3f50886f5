//! An EKS token is a presigned call of STS's GetCallerIdentity, which the cluster makes to learn who signed it.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp};
use reqsign_aws_v4::{
    AssumeRoleCredentialProvider, Credential, DefaultCredentialProvider, EMPTY_STRING_SHA256, PayloadHash,
    RequestSigner, SharedConfig, StaticCredentialProvider,
};
use reqsign_core::{Context, Error, ProvideCredential, Result, SignRequest, Signer};

use super::{Arguments, Token};

const PREFIX: &str = "k8s-aws-v1.";

/// STS accepts the call for 15 minutes whatever it says, and old authenticators refuse one that says over a minute.
const STATED_LIFETIME: Duration = Duration::from_secs(60);
const LIFETIME: SignedDuration = SignedDuration::from_mins(14);

/// Where the global endpoint is.
const USUAL_REGION: &str = "us-east-1";

pub struct Request {
    cluster: String,
    region: Option<String>,
    profile: Option<String>,
    role: Option<String>,
    external_id: Option<String>,
    session_name: Option<String>,
}

impl Request {
    pub(super) fn of_cli(mut arguments: Arguments) -> Option<Self> {
        arguments.take(&["--output"]);
        let request = Self {
            cluster: arguments.take(&["--cluster-name", "--cluster-id"])?,
            region: arguments.take(&["--region"]),
            profile: arguments.take(&["--profile"]),
            // `aws eks update-kubeconfig` writes the short form.
            role: arguments.take(&["--role-arn", "--role"]),
            external_id: arguments.take(&["--external-id"]),
            session_name: Some("EKSGetTokenAuth".into()),
        };
        arguments.are_just(&["eks", "get-token"]).then_some(request)
    }

    pub(super) fn of_authenticator(mut arguments: Arguments) -> Option<Self> {
        let request = Self {
            cluster: arguments.take(&["--cluster-id", "-i"])?,
            region: arguments.take(&["--region"]),
            profile: None,
            role: arguments.take(&["--role", "-r"]),
            external_id: arguments.take(&["--external-id", "-e"]),
            session_name: arguments.take(&["--session-name", "-s"]),
        };
        arguments.are_just(&["token"]).then_some(request)
    }

    pub(super) async fn token(&self, context: &Context, now: Timestamp) -> Result<Option<Token>> {
        let Some(mut credential) = self.own_credential(context).await? else { return Ok(None) };
        let region = self.region(context).await?;
        if let Some(role) = &self.role {
            credential = self.assume(context, role, &credential, &region).await?;
        }
        let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
        let call =
            http::Request::get(format!("https://sts.{region}.{domain}/?Action=GetCallerIdentity&Version=2011-06-15"))
                .header("x-k8s-aws-id", &self.cluster)
                .extension(PayloadHash::new(EMPTY_STRING_SHA256)?);
        let (mut call, ()) = call.body(())?.into_parts();
        let signer =
            RequestSigner::new("sts", &region).with_time(reqsign_core::time::Timestamp::from_second(now.as_second())?);
        signer.sign_request(context, &mut call, Some(&credential), Some(STATED_LIFETIME)).await?;
        let session_ends = credential.expires_in.and_then(|ends| Timestamp::from_second(ends.as_second()).ok());
        Ok(Some(Token {
            value: format!("{PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(call.uri.to_string())),
            expires: session_ends.into_iter().chain([now + LIFETIME]).min(),
        }))
    }

    /// As in the CLI, a profile that is named in the arguments wins over keys in the environment.
    async fn own_credential(&self, context: &Context) -> Result<Option<Credential>> {
        let chain = DefaultCredentialProvider::builder();
        let chain = match &self.profile {
            Some(profile) => chain.with_profile(profile).no_env().no_ecs().no_imds(),
            None => chain,
        };
        chain.build().provide_credential(context).await
    }

    async fn region(&self, context: &Context) -> Result<String> {
        let shared = self.profile.iter().fold(SharedConfig::new(), |shared, profile| shared.with_profile(profile));
        let region = match &self.region {
            Some(region) => region.clone(),
            None => shared.load(context).await?.region().unwrap_or(USUAL_REGION).into(),
        };
        // It becomes part of a host name.
        let is_plain =
            !region.is_empty() && region.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
        if is_plain { Ok(region) } else { Err(Error::config_invalid(format!("`{region}` is not a region"))) }
    }

    async fn assume(&self, context: &Context, role: &str, own: &Credential, region: &str) -> Result<Credential> {
        let keys = StaticCredentialProvider::new(&own.access_key_id, &own.secret_access_key);
        let keys = own.session_token.iter().fold(keys, |keys, token| keys.with_session_token(token));
        let signer = Signer::new(context.clone(), keys, RequestSigner::new("sts", region));
        let mut provider = AssumeRoleCredentialProvider::new(role.into(), signer)
            .with_region(region.into())
            .with_regional_sts_endpoint()
            .with_role_session_name(self.session_name.clone().unwrap_or_else(|| "kubesquall".into()));
        if let Some(id) = &self.external_id {
            provider = provider.with_external_id(id.clone());
        }
        provider
            .provide_credential(context)
            .await?
            .ok_or_else(|| Error::permission_denied(format!("cannot assume {role}")))
    }
}
