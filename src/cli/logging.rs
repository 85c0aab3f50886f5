//! Spans and events on stderr, as `RUST_LOG` asks.

use tracing_subscriber::{
    EnvFilter, filter,
    fmt::{self, format::FmtSpan},
    prelude::*,
};

pub fn start() {
    if std::env::var_os(EnvFilter::DEFAULT_ENV).is_none() {
        return;
    }
    // The libraries log headers and bodies, which hold tokens and Secrets.
    let is_ours = filter::filter_fn(|metadata| metadata.target().starts_with("kubesquall"));
    let lines = fmt::layer().with_writer(std::io::stderr).with_span_events(FmtSpan::NEW | FmtSpan::CLOSE);
    tracing_subscriber::registry().with(EnvFilter::from_default_env()).with(is_ours).with(lines).init();
}
