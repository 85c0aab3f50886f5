//! What the programs that the harness stands in for do, whether a subject runs them in process or for real.

use std::{future::pending, io};

use serde_json::json;

use super::kubeconfig::{OLD_PLUGIN_VERSION, PLUGIN_VERSION};
use crate::{
    fault::{
        Layer,
        stage::{Condition, Misbehaviour},
    },
    host::Output,
};

/// Runs the stand-in for `name`; none if the program is to run as it is. A removed one is [`io::ErrorKind::NotFound`].
pub async fn run(layer: &Layer, name: &str) -> io::Result<Option<Output>> {
    layer.catch_up().await;
    let stage = &layer.stage;
    let plugin = stage.cloud.plugin().filter(|plugin| plugin.command == name);
    let misbehaviour = stage.meet(&format!("struck a run of {name}"), |condition| match condition {
        Condition::Program(program, misbehaviour) if program == name => Some(misbehaviour.clone()),
        Condition::Tool(program, misbehaviour) if program.as_ref().map_or(plugin.is_none(), |tool| tool == name) => {
            Some(misbehaviour.clone())
        }
        _ => None,
    });
    let version = match misbehaviour {
        None => PLUGIN_VERSION,
        Some(Misbehaviour::OldVersion) => OLD_PLUGIN_VERSION,
        Some(Misbehaviour::Missing) => return Err(rustix::io::Errno::NOENT.into()),
        Some(Misbehaviour::Hangs) => pending().await,
        Some(Misbehaviour::Fails { code, stderr }) => {
            return Ok(Some(Output {
                code: Some(code.into()),
                stdout: Vec::new(),
                stderr: format!("{stderr}\n").into(),
            }));
        }
    };
    let Some(plugin) = plugin else { return Ok(None) };
    let lifetime = plugin.token_lifetime.0;
    let token = stage.credentials.issue_token(&plugin.token_prefix, Some(stage.clock.elapsed() + lifetime));
    let ends = stage.clock.now() + lifetime.saturating_sub(plugin.expiry_margin.0);
    let status = json!({"token": token.map_err(io::Error::other)?, "expirationTimestamp": format!("{ends:.0}")});
    let credential = json!({"kind": "ExecCredential", "apiVersion": version, "spec": {}, "status": status});
    Ok(Some(Output { code: Some(0), stdout: format!("{credential}\n").into(), stderr: Vec::new() }))
}
