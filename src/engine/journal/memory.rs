//! A step's part of the journal: the gate for its effects, and what it keeps from one run to the next.

use std::time::Duration;

use ring::digest::{Context, SHA256};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{End, Journal, Record, Safety, StepPast, record::Output};
use crate::{
    engine::{outside::settings::hex, problem::Result, references::Reference, step::Step},
    trace::{Event, StepState},
};

impl Step {
    pub fn journal(&self) -> &Journal {
        self.run.open_journal().expect("a step starts only once the journal is open")
    }

    /// What the journal says of this step.
    pub fn past<T: Default>(&self, read: impl FnOnce(&StepPast) -> T) -> T {
        self.journal().past(|past| past.steps.get(self.name()).map(read).unwrap_or_default())
    }

    /// The gate. Everything that changes the world is done inside a call to this, and only once that is on record.
    pub async fn effect<T>(&self, what: String, act: impl Future<Output = Result<T>>) -> Result<T> {
        self.gate(what, false, Safety::Durable, act).await
    }

    /// An effect whose answer is given only once. It is durable before anything else happens; `recall(key)` gives it.
    pub async fn effect_once<T: Serialize>(
        &self,
        what: String,
        key: &str,
        act: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let answer = self.effect(what, act).await?;
        let keepsake = Record::Keepsake { step: self.name().into(), key: key.into(), value: json!(answer) };
        if let Err(problem) = self.journal().write(keepsake, Safety::Durable) {
            self.journal().state.lock().unstoppable.insert(self.name().into());
            self.note(&format!("{problem}; going on, since stopping would lose an answer that is given only once"));
        }
        Ok(answer)
    }

    pub(in crate::engine) async fn gate<T>(
        &self,
        what: String,
        in_cluster: bool,
        safety: Safety,
        act: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (journal, step, what) = (self.journal(), || self.name().to_owned(), self.run.quotable(&what));
        let effect = {
            let mut state = journal.state.lock();
            state.effects += 1;
            state.effects
        };
        self.insist(Record::Intent { step: step(), effect, what: what.clone(), in_cluster }, safety)?;
        self.host().record(Event::Effect { step: step(), what });
        let number = self.host().before_effect().await;
        let result = act.await;
        self.host().after_effect(number).await;
        journal.mention(Record::Result { step: step(), effect, succeeded: result.is_ok() });
        result
    }

    /// Writes a record without which the step must not go on, unless it has something to save elsewhere.
    pub(super) fn insist(&self, record: Record, safety: Safety) -> Result {
        let written = self.journal().write(record, safety);
        if self.journal().state.lock().unstoppable.contains(self.name()) { Ok(()) } else { written }
    }

    /// What this step remembered under `key`, in this run or an earlier one.
    pub fn recall<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.past(|own| T::deserialize(own.memory.get(key).or(own.keepsakes.get(key))?).ok())
    }

    /// Keeps a value for later runs. It is durable when this returns.
    pub fn remember<T: Serialize + ?Sized>(&self, key: &str, value: &T) -> Result {
        let value = json!(value);
        if self.past(|own| own.memory.get(key).unwrap_or(&Value::Null) == &value) {
            return Ok(());
        }
        self.insist(Record::Memory { step: self.name().into(), key: key.into(), value }, Safety::Durable)
    }

    pub fn forget(&self, key: &str) -> Result {
        if self.past(|own| own.keepsakes.contains_key(key)) {
            let retire = Record::Keepsake { step: self.name().into(), key: key.into(), value: Value::Null };
            self.insist(retire, Safety::Durable)?;
        }
        self.remember(key, &Value::Null)
    }

    pub(in crate::engine) fn journal_output(&self, key: &str, value: &str, secret: bool) {
        let output = Output { value: value.into(), secret };
        if !self.past(|own| own.outputs.get(key) == Some(&output)) {
            self.journal().mention(Record::Output { step: self.name().into(), key: key.into(), output });
        }
    }

    pub(in crate::engine) fn journal_start(&self) -> Result {
        let declared = &self.run.plan.0.inputs;
        let public = |wanted: Reference| match &wanted {
            Reference::Input(name) if !declared[name].secret => Some((name.clone(), self.run.look_up(&wanted)?)),
            _ => None,
        };
        let inputs = self.run.wanted_by(self.declared()).into_iter().filter_map(public).collect();
        self.insist(Record::Start { step: self.name().into(), inputs }, Safety::Written)
    }

    pub(in crate::engine) fn journal_end(
        &self,
        state: StepState,
        detail: &str,
        took: Duration,
        cluster: Option<String>,
    ) {
        if self.journal().is_kept() {
            let (detail, millis) = (self.run.quotable(detail), took.as_millis() as u64);
            let end =
                End { state, detail, millis, digest: self.digest(true), public_digest: self.digest(false), cluster };
            // A step whose end is not on record is only run again.
            let _ = self.journal().write(Record::End { step: self.name().into(), end }, Safety::Durable);
        }
    }

    /// Its last end, if it was done as it is now written and with the inputs that it now has. Secret inputs count
    /// only if they are all known, which they are in a run.
    pub(in crate::engine) fn done_as_it_is(&self) -> Option<End> {
        let lacks_some = !self.run.lacking(self.run.wanted_by(self.declared())).is_empty();
        let is_same = |end: &End| match lacks_some {
            true => end.public_digest == self.digest(false),
            false => end.digest == self.digest(true),
        };
        self.past(|own| own.end.clone()).filter(|end| end.state == StepState::Done && is_same(end))
    }

    fn digest(&self, with_secrets: bool) -> String {
        let (declared, plan, mut digest) = (self.declared(), &self.run.plan.0, Context::new(&SHA256));
        let is_secret = |used: &Reference| matches!(used, Reference::Input(name) if plan.inputs[name].secret);
        let counts = |used: &&Reference| with_secrets || !self.run.resolved([(*used).clone()]).iter().any(is_secret);
        let used: Vec<_> = declared.uses.iter().filter(counts).map(|used| self.run.look_up(used)).collect();
        digest.update(json!([declared.text, declared.namespace, used]).to_string().as_bytes());
        declared.action.objects().iter().for_each(|object| digest.update(&object.body()));
        hex(digest.finish().as_ref())
    }
}
