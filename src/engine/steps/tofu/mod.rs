//! `tofu`: a module of OpenTofu or Terraform, applied in a folder and an environment of the step's own.

mod converge;

use std::{collections::BTreeMap, path::Path};

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::converge::{Goal, Session};
use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        connection::looks_secret,
        outside::{
            archive::plain,
            attempts::retrying,
            files::{self, Difference, unwritable},
            settings::{bad_input, names},
            tofu::Tofu,
        },
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
    host::Program,
};

const VARIABLES_FILE: &str = "kubesquall.auto.tfvars.json";
const BACKEND_FILE: &str = "kubesquall_override.tf.json";

/// The endings of files that tofu reads, so that one that has left the module must leave its copy.
const SOURCES: [&str; 6] = [".tf", ".tf.json", ".tofu", ".tofu.json", ".tfvars", ".tfvars.json"];

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// The module's folder.
    module: String,
    /// The subfolder to run in.
    root: Option<String>,
    /// A name or a path; `tofu` by default.
    program: Option<String>,
    /// The module's variables.
    #[serde(default)]
    variables: Map<String, Value>,
    /// Variables that get 32 random characters once.
    #[serde(default, deserialize_with = "names")]
    #[schemars(with = "crate::input::OneOrMany")]
    generate: Vec<String>,
    /// Environment variables, such as credentials.
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// One type of backend, with its settings.
    #[serde(default)]
    backend: BTreeMap<String, Map<String, Value>>,
    /// A folder of providers, used instead of a registry.
    plugins: Option<String>,
    /// Whether it gets a `KUBECONFIG` for the plan's cluster.
    #[serde(default)]
    cluster: bool,
    /// The output that holds the path of a kubeconfig, which the rest of the plan then uses.
    kubeconfig: Option<String>,
    /// By address, the id with which to import what a killed run may have made.
    #[serde(default)]
    adopt: BTreeMap<String, String>,
    /// Whether a plan that deletes or replaces something may be applied.
    #[serde(default)]
    deletes: bool,
    /// Whether `--destroy` leaves it alone.
    #[serde(default)]
    keep: bool,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    loader.texts(&spec)?;
    if spec.backend.len() > 1 {
        return Err(loader.error("expected one type of `backend`, such as `{s3: {bucket: …}}`"));
    } else if let Some(both) = spec.generate.iter().find(|name| spec.variables.contains_key(*name)) {
        return Err(loader.error(format!("`{both}` is in both `variables` and `generate`")));
    }
    Ok(Box::new(spec))
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let spec = step.filled(self)?;
            let outputs = spec.converge(step, Goal::Apply).await?;
            let text_of =
                |output: &Value| output["value"].as_str().map_or_else(|| output["value"].to_string(), String::from);
            for (name, output) in &outputs {
                match output["sensitive"] == true {
                    true => step.secret_output(name, &text_of(output)),
                    false => step.output(name, &text_of(output)),
                }
            }
            let Some(name) = &spec.kubeconfig else { return Ok(()) };
            let path = outputs
                .get(name)
                .map(text_of)
                .ok_or_else(|| bad_input(format!("the module has no output `{name}`")))?;
            step.use_kubeconfig(&spec.working_folder(step)?.join(path))
        })
    }

    fn undo<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            // A state that we have never applied may well be someone else's.
            if self.keep || !converge::has_applied(step) {
                return Ok(());
            }
            step.filled(self)?.converge(step, Goal::Destroy).await.map(drop)
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        vec![format!("apply the module {}, if its plan has changes", step.fill(&self.module))]
    }
}

impl Spec {
    /// Gives the module's outputs.
    async fn converge(&self, step: &Step, goal: Goal) -> Result<Map<String, Value>> {
        let folder = self.prepare(step, goal)?;
        let mut program = Program { folder: Some(folder), ..self.program(step) };
        let access = if self.cluster { Some(step.child_environment().await?) } else { None };
        program.env.extend(access.iter().flat_map(|access| access.variables()));
        let plugins = self.plugins.as_ref().map(|plugins| step.folder().join(plugins));
        let session =
            Session { tofu: Tofu { step, program }, goal, plugins, adopt: &self.adopt, deletes: self.deletes };
        retrying(step, |_| session.attempt()).await
    }

    fn working_folder(&self, step: &Step) -> Result<std::path::PathBuf> {
        let root = plain(Path::new(self.root.as_deref().unwrap_or_default()));
        Ok(step.own_folder().join("module").join(root.ok_or_else(|| bad_input("expected a `root` within the module"))?))
    }

    /// Brings the copy of the module up to date, and gives the folder to run in.
    fn prepare(&self, step: &Step, goal: Goal) -> Result<std::path::PathBuf> {
        let (host, copy, folder) = (step.host(), step.own_folder().join("module"), self.working_folder(step)?);
        // What is destroyed is what was applied.
        if goal == Goal::Apply || host.list(&folder).is_err() {
            let files = files::read(host, &step.folder().join(&self.module))?;
            let is_source = |name: &Path| SOURCES.iter().any(|ending| name.to_string_lossy().ends_with(ending));
            if let Some(state) = files.keys().find(|name| name.ends_with("terraform.tfstate")) {
                return Err(Problem::lasting(
                    Cause::Leftover,
                    format!("{} has a state of its own, {}", self.module, state.display()),
                )
                .advising("Move that state to a backend, and name the backend in the module or the step."));
            } else if !files.keys().any(|name| is_source(name) && copy.join(name).parent() == Some(&folder)) {
                return Err(bad_input(format!("{} holds no module", self.module)));
            }
            Difference::between(host, &copy, &files, is_source).make_up(host)?;
        }
        let mut variables = self.variables.clone();
        for name in &self.generate {
            variables.insert(name.clone(), generated(step, name)?.into());
        }
        let backend =
            (!self.backend.is_empty()).then(|| (BACKEND_FILE, json!({"terraform": {"backend": self.backend}})));
        for (name, content) in backend.into_iter().chain([(VARIABLES_FILE, variables.into())]) {
            let path = folder.join(name);
            host.write_private(&path, content.to_string().as_bytes()).map_err(unwritable(&path))?;
        }
        Ok(folder)
    }

    fn program(&self, step: &Step) -> Program {
        let settings = self.backend.values().flatten().filter_map(|(name, value)| Some((name, value.as_str()?)));
        let named = self.env.iter().map(|(name, value)| (name, value.as_str())).chain(settings);
        step.run
            .redactor
            .hide_secret(&Value::Null, &named.filter(|(name, _)| looks_secret(name)).map(|(_, value)| value).collect());
        let data = step.own_folder().join("data").display().to_string();
        let fixed =
            [("TF_DATA_DIR", data.as_str()), ("TF_IN_AUTOMATION", "1"), ("TF_INPUT", "0"), ("CHECKPOINT_DISABLE", "1")];
        // The user's shell may hold these for other work.
        let cleared = ["TF_WORKSPACE", "TF_CLI_ARGS", "TF_CLI_ARGS_init", "TF_CLI_ARGS_plan", "TF_CLI_ARGS_apply"];
        let own =
            fixed.into_iter().chain(cleared.map(|name| (name, ""))).map(|(name, value)| (name.into(), value.into()));
        let name = self.program.as_deref().unwrap_or("tofu");
        Program {
            command: if name.contains('/') { step.folder().join(name) } else { name.into() },
            env: own.chain(self.env.clone()).collect(),
            ..Program::default()
        }
    }
}

fn generated(step: &Step, name: &str) -> Result<String> {
    let memory = format!("generated {name}");
    let value = match step.recall(&memory) {
        Some(value) => value,
        None => {
            let value = step.new_password();
            step.remember(&memory, &value)?;
            value
        }
    };
    step.secret_output(name, &value);
    Ok(value)
}
