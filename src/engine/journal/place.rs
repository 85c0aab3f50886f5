//! Which journal is this run's: there is one for each plan and cluster.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::{Journal, Past, read, unusable, unwritable};
use crate::engine::{
    folder::absolute,
    plan::Journaling,
    problem::Result,
    references::Reference,
    runner::{Errand, Run},
};

impl Run {
    /// Opens it, the first time. The inputs that the plan's `instance` uses must be known.
    pub fn open_journal(&self) -> Result<&Journal> {
        self.journal.get_or_init(|| self.find_journal()).as_ref().map_err(Clone::clone)
    }

    fn find_journal(&self) -> Result<Journal> {
        let plan = &self.plan.0;
        let instance = plan.instance.as_ref().map(|text| self.fill(text));
        let folder = self.options.state.as_deref().map_or_else(|| self.usual_folder(instance.as_deref()), absolute);
        let adopt = |past| self.adopt(past, instance.clone(), &folder);
        let in_memory = |past| Journal::in_memory(self.host.clone(), folder.clone(), past);
        let open = || Journal::open(self.host.clone(), folder.clone(), adopt);
        let journal = match (self.errand, plan.journaling) {
            (Errand::Look, _) => in_memory(adopt(read(&*self.host, &folder)?)?),
            (_, Journaling::Needless) => in_memory(Past::default()),
            (Errand::Bootstrap, _) if !self.options.policy.journal => in_memory(Past::default()),
            (_, Journaling::Helpful) => open().unwrap_or_else(|problem| {
                self.note(&format!("{problem}; a Job that has expired may run again"));
                in_memory(Past::default())
            }),
            (_, Journaling::Required) => open()?,
        };
        if self.errand != Errand::Look {
            plan.folder.unpack(&*self.host, &folder).map_err(|error| unwritable(&folder, &error))?;
        }
        if journal.is_kept() {
            // A killed run could not remove its children's credentials. If this fails, so will writing new ones.
            let _ = self.host.remove(&folder.join(crate::engine::connection::CHILDREN));
        }
        if let Some(path) = journal.past(|past| past.kubeconfig.clone()) {
            self.connection.use_kubeconfig(&path);
        }
        Ok(journal)
    }

    /// A cluster is known by its address. One that has no kubeconfig yet is known by where that will be.
    fn usual_folder(&self, instance: Option<&str>) -> PathBuf {
        let variable = |name| self.host.variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let home = variable("XDG_STATE_HOME").or_else(|| Some(variable("HOME")?.join(".local/state")));
        let all = absolute(&home.map_or(".kubesquall".into(), |home| home.join("kubesquall")));
        let plan = &self.plan.0.identity;
        let name = Path::new(plan).file_stem().unwrap_or_default().to_string_lossy();
        let name: String = name.chars().filter(|letter| letter.is_alphanumeric() || *letter == '-').take(40).collect();
        let folder = |key: &str| all.join(format!("{name}-{:016x}", xxh3_64(format!("{plan}\n{key}").as_bytes())));
        if let Some(instance) = instance {
            return folder(instance);
        }
        let awaited = folder(&self.connection.whereabouts());
        let Some(server) = self.connection.server() else { return awaited };
        let is_begun = |past: Past| !past.steps.is_empty() && past.cluster.is_none_or(|known| known.server == server);
        if read(&*self.host, &awaited).map_or(true, is_begun) { awaited } else { folder(&server) }
    }

    /// A plan that has moved is known by its steps.
    fn adopt(&self, past: Past, instance: Option<String>, folder: &Path) -> Result<Past> {
        let plan = self.plan.0.identity.clone();
        let shared = self.plan.steps().filter(|name| past.steps.contains_key(*name)).count();
        let owner = match &past.instance {
            _ if past.steps.is_empty() => None,
            _ if past.plan != plan && shared < past.steps.len() => Some(format!("another plan, {}", past.plan)),
            Some(other) if past.instance != instance => Some(format!("another instance of the plan, `{other}`")),
            _ => None,
        };
        match owner {
            Some(owner) => Err(unusable(folder, format!("belongs to {owner}")).advising(super::cluster::SEPARATE)),
            None => Ok(Past { plan, instance, ..past }),
        }
    }

    /// Takes a step's outputs from an earlier run, where it does not give them anew.
    pub fn recall_outputs(&self, past: &Past, step: &str) {
        for (key, output) in past.steps.get(step).into_iter().flat_map(|step| &step.outputs) {
            if output.secret {
                self.redactor.hide(&output.value);
            }
            self.outputs.lock().insert(Reference::output(step, key), output.value.clone());
        }
    }
}
