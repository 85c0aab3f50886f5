//! `run`: a program on the engine's own machine. It runs on every run of the plan, so it must be safe to repeat.

use std::collections::BTreeMap;

use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::Value;

use super::{Action, Loaded};
use crate::{
    cause::Class,
    engine::{
        connection::looks_secret,
        outside::tool,
        plan::Loader,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
    host::Program,
    input::Shorthand,
};

pub type Spec = Shorthand<Run>;

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Run {
    /// The program and its arguments.
    command: Vec<String>,
    /// Variables on top of the engine's own.
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// `false` if a failure is final.
    retry: Option<bool>,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    let run = match spec {
        Shorthand::Short(command) => Run { command, ..Run::default() },
        Shorthand::Full(run) => run,
    };
    for text in run.command.iter().chain(run.env.values()) {
        loader.text(text)?;
    }
    match &run.command[..] {
        [] => Err(loader.error("expected a program and its arguments")),
        [line] if line.contains(' ') && !line.contains('/') => {
            Err(loader.error("expected the program and its arguments as a list, such as `[tofu, apply]`"))
        }
        _ => Ok(Box::new(run)),
    }
}

impl Action for Run {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let name = step.fill(&self.command[0]);
            let (mut program, access) = (self.program(step, &name), step.child_environment_if_needed().await?);
            // A KUBECONFIG in the step's own `env` is meant.
            if !self.env.contains_key("KUBECONFIG") {
                program.env.extend(access.iter().flat_map(|access| access.variables()));
            }
            let mut retries = Retries::new(step);
            // Its arguments stay out of the trace, since they may hold secrets that the engine does not know.
            while let Err(problem) = step.effect(format!("run {name}"), self.attempt(step, &program)).await {
                retries.pause(problem.about(format!("program `{name}`"))).await?;
            }
            Ok(())
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        vec![format!("run {}", step.fill(&self.command[0]))]
    }
}

impl Run {
    fn program(&self, step: &Step, name: &str) -> Program {
        let kubeconfig = step.run.options.kubeconfig.as_ref().and_then(|path| std::path::absolute(path).ok());
        let kubeconfig = kubeconfig.map(|path| ("KUBECONFIG".to_owned(), path.display().to_string()));
        let own = self.env.iter().map(|(name, value)| (name.clone(), step.fill(value)));
        let env: Vec<_> = kubeconfig.into_iter().chain(own).collect();
        let secrets = env.iter().filter(|(name, _)| looks_secret(name)).map(|(_, value)| value.as_str());
        step.run.redactor.hide_secret(&Value::Null, &secrets.collect());
        Program {
            command: if name.contains('/') { step.folder().join(name) } else { name.into() },
            args: self.command[1..].iter().map(|argument| step.fill(argument)).collect(),
            env,
            folder: Some(step.folder()),
            ..Program::default()
        }
    }

    async fn attempt(&self, step: &Step, program: &Program) -> Result {
        let Some(failure) = tool::failure(&tool::run(step, program).await?) else { return Ok(()) };
        Err(if self.retry == Some(false) { Problem { class: Class::Lasting, ..failure } } else { failure })
    }
}
