//! Mutating and validating admission webhooks.

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{
    forbidden,
    matching::{Subject, conditions_hold, is_exempt},
};
use crate::sim::{
    callout::{Failure, Webhook},
    json::{Json, json},
    patch::operations,
    resource::{MUTATING_WEBHOOKS, Resource, VALIDATING_WEBHOOKS},
    status::{Result, Status},
    world::World,
    write::Attempt,
};

/// The webhooks whose rules name this write, in order, each with what tells it apart.
fn candidates(subject: Subject, configurations: &Resource) -> Vec<(String, Json)> {
    let configured = subject.world.store.all(configurations).filter(|_| !is_exempt(subject.attempt));
    let hooks = configured.flat_map(|holder| holder["webhooks"].items().iter().map(move |hook| (holder, hook)));
    let named = hooks.filter(|(_, hook)| subject.is_named_by(&hook["rules"], hook));
    named
        .map(|(holder, hook)| (format!("{configurations}/{}/{}", holder.name(), hook["name"].str()), hook.clone()))
        .collect()
}

/// If any webhook changes the object, the built-in plugins run again, and so do the webhooks that ask to.
pub fn mutate(
    world: &mut World,
    attempt: &mut Attempt,
    object: &mut Json,
    built_in: impl Fn(&mut World, &Attempt, &mut Json) -> Result<()>,
) -> Result<()> {
    let (original, mut again) = (object.clone(), Vec::new());
    for (id, hook) in candidates(Subject { world, attempt, object }, MUTATING_WEBHOOKS) {
        if patch(world, attempt, object, &id, &hook)? && hook["reinvocationPolicy"] == "IfNeeded" {
            again.push((id + " again", hook, object.clone()));
        }
    }
    if *object != original {
        built_in(world, attempt, object)?;
    }
    for (id, hook, last_seen) in again {
        if *object != last_seen {
            patch(world, attempt, object, &id, &hook)?;
        }
    }
    Ok(())
}

/// Whether the webhook answered.
fn patch(world: &mut World, attempt: &mut Attempt, object: &mut Json, id: &str, hook: &Json) -> Result<bool> {
    let Some(response) = consult(world, attempt, object, id, hook)? else { return Ok(false) };
    let steps = response["patch"].items();
    if steps.is_empty() {
        return Ok(true);
    }
    if object.is_null() {
        let name = &hook["name"];
        return Err(Status::internal(&format!(
            "admission webhook {name} attempted to modify the object, which is not supported for this operation"
        )));
    }
    let patched = steps.iter().try_fold(object.clone(), |so_far, step| {
        operations::apply(&so_far, std::slice::from_ref(step)).ok_or_else(|| Status::internal(&why_inapplicable(step)))
    })?;
    let kind = world.registry.by_kind(object["apiVersion"].str(), object["kind"].str());
    let decoded = kind.map(|kind| kind.decode(&patched, object)).transpose().map_err(|why| Status::internal(&why))?;
    *object = decoded.map_or(patched, |decoded| decoded.value);
    Ok(true)
}

fn why_inapplicable(step: &Json) -> String {
    let (operation, path) = (step["op"].str(), step["path"].str());
    let key = path.rsplit('/').next().unwrap_or_default();
    match operation {
        "test" => format!("testing value {path} failed: test failed"),
        "remove" => {
            format!("error in remove for path: '{path}': Unable to remove nonexistent key: {key}: missing value")
        }
        "add" => format!("add operation does not apply: doc is missing path: {path:?}: missing value"),
        "replace" | "move" | "copy" => {
            format!("{operation} operation does not apply: doc is missing path: {path}: missing value")
        }
        _ => format!("Unexpected kind: {operation}"),
    }
}

pub fn validate(world: &mut World, attempt: &mut Attempt, object: &Json) -> Result<()> {
    // All are called, whatever one of them says.
    let mut outcome = Ok(());
    for (id, hook) in candidates(Subject { world, attempt, object }, VALIDATING_WEBHOOKS) {
        outcome = outcome.and(consult(world, attempt, object, &id, &hook).map(drop));
    }
    outcome
}

/// The response of a webhook that allows the write. There is none if it does not apply, is simulated, or is let fail.
fn consult(world: &mut World, attempt: &mut Attempt, object: &Json, id: &str, hook: &Json) -> Result<Option<Json>> {
    let subject = Subject { world, attempt, object };
    let (name, is_optional) = (&hook["name"], hook["failurePolicy"] == "Ignore");
    if !subject.is_selected_by(hook) {
        return Ok(None);
    }
    if let Some(conditions) = hook.get("matchConditions") {
        match subject.in_scope(&Json::Null, |scope| conditions_hold(scope, conditions)) {
            Ok(true) => {}
            Err(why) if !is_optional => return Err(forbidden(attempt, object, &why)),
            _ => return Ok(None),
        }
    }
    let mut request = subject.request();
    request.set("object", object);
    request.set("oldObject", attempt.old);
    let review = json!({"kind": "AdmissionReview", "request": request});
    let webhook = Webhook {
        id,
        client: &hook["clientConfig"],
        versions: &hook["admissionReviewVersions"],
        seconds: hook["timeoutSeconds"].int(),
    };
    let outcome = world.call_webhook(&webhook, review)?.and_then(|answer| {
        let is_mutating = hook.get("reinvocationPolicy").is_some();
        answer.map(|answer| verified(answer["response"].clone(), is_mutating)).transpose()
    });
    let response = match outcome {
        Ok(Some(response)) => response,
        Err(failure) if !is_optional => {
            let (stage, why) = match &failure {
                Failure::Setup(why) => ("could not get REST client", why),
                Failure::Call(why) => ("failed to call webhook", why),
                Failure::Nonsense(why) => ("received invalid webhook response", why),
                Failure::Patch(why) => ("received undecodable patch in webhook response", why),
            };
            return Err(Status::internal(&format!("failed calling webhook {name}: {stage}: {why}")));
        }
        _ => return Ok(None),
    };
    attempt.warnings.extend(response["warnings"].items().iter().map(|warning| warning.str().to_owned()));
    if response["allowed"].is_true() { Ok(Some(response)) } else { Err(denial(name, &response["status"])) }
}

/// The response, with its patch decoded.
fn verified(mut response: Json, is_mutating: bool) -> Result<Json, Failure> {
    let why = match (is_mutating, response["patch"].str().is_empty(), response["patchType"].is_null()) {
        (_, true, true) => return Ok(response),
        (false, false, _) => "validating webhook may not return response.patch",
        (false, ..) => "validating webhook may not return response.patchType",
        (true, false, true) => "webhook returned response.patch but not response.patchType",
        (true, true, false) => "webhook returned response.patchType but not response.patch",
        (true, false, false) => {
            let undecodable =
                || Failure::Patch("json: cannot unmarshal object into Go value of type jsonpatch.Patch".into());
            let steps = STANDARD.decode(response["patch"].str()).ok().and_then(|text| Json::parse(&text).ok());
            response.set(
                "patch",
                steps.filter(|steps| matches!(steps, Json::Array(_) | Json::Null)).ok_or_else(undecodable)?,
            );
            return Ok(response);
        }
    };
    Err(Failure::Nonsense(why.into()))
}

fn denial(name: &Json, given: &Json) -> Status {
    let explanation = [given["message"].str(), given["reason"].str()].into_iter().find(|text| !text.is_empty());
    let explanation = explanation.map_or_else(|| " without explanation".into(), |text| format!(": {text}"));
    let code = given["code"].int().clamp(400, 999) as u16;
    let status =
        Status::new(code, given["reason"].str(), format!("admission webhook {name} denied the request{explanation}"));
    Status { details: given["details"].clone(), ..status }
}
