//! The kinds that ask a question about access and are never stored.

use super::{
    User,
    rbac::{Access, Target, decide, held_rules},
    token,
};
use crate::sim::{
    field_error::FieldError,
    json::{Json, json},
    resource::Resource,
    status::{Result, Status, aggregate},
    world::World,
};

/// Fills in the status of a review that `user` created in `namespace`.
pub fn review(world: &World, user: &User, resource: &Resource, namespace: &str, mut object: Json) -> Result<Json> {
    let status = match resource.plural.as_str() {
        "tokenreviews" => review_token(world, &object["spec"])?,
        "selfsubjectreviews" => {
            object.set("metadata", json!({"creationTimestamp": world.clock.now()}));
            json!({"userInfo": user.to_json()})
        }
        "selfsubjectrulesreviews" => {
            let status = review_rules(world, user, object["spec"]["namespace"].str())?;
            object.set("metadata", Json::object());
            object.set("spec", Json::object());
            status
        }
        "selfsubjectaccessreviews" => review_access(world, Some(user), "", &object)?,
        _ => review_access(world, None, namespace, &object)?,
    };
    object.set("status", status);
    Ok(object)
}

fn review_token(world: &World, spec: &Json) -> Result<Json> {
    if spec["token"].str().is_empty() {
        return Err(Status::bad_request("token is required for TokenReview in authentication"));
    }
    Ok(match token::verify(world, spec["token"].str(), spec["audiences"].items()) {
        Ok(bearer) => json!({"authenticated": true, "user": bearer.user.to_json(), "audiences": bearer.audiences}),
        Err(why) => {
            let reasons = ["invalid bearer token".into(), why].into_iter().filter(|reason| !reason.is_empty());
            json!({"user": {}, "error": aggregate(reasons)})
        }
    })
}

fn review_rules(world: &World, user: &User, namespace: &str) -> Result<Json> {
    if namespace.is_empty() {
        return Err(Status::bad_request("no namespace on request"));
    }
    let (held, missing) = held_rules(world, user, namespace);
    let with = |key: &str| held.iter().copied().filter(|rule| !rule[key].items().is_empty()).collect::<Json>();
    let mut status =
        json!({"resourceRules": with("resources"), "nonResourceRules": with("nonResourceURLs"), "incomplete": false});
    status.set_or_remove("evaluationError", (!missing.is_empty()).then(|| aggregate(missing)));
    Ok(status)
}

/// Without `asker`, the review names the user itself.
fn review_access(world: &World, asker: Option<&User>, namespace: &str, review: &Json) -> Result<Json> {
    let spec = &review["spec"];
    let mut errors = spec_errors(spec, asker.is_none());
    errors.extend(scope_errors(review, namespace));
    if !errors.is_empty() {
        return Err(Status::invalid("authorization.k8s.io", "", "", &errors));
    }
    let groups = spec["groups"].items().iter().map(|group| group.str().into()).collect();
    let named = User { name: spec["user"].str().into(), groups, ..User::default() };
    let access = match spec.get("resourceAttributes") {
        Some(asked) => {
            let [verb, group, resource, subresource, namespace, name] =
                ["verb", "group", "resource", "subresource", "namespace", "name"].map(|key| asked[key].str());
            Access { verb, target: Target::Resource { group, resource, subresource, namespace, name } }
        }
        None => {
            let asked = &spec["nonResourceAttributes"];
            Access { verb: asked["verb"].str(), target: Target::Path(asked["path"].str()) }
        }
    };
    let decision = decide(world, asker.unwrap_or(&named), &access);
    let mut status = json!({"allowed": decision.allowed});
    status.set_or_remove("reason", (!decision.reason.is_empty()).then_some(decision.reason));
    Ok(status)
}

fn spec_errors(spec: &Json, names_user: bool) -> Vec<FieldError> {
    let mut errors = Vec::new();
    let path = &spec["nonResourceAttributes"];
    match (spec["resourceAttributes"].is_null(), path.is_null()) {
        (false, false) => {
            let detail = "cannot be specified in combination with resourceAttributes";
            errors.push(FieldError::invalid("spec.nonResourceAttributes", shown(path), detail));
        }
        (true, true) => {
            let detail = "exactly one of nonResourceAttributes or resourceAttributes must be specified";
            errors.push(FieldError::invalid("spec.resourceAttributes", Json::Null, detail));
        }
        _ => {}
    }
    for key in ["fieldSelector", "labelSelector"] {
        let Some(selector) = spec["resourceAttributes"].get(key) else { continue };
        let path = format!("spec.resourceAttributes.{key}");
        errors.extend(match (selector.get("rawSelector"), selector.get("requirements")) {
            (Some(raw), Some(_)) => Some(FieldError::invalid(
                format!("{path}.rawSelector"),
                raw,
                "may not specified at the same time as requirements",
            )),
            (None, None) => {
                let detail = format!("when {path} is specified, requirements or rawSelector is required");
                Some(FieldError::required(format!("{path}.requirements"), &detail))
            }
            _ => None,
        });
    }
    if names_user && spec["user"].str().is_empty() && spec["groups"].items().is_empty() {
        errors.push(FieldError::invalid("spec.user", "", "at least one of user or group must be specified"));
    }
    errors
}

/// A review has no metadata, except that a local one is in the namespace that it asks about.
fn scope_errors(review: &Json, namespace: &str) -> Vec<FieldError> {
    let mut errors = Vec::new();
    if review["metadata"].entries().any(|(key, value)| !value.is_null() && key != "managedFields" && key != "namespace")
    {
        let detail = if namespace.is_empty() { "must be empty" } else { "must be empty except for namespace" };
        errors.push(FieldError::invalid("metadata", &review["metadata"], detail));
    }
    if namespace.is_empty() {
        return errors;
    }
    let spec = &review["spec"];
    if let Some(asked) =
        spec.get("resourceAttributes").map(|asked| asked["namespace"].str()).filter(|asked| *asked != namespace)
    {
        errors.push(FieldError::invalid("spec.resourceAttributes.namespace", asked, "must match metadata.namespace"));
    }
    if let Some(path) = spec.get("nonResourceAttributes") {
        errors.push(FieldError::invalid(
            "spec.nonResourceAttributes",
            shown(path),
            "disallowed on this kind of request",
        ));
    }
    errors
}

/// Errors show the server's own type, whose fields have other names.
fn shown(path: &Json) -> Json {
    json!({"Path": path["path"].str(), "Verb": path["verb"].str()})
}
