//! The host, as the clouds' libraries see it. They get files, variables, programs and connections from nowhere else.

use std::{fmt, path::PathBuf, sync::Arc, time::Duration};

use bytes::Bytes;
use http::{Request, Response};
use reqsign_core::{CommandExecute, CommandOutput, Context, Env, Error, FileRead, HttpSend, Result, Sleep};
use url::Position;

use crate::{
    engine::outside::{Peer, parse_url, signing},
    host::{Host, Program},
    period::Period,
};

/// Plain HTTP is for metadata services, which are next door or not there at all.
const NEARBY: Period = Period::seconds(1);
const FAR: Period = Period::seconds(10);

/// The variables that reqsign finds by going through them all, which a host does not offer.
const SCANNED: [&str; 10] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_CREDENTIAL_EXPIRATION",
    "AWS_DEFAULT_REGION",
    "AWS_REGION",
    "AWS_ROLE_ARN",
    "AWS_ROLE_SESSION_NAME",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_STS_REGIONAL_ENDPOINTS",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
];

#[derive(Clone)]
pub struct Surroundings {
    host: Arc<dyn Host>,
    /// On top of the host's own.
    variables: Vec<(String, String)>,
}

impl Surroundings {
    pub fn context(host: Arc<dyn Host>, variables: Vec<(String, String)>) -> Context {
        let all = Self { host, variables };
        signing::context()
            .with_env(all.clone())
            .with_file_read(all.clone())
            .with_http_send(all.clone())
            .with_command_execute(all.clone())
            .with_sleep(all)
    }
}

impl fmt::Debug for Surroundings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Surroundings")
    }
}

impl Env for Surroundings {
    /// An empty variable counts as unset, as it does for the clouds' own tools.
    fn var(&self, key: &str) -> Option<String> {
        let own = self.variables.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.clone());
        own.or_else(|| self.host.variable(key)).filter(|value| !value.is_empty())
    }

    #[expect(clippy::disallowed_types, reason = "the trait asks for it, and only looks names up")]
    fn vars(&self) -> std::collections::HashMap<String, String> {
        SCANNED.iter().filter_map(|name| Some((name.to_string(), self.var(name)?))).collect()
    }

    fn home_dir(&self) -> Option<PathBuf> {
        self.var("HOME").map(PathBuf::from)
    }
}

impl FileRead for Surroundings {
    async fn file_read(&self, path: &str) -> Result<Vec<u8>> {
        let named =
            |error: std::io::Error| std::io::Error::new(error.kind(), format!("{path} cannot be read: {error}"));
        Ok(self.host.read(path.as_ref()).map_err(named)?)
    }
}

impl HttpSend for Surroundings {
    async fn http_send(&self, mut request: Request<Bytes>) -> Result<Response<Bytes>> {
        let url = parse_url(&request.uri().to_string()).map_err(Error::config_invalid)?;
        *request.uri_mut() = url[Position::BeforePath..Position::AfterQuery].parse()?;
        request.headers_mut().remove(http::header::HOST);
        let limit = if url.scheme() == "https" { FAR } else { NEARBY };
        let exchange = async { Peer::connect(&self.host, &url, limit).await?.exchange(request, FAR.0).await };
        exchange.await.map_err(|problem| Error::unexpected(problem.to_string()).set_retryable(true))
    }
}

impl CommandExecute for Surroundings {
    async fn command_execute<'a>(&'a self, program: &'a str, args: &'a [&'a str]) -> Result<CommandOutput> {
        let args = args.iter().map(|argument| argument.to_string()).collect();
        let program = Program { command: program.into(), args, env: self.variables.clone(), ..Program::default() };
        let output = self.host.run(&program).await?;
        Ok(CommandOutput { status: output.code.unwrap_or(-1), stdout: output.stdout, stderr: output.stderr })
    }
}

impl Sleep for Surroundings {
    async fn sleep(&self, duration: Duration) -> Result<()> {
        tokio::time::sleep(duration).await;
        Ok(())
    }
}
