//! The one path of every write, a client's or a controller's: default, admit, validate, store.

mod address;
mod component;
mod create;
mod delete;
mod edit;
mod pods;
mod scale;
mod seed;
mod strict;
mod update;

pub use component::Component;
pub use delete::{DeleteOptions, Deletion, Propagation};
pub use edit::Edit;
pub use scale::scale_of;
pub use strict::{FieldValidation, Received};

use super::{
    admission,
    auth::User,
    custom::definition,
    json::Json,
    kinds::{self, validation::field::is_blank},
    patch::managed::Manager,
    registry::{ResourceType, split_api_version},
    resource::{CRDS, Resource, SERVICES},
    status::{Result, Status},
    world::World,
};

/// etcd refuses a larger value.
const LARGEST_OBJECT: usize = 1_572_864;
/// Its client refuses to send a larger one.
const LARGEST_MESSAGE: usize = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Create,
    Update,
    Delete,
}

/// A write on its way to the store.
pub struct Attempt<'a> {
    pub operation: Operation,
    pub resource: &'a Resource,
    /// The API version that the request names.
    pub version: &'a str,
    pub subresource: &'a str,
    pub namespace: &'a str,
    pub user: &'a User,
    pub dry_run: bool,
    /// Whether the request is for a whole collection, and so names no object.
    pub is_collective: bool,
    /// What is stored now; none for a creation.
    pub old: Option<&'a Json>,
    /// The object before it was decoded, if a client sent it.
    pub sent: &'a Json,
    /// Sent back as `Warning` headers.
    pub warnings: Vec<String>,
}

impl Attempt<'_> {
    /// `object` with the empty lists and maps that were sent for it. They are never stored or shown, but a few of Go's
    /// comparisons tell them from absent ones.
    pub fn with_empties(&self, object: &Json) -> Json {
        fn restored(decoded: &Json, sent: &Json) -> Json {
            if decoded.is_same(sent) {
                return decoded.clone();
            } else if let Some(items) = decoded.as_array() {
                return items.iter().enumerate().map(|(index, item)| restored(item, &sent[index])).collect();
            }
            let mut object = decoded.clone();
            for (key, member) in sent.entries().filter(|(_, member)| matches!(member, Json::Array(_) | Json::Object(_)))
            {
                match decoded.get(key) {
                    Some(inner) => object.set(key, restored(inner, member)),
                    None if is_blank(member) => object.set(key, member),
                    None => {}
                }
            }
            object
        }
        restored(object, self.sent)
    }
}

/// Who writes to which resource, and how. Objects go in and come out in the version that `kind` names.
pub struct Write<'a> {
    pub kind: &'a ResourceType,
    pub subresource: &'a str,
    pub namespace: &'a str,
    pub user: &'a User,
    /// The writer's name in `managedFields`.
    pub manager: &'a str,
    pub dry_run: bool,
    pub validation: FieldValidation,
    /// Whether the result is worth measuring against etcd's limit.
    pub is_large: bool,
    /// Whether the request is for a whole collection.
    pub is_collective: bool,
    /// The object before it was decoded, once a client's has been.
    pub sent: Json,
    /// Sent back as `Warning` headers.
    pub warnings: Vec<String>,
}

impl<'a> Write<'a> {
    /// Runs part of the pipeline on an attempt, and keeps the warnings that it gives.
    fn attempt<T>(&mut self, operation: Operation, old: Option<&Json>, act: impl FnOnce(&mut Attempt) -> T) -> T {
        let Self { kind, subresource, namespace, user, dry_run, is_collective, .. } = *self;
        let (resource, version, sent, warnings) = (&kind.resource, &kind.version, &self.sent, Vec::new());
        let mut attempt = Attempt {
            operation,
            resource,
            version,
            subresource,
            namespace,
            user,
            dry_run,
            is_collective,
            old,
            sent,
            warnings,
        };
        let result = act(&mut attempt);
        self.warnings.append(&mut attempt.warnings);
        result
    }

    /// The same writer, beginning another write.
    pub fn afresh(&self) -> Self {
        Self { sent: Json::Null, warnings: Vec::new(), ..*self }
    }

    fn field_manager<'b>(&self, kind: &'b ResourceType, world: &World) -> Manager<'b>
    where
        'a: 'b,
    {
        Manager {
            name: self.manager,
            api_version: &kind.api_version,
            subresource: self.subresource,
            schema: kind.schema(),
            ignored: kind.reset_fields(self.subresource),
            blank: kind.blank(),
            now: world.clock.now(),
        }
    }

    /// Puts an object in the request's namespace, unless it names another.
    pub fn place(&self, object: &mut Json) -> Result<()> {
        if !self.namespace.is_empty() && !object.namespace().is_empty() && object.namespace() != self.namespace {
            let why = "the namespace of the provided object does not match the namespace sent on the request";
            return Err(Status::bad_request(why));
        }
        if object.namespace() != self.namespace {
            object.at("metadata").set_or_remove("namespace", (!self.namespace.is_empty()).then_some(self.namespace));
        }
        Ok(())
    }

    fn mutate(&mut self, world: &mut World, old: Option<&Json>, object: &mut Json) -> Result<()> {
        self.drop_repeated_owners(object, "");
        self.attempt(operation_on(old), old, |attempt| admission::mutate(world, attempt, object))?;
        self.place(object)
    }

    /// Admits what is answered or acted on, but never stored.
    pub fn admit_unstored(&mut self, world: &mut World, object: &mut Json) -> Result<()> {
        self.attempt(Operation::Create, None, |attempt| {
            admission::mutate(world, attempt, object)?;
            admission::validate(world, attempt, object)
        })
    }

    fn drop_repeated_owners(&mut self, object: &mut Json, when: &str) {
        let (mut kept, mut repeated) = (Vec::new(), Vec::new());
        for owner in object.owners() {
            if kept.contains(&owner) { repeated.push(owner["uid"].str()) } else { kept.push(owner) }
        }
        if !repeated.is_empty() {
            self.warnings.push(format!(
                ".metadata.ownerReferences contains duplicate entries{when}; API server dedups owner references in 1.20+, \
                 and may reject such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: {}",
                repeated.join(", ")
            ));
            let kept = Json::from(kept);
            object.at("metadata").set("ownerReferences", kept);
        }
    }

    /// The kind's own strategy and validation.
    fn prepare(&mut self, world: &mut World, old: Option<&Json>, object: &mut Json) -> Result<()> {
        let kind = self.kind;
        let errors = self.attempt(operation_on(old), old, |attempt| {
            Ok(match kind.custom_behaviour() {
                Some(behaviour) => {
                    behaviour.prepare(attempt, object);
                    behaviour.validate(attempt, object)
                }
                None if kind.resource == *CRDS => {
                    definition::prepare(attempt, object);
                    definition::validate(attempt, object)
                }
                None => {
                    kinds::prepare(world, attempt, object)?;
                    kinds::validate(world, attempt, object)
                }
            })
        })?;
        if errors.is_empty() {
            Ok(())
        } else {
            let own = (split_api_version(object["apiVersion"].str()).0, object["kind"].str());
            let (group, named) = if kind.is_custom() { own } else { (&*kind.stored.group, &*kind.kind) };
            Err(Status::invalid(group, named, object.name(), &errors))
        }
    }

    fn admit(&mut self, world: &mut World, old: Option<&Json>, object: &Json) -> Result<()> {
        self.attempt(operation_on(old), old, |attempt| admission::validate(world, attempt, object))
    }

    /// The form in which the store holds an object that has been through the pipeline.
    fn storable(&self, world: &mut World, object: Json, old: &Json) -> Result<Json> {
        let stored = world.registry.stored(&self.kind.stored).cloned();
        let stored = stored.as_deref().unwrap_or(self.kind);
        let object = stored.tidy(stored.typed(world.convert(stored, &object)?), old);
        // A write cannot stop for a call once it is stored, so the call that its answer needs is made now.
        world.convert(self.kind, &object).map(|_| object)
    }

    fn served(&self, world: &mut World, stored: &Json) -> Result<Json> {
        Ok(self.kind.to_served(&world.convert(self.kind, stored)?))
    }

    /// Stores an object, and gives it back as it is read.
    fn commit(&self, world: &mut World, mut written: Json) -> Result<Json> {
        if !self.dry_run && self.is_large && check_size(&written).is_err() {
            written.at("metadata").remove("managedFields");
            check_size(&written)?;
        }
        let (resource, read) = (&self.kind.stored, kinds::as_read(&self.kind.stored, &written));
        if self.dry_run {
            return Ok(read);
        }
        if resource == SERVICES {
            let before = world.store.get(SERVICES, read.namespace(), read.name()).cloned();
            world.record_address(&before.unwrap_or_default(), &read);
        }
        let written = (read != written).then_some(written);
        let read = world.store.put(resource, read);
        if let Some(written) = written {
            world.store.note_written(resource, written);
        }
        world.follow(resource, &read, Some(&read));
        Ok(read)
    }

    fn stored(&self, world: &World, name: &str) -> Result<Json> {
        let found = world.store.get(&self.kind.stored, self.namespace, name);
        found.cloned().ok_or_else(|| Status::not_found(&self.kind.resource, name))
    }

    /// The conflict that storage reports when an object is not the one that a write expects.
    fn precondition_failed(&self, name: &str, what: &str, expected: &str, found: &str) -> Status {
        let key = format!("{}/{}/{name}", self.kind.storage_prefix(), self.namespace).replace("//", "/");
        let why = format!(
            "StorageError: invalid object, Code: 4, Key: /registry/{key}, ResourceVersion: 0, AdditionalErrorMsg: \
             Precondition failed: {what} in precondition: {expected}, {what} in object meta: {found}"
        );
        Status::conflict(&self.kind.resource, name, &why)
    }
}

fn check_size(object: &Json) -> Result<()> {
    match object.to_vec().len() {
        size if size <= LARGEST_OBJECT => Ok(()),
        size if size <= LARGEST_MESSAGE => Err(Status::plain("etcdserver: request is too large")),
        size => Err(Status::plain(format!(
            "rpc error: code = ResourceExhausted desc = trying to send message larger than max ({size} vs. {LARGEST_MESSAGE})"
        ))),
    }
}

fn operation_on(old: Option<&Json>) -> Operation {
    if old.is_some() { Operation::Update } else { Operation::Create }
}

impl World {
    /// Keeps what is served in step with the objects that decide it.
    fn follow(&mut self, resource: &Resource, written: &Json, after: Option<&Json>) {
        if let Some(redefined) = self.registry.note(resource, written, after) {
            // The watch cache of a new resource knows nothing from before it.
            if after.is_some() && self.store.all(&redefined).next().is_none() {
                let revision = self.store.revision();
                self.store.history(&redefined).forget_through(revision);
            }
            self.store.history(&redefined).grown().notify_waiters();
        }
    }
}
