//! `tofu`, as far as the engine uses it. It does what a module's `.tf.json` files say.

mod expression;
mod module;
mod providers;
mod shell;
mod state;

use std::{io, path::Path, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::{
    expression::as_text,
    module::{Module, Wanted},
    providers::Resource,
    state::{Backend, Held, State},
};
use super::{Failure, Process};
use crate::host::Output;

/// From a change to the moment that tofu knows of it. A kill in between leaves an object that the state lacks.
const CHANGE_TAKES: Duration = Duration::from_secs(1);

type Result<T> = std::result::Result<T, Error>;

enum Error {
    /// What is not modelled.
    Gap(String),
    Said {
        summary: String,
        detail: String,
        address: String,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Create,
    Update,
    Replace,
    Delete,
    Import,
}

#[derive(Serialize, Deserialize)]
struct Plan {
    /// Refreshed.
    state: State,
    changes: Vec<(Action, String)>,
    outputs: Value,
}

struct Tofu<'a> {
    process: &'a Process<'a>,
    module: &'a Module<'a>,
    backend: Backend<'a>,
}

impl Error {
    fn said(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self::Said { summary: summary.into(), detail: detail.into(), address: String::new() }
    }

    fn at(mut self, resource: &str) -> Self {
        if let Self::Said { address, .. } = &mut self {
            *address = resource.into();
        }
        self
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::said(error.to_string(), "")
    }
}

/// As Go words it.
fn dial_error(error: &io::Error) -> String {
    let why = if error.raw_os_error().is_some() { error.to_string().to_lowercase() } else { "no such host".into() };
    format!("dial tcp: {why}")
}

pub async fn run(process: &Process<'_>) -> std::result::Result<String, Failure> {
    let ran = async {
        let module = Module::read(process)?;
        Tofu { process, backend: Backend::of(process, &module)?, module: &module }.run().await
    };
    ran.await.map_err(|error| match error {
        Error::Gap(what) => process.gap(&format!("{what} in tofu")),
        Error::Said { summary, detail, address } if process.args().contains(&"-json") => {
            let diagnostic = json!({"severity": "error", "summary": summary, "detail": detail, "address": address});
            let stdout = json!({"type": "diagnostic", "diagnostic": diagnostic}).to_string().into();
            Failure(Output { code: Some(1), stdout, stderr: Vec::new() })
        }
        Error::Said { summary, detail, .. } => Failure::new(1, format!("Error: {summary}\n\n{detail}")),
    })
}

impl Tofu<'_> {
    async fn run(&self) -> Result<String> {
        let (process, backend) = (self.process, &self.backend);
        let words: Vec<&str> = process.args().into_iter().filter(|word| !word.starts_with('-')).collect();
        let done = match words[..] {
            ["plan"] => return backend.locked(self.plan()).await,
            ["output"] => return Ok(backend.read().await?.outputs.to_string()),
            ["init"] => self.init().await,
            ["apply", file] => backend.locked(self.apply(self.read(file)?)).await,
            ["import", address, id] => backend.locked(self.import(address, id)).await,
            ["state", "push", file] => backend.locked(backend.write(self.read(file)?)).await,
            ["force-unlock", id] => backend.unlock(id).await,
            _ => Err(Error::Gap(format!("this use of `{}`", words.first().unwrap_or(&"")))),
        };
        done.map(|()| String::new())
    }

    fn option(&self, prefix: &str) -> Option<&str> {
        self.process.program.args.iter().find_map(|word| word.strip_prefix(prefix))
    }

    fn read<T: serde::de::DeserializeOwned>(&self, file: &str) -> Result<T> {
        Ok(serde_json::from_slice(&self.process.host.read(&self.process.path(file))?).map_err(io::Error::from)?)
    }

    fn resource<'a>(&'a self, kind: &'a str, attributes: &'a Value) -> Resource<'a> {
        Resource { process: self.process, kind, attributes }
    }

    async fn init(&self) -> Result<()> {
        let (process, place) = (self.process, self.backend.place().as_bytes());
        let path =
            process.path(&process.variable("TF_DATA_DIR").unwrap_or(".terraform".into())).join(Path::new("backend"));
        if process.host.read(&path).is_ok_and(|earlier| earlier != place) {
            return Err(Error::said("Backend configuration changed", ""));
        }
        self.backend.read().await?;
        Ok(process.host.write(&path, place, false)?)
    }

    async fn find(&self, wanted: &Wanted, id: &str) -> Result<Held> {
        let known = self.resource(&wanted.kind, &Value::Null).imported(id)?;
        let found = self.resource(&wanted.kind, &known).refresh().await?;
        let attributes = found.ok_or_else(|| Error::said("Cannot import non-existent remote object", ""))?;
        Ok(Held { address: wanted.address.clone(), kind: wanted.kind.clone(), attributes, is_tainted: false })
    }

    async fn import(&self, address: &str, id: &str) -> Result<()> {
        let (mut state, all) = (self.backend.read().await?, self.module.resources()?);
        let wanted = all.iter().find(|wanted| wanted.address == address);
        state.resources.push(self.find(wanted.ok_or_else(|| Error::said("No such resource", address))?, id).await?);
        self.backend.write(state).await
    }

    async fn plan(&self) -> Result<String> {
        let (mut state, target) = (self.backend.read().await?, self.option("-target="));
        for held in std::mem::take(&mut state.resources) {
            let found =
                self.resource(&held.kind, &held.attributes).refresh().await.map_err(|error| error.at(&held.address))?;
            state.resources.extend(found.map(|attributes| Held { attributes, ..held }));
        }
        let (wanted, outputs) = match self.option("-destroy") {
            Some(_) => (Vec::new(), json!({})),
            None => (self.module.resources()?, self.module.outputs()?),
        };
        let surplus = state.resources.iter().rev().filter(|held| wanted.iter().all(|one| one.address != held.address));
        let mut changes: Vec<_> = surplus.map(|held| (Action::Delete, held.address.clone())).collect();
        let mut messages: Vec<_> = changes.iter().map(|(action, address)| message(*action, address, false)).collect();
        for one in wanted.iter().filter(|one| target.is_none_or(|target| target == one.address)) {
            let mut held = state.resources.iter().find(|held| held.address == one.address).cloned();
            let mut imports = self.module.blocks["import"].as_array().into_iter().flatten();
            let import = imports.find(|block| held.is_none() && block["to"] == one.address);
            if let Some(block) = import {
                held = Some(self.find(one, &as_text(&block["id"])).await?);
            }
            let action = match &held {
                None => Action::Create,
                Some(held) if held.attributes == one.attributes && import.is_some() => Action::Import,
                Some(held) if held.attributes == one.attributes && !held.is_tainted => continue,
                Some(held)
                    if held.is_tainted
                        || self.resource(&held.kind, &held.attributes).must_be_replaced(&one.attributes) =>
                {
                    Action::Replace
                }
                Some(_) => Action::Update,
            };
            messages.push(message(action, &one.address, held.is_some_and(|held| held.is_tainted)));
            changes.push((action, one.address.clone()));
        }
        if outputs != state.outputs && (outputs != json!({}) || !state.outputs.is_null()) {
            messages.push(json!({"type": "outputs", "outputs": {"all": {"action": "update"}}}).to_string());
        }
        if let Some(file) = self.option("-out=") {
            let plan = json!(Plan { state, changes, outputs }).to_string();
            self.process.host.write_private(&self.process.path(file), plan.as_bytes())?;
        }
        Ok(messages.join("\n"))
    }

    async fn apply(&self, Plan { mut state, changes, outputs }: Plan) -> Result<()> {
        if self.backend.read().await?.serial != state.serial {
            return Err(Error::said("Saved plan is stale", ""));
        }
        let only_deletes = changes.iter().all(|(action, _)| *action == Action::Delete);
        let (wanted, mut done) = (if only_deletes { Vec::new() } else { self.module.resources()? }, Ok(()));
        let clock = self.process.cluster.clock();
        for (action, address) in &changes {
            let wanted = wanted.iter().find(|one| one.address == *address);
            done = self.change(&mut state, *action, address, wanted).await.map_err(|error| error.at(address));
            if done.is_err() {
                break;
            }
            clock.sleep(CHANGE_TAKES).await;
        }
        if done.is_ok() {
            state.outputs = outputs;
        }
        done.and(self.backend.write(state).await)
    }

    async fn change(&self, state: &mut State, action: Action, address: &str, wanted: Option<&Wanted>) -> Result<()> {
        let at = state.resources.iter().position(|held| held.address == address);
        if let Some(held) = at.filter(|_| action != Action::Update).map(|at| &state.resources[at]) {
            self.resource(&held.kind, &held.attributes).delete().await?;
            state.resources.retain(|held| held.address != address);
        }
        let Some(Wanted { kind, attributes, provisioners, .. }) = wanted else { return Ok(()) };
        if action != Action::Import {
            self.resource(kind, attributes).write(action != Action::Update).await?;
        }
        let mut provisioned = Ok(());
        for provisioner in provisioners.iter().filter(|_| action != Action::Update) {
            if provisioned.is_ok() {
                provisioned = shell::provision(self.process, provisioner).await;
            }
        }
        let held = Held {
            address: address.into(),
            kind: kind.clone(),
            attributes: attributes.clone(),
            is_tainted: provisioned.is_err(),
        };
        match at.filter(|_| action == Action::Update) {
            Some(at) => state.resources[at] = held,
            None => state.resources.push(held),
        }
        provisioned
    }
}

fn message(action: Action, address: &str, is_tainted: bool) -> String {
    let resource = json!({"addr": address, "resource_type": address.split('.').next()});
    let change = json!({"resource": resource, "action": action, "reason": is_tainted.then_some("tainted")});
    json!({"type": "planned_change", "change": change}).to_string()
}
