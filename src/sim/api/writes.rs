//! From a POST, PUT, PATCH or DELETE to the write that it asks for. Each is one function of the world.

use super::{
    Call, body, definition,
    format::Reply,
    list::{ListOptions, Page},
    options::{self, WriteOptions},
};
use crate::{
    request::Verb,
    sim::{
        auth,
        json::{Json, json},
        registry::ResourceType,
        status::{Result, Status},
        world::World,
        write::{DeleteOptions, Deletion, Edit, FieldValidation, Write},
    },
};

/// Only a body of this size can make an object too large for etcd at one go.
const LARGE_BODY: usize = 200_000;

pub fn perform(world: &mut World, call: &Call, warnings: &mut Vec<String>) -> Result<Reply> {
    if call.info.verb == Verb::Patch {
        body::check_patch(call)?;
    }
    let is_deletion = matches!(call.info.verb, Verb::Delete | Verb::DeleteCollection);
    let options = (!is_deletion).then(|| WriteOptions::of(call, body::is_apply(&call.request))).transpose()?;
    let mut write = Write {
        kind: &call.kind,
        subresource: &call.info.subresource,
        namespace: &call.info.namespace,
        user: &call.user,
        manager: options.as_ref().map_or("", |options| &options.manager),
        dry_run: options.as_ref().is_some_and(|options| options.dry_run),
        validation: options.as_ref().map_or(FieldValidation::Ignore, |options| options.validation),
        is_collective: call.info.verb == Verb::DeleteCollection,
        sent: Json::Null,
        is_large: call.request.body().len() > LARGE_BODY,
        warnings: Vec::new(),
    };
    let result = match call.info.verb {
        Verb::Create => create(world, call, &mut write),
        Verb::Update => {
            decode(call, &mut write).and_then(|object| update(world, call, &mut write, Edit::Replace(object)))
        }
        Verb::Patch => patch(world, call, &mut write, options.as_ref().is_some_and(|options| options.force)),
        Verb::Delete => delete(world, call, &mut write),
        _ => delete_collection(world, call, &mut write),
    };
    warnings.append(&mut write.warnings);
    result
}

/// Admission has its say before a command is run in a pod.
pub fn admit_exec(world: &mut World, call: &Call) -> Result<()> {
    let mut options = json!({"apiVersion": "v1", "kind": "PodExecOptions", "metadata": {"name": &call.info.name}});
    for (key, value) in form_urlencoded::parse(call.request.uri().query().unwrap_or_default().as_bytes()) {
        match &*key {
            "command" => options.at("command").items_mut().push(Json::from(&*value)),
            "container" => options.set("container", &*value),
            "stdin" | "stdout" | "stderr" | "tty" if call.query.flag(&key) == Some(true) => options.set(&key, true),
            _ => {}
        }
    }
    let write = Write::by("", &call.kind, "exec", &call.info.namespace);
    Write { user: &call.user, ..write }.admit_unstored(world, &mut options)
}

/// The body, as the kind that the path takes.
fn decode(call: &Call, write: &mut Write) -> Result<Json> {
    let carried = match write.subresource {
        "binding" => Some(("v1", "Binding")),
        "eviction" => Some(("policy/v1", "Eviction")),
        "scale" => Some(("autoscaling/v1", "Scale")),
        "token" => Some(("authentication.k8s.io/v1", "TokenRequest")),
        _ => None,
    };
    let carried = carried.map(|(api_version, kind)| call.kind.carrying(api_version, kind));
    let kind: &ResourceType = carried.as_ref().unwrap_or(&call.kind);
    let mut received = body::object(&call.request, kind)?;
    if write.subresource == "eviction" && received.value["apiVersion"] == "policy/v1beta1" {
        received.value.remove("apiVersion");
    }
    write.decode(kind, &received)
}

fn create(world: &mut World, call: &Call, write: &mut Write) -> Result<Reply> {
    let mut object = decode(call, write)?;
    write.place(&mut object)?;
    let (name, resource) = (call.info.name.as_str(), &call.kind.resource);
    let misnamed = |kind: &str| Status::bad_request(format!("name in URL does not match name in {kind} object"));
    match (object["kind"].str(), resource.group.as_str()) {
        _ if call.kind.is_custom() => refuse_if_terminating(world, call, object.name())?,
        (kind @ ("Binding" | "Eviction"), _) if !name.is_empty() && object.name() != name => {
            return Err(misnamed(kind));
        }
        ("Binding", _) => {
            let pods = world.registry.by_kind("v1", "Pod").cloned().ok_or_else(Status::no_such_resource)?;
            Write { kind: &pods, subresource: "binding", ..write.afresh() }.bind(world, object)?;
            return Ok(Reply::Success(201, json!({"code": 201})));
        }
        ("Eviction", _) => {
            let options = options::deletion(&object["deleteOptions"])?;
            write.dry_run |= !object["deleteOptions"]["dryRun"].items().is_empty();
            write.evict(world, object, &options)?;
            return Ok(Reply::Success(201, json!({"code": 201})));
        }
        ("TokenRequest", _) => {
            let kind = call.kind.carrying("authentication.k8s.io/v1", "TokenRequest");
            object.at("spec").set_default("expirationSeconds", 3600);
            write.record_creation(world, &kind, &mut object);
            object.at("metadata").set_default("name", name);
            write.admit_unstored(world, &mut object)?;
            let answer = auth::request_token(world, write.namespace, name, object)?;
            return Ok(Reply::Object(201, kind.tidy(answer, &Json::Null)));
        }
        (_, "authentication.k8s.io" | "authorization.k8s.io") => {
            write.record_creation(world, &call.kind, &mut object);
            write.admit_unstored(world, &mut object)?;
            let answer = auth::review(world, &call.user, resource, write.namespace, object)?;
            return Ok(Reply::Object(201, call.kind.tidy(answer, &Json::Null)));
        }
        _ => {}
    }
    write.create(world, object).map(|object| Reply::Object(201, object))
}

fn refuse_if_terminating(world: &World, call: &Call, name: &str) -> Result<()> {
    if definition(world, &call.kind).is_some_and(Json::is_deleting) {
        let why = "create not allowed while custom resource definition is terminating";
        return Err(Status::forbidden(&call.kind.resource, name, why));
    }
    Ok(())
}

fn patch(world: &mut World, call: &Call, write: &mut Write, force: bool) -> Result<Reply> {
    let name = call.info.name.as_str();
    if world.store.get(&call.kind.stored, write.namespace, name).is_none() {
        if !body::is_apply(&call.request) {
            return Err(Status::not_found(&call.kind.resource, name));
        }
        refuse_if_terminating(world, call, name)?;
    }
    update(world, call, write, body::patch(call, force)?)
}

fn update(world: &mut World, call: &Call, write: &mut Write, edit: Edit) -> Result<Reply> {
    let updated = write.update(world, &call.info.name, edit)?;
    Ok(Reply::Object(if updated.created { 201 } else { 200 }, updated.object))
}

fn delete_options(call: &Call, write: &mut Write) -> Result<(Json, DeleteOptions)> {
    let given = body::delete_options(call)?;
    let options = options::deletion(&given)?;
    write.dry_run = !given["dryRun"].items().is_empty();
    if call.kind.resource.parts() == ("batch", "jobs") && options.propagation.is_none() {
        write.warnings.push(
            "child pods are preserved by default when jobs are deleted; set propagationPolicy=Background to remove them \
             or set propagationPolicy=Orphan to suppress this warning"
                .into(),
        );
    }
    Ok((given, options))
}

fn delete(world: &mut World, call: &Call, write: &mut Write) -> Result<Reply> {
    let (given, options) = delete_options(call, write)?;
    let Deletion { object, is_gone } = write.delete(world, &call.info.name, &options)?;
    if is_gone && !call.kind.returns_deleted() {
        let resource = &call.kind.resource;
        let mut details = json!({"name": object.name(), "kind": &resource.plural, "uid": object.uid()});
        details.set_or_remove("group", (!resource.group.is_empty()).then_some(&resource.group));
        return Ok(Reply::Success(200, json!({"details": details})));
    }
    Ok(Reply::Object(if !is_gone && given["orphanDependents"].as_bool() == Some(false) { 202 } else { 200 }, object))
}

fn delete_collection(world: &mut World, call: &Call, write: &mut Write) -> Result<Reply> {
    let page = Page::read(world, call, &ListOptions::of(call)?)?;
    let (_, options) = delete_options(call, write)?;
    for object in &page.items {
        write.delete(world, object.name(), &options)?;
    }
    Ok(Reply::List(page))
}
