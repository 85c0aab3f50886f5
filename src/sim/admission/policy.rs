//! ValidatingAdmissionPolicy.

use super::{
    forbidden,
    matching::{Subject, conditions_hold, is_exempt, test},
};
use crate::sim::{
    cel::Scope,
    json::{Json, json},
    resource::{ADMISSION_POLICIES, ADMISSION_POLICY_BINDINGS},
    selector::LabelSelector,
    status::Result,
    world::World,
    write::Attempt,
};

/// A validation that did not hold.
struct Failure {
    reason: &'static str,
    code: u16,
    message: String,
}

impl Failure {
    fn new(reason: &str, message: String) -> Self {
        let known = [("Forbidden", 403), ("Unauthorized", 401), ("RequestEntityTooLarge", 413)];
        let (reason, code) = known.into_iter().find(|(name, _)| *name == reason).unwrap_or(("Invalid", 422));
        Self { reason, code, message }
    }
}

pub fn validate(world: &World, attempt: &mut Attempt, object: &Json) -> Result<()> {
    let subject = Subject { world, attempt, object };
    let (mut denial, mut warnings) = (None, Vec::new());
    for binding in world.store.all(ADMISSION_POLICY_BINDINGS).filter(|_| !is_exempt(attempt)) {
        let name = binding["spec"]["policyName"].str();
        let Some(policy) = world.store.get(ADMISSION_POLICIES, "", name).map(|policy| &policy["spec"]) else {
            continue;
        };
        if !is_matched(subject, &policy["matchConstraints"]) || !is_matched(subject, &binding["spec"]["matchResources"])
        {
            continue;
        }
        let mut title = format!("ValidatingAdmissionPolicy '{name}' with binding '{}'", binding.name());
        let takes = |action: &str| binding["spec"]["validationActions"].items().iter().any(|own| own == action);
        let first = match parameters(subject, &policy["paramKind"], &binding["spec"]["paramRef"]) {
            Ok(all) => {
                let failures: Vec<Failure> =
                    all.iter().flat_map(|params| subject.in_scope(params, |scope| judge(scope, policy))).collect();
                let warned = failures.iter().filter(|_| takes("Warn"));
                warnings.extend(warned.map(|failure| format!("Validation failed for {title}: {}", failure.message)));
                failures.into_iter().find(|_| takes("Deny"))
            }
            Err(why) => {
                if why.starts_with("failed to configure policy") {
                    title = format!("ValidatingAdmissionPolicy '{name}'");
                }
                (policy["failurePolicy"] != "Ignore").then(|| Failure::new("", why))
            }
        };
        denial = denial.or(first.map(|failure| (format!("{title} denied request: {}", failure.message), failure)));
    }
    attempt.warnings.extend(warnings);
    let Some((message, failure)) = denial else { return Ok(()) };
    let mut status = forbidden(attempt, object, &message);
    (status.code, status.reason) = (failure.code, failure.reason.into());
    status.details.set("causes", json!([{"message": message}]));
    Err(status)
}

fn is_matched(subject: Subject, resources: &Json) -> bool {
    let rules = &resources["resourceRules"];
    (rules.items().is_empty() || subject.is_named_by(rules, resources))
        && !subject.is_named_by(&resources["excludeResourceRules"], resources)
        && subject.is_selected_by(resources)
}

/// The objects that the policy is run with, once each. A policy that takes none is run once, with null.
fn parameters(Subject { world, attempt, .. }: Subject, kind: &Json, reference: &Json) -> Result<Vec<Json>, String> {
    if kind.is_null() {
        return Ok(vec![Json::Null]);
    }
    let (api_version, kind) = (kind["apiVersion"].str(), kind["kind"].str());
    let served = world.registry.by_kind(api_version, kind).ok_or_else(|| {
        let slash = if api_version.contains('/') { "" } else { "/" };
        format!("failed to configure policy: failed to find resource referenced by paramKind: '{slash}{api_version}, Kind={kind}'")
    })?;
    if reference.is_null() {
        return Ok(vec![Json::Null]);
    }
    let misconfigured = |why: &str| Err(format!("failed to configure binding: {why}"));
    let namespace = match (served.namespaced, reference["namespace"].str(), attempt.namespace) {
        (true, "", "") => {
            return misconfigured(
                "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources",
            );
        }
        (true, "", namespace) | (true, namespace, _) | (false, namespace @ "", _) => namespace,
        (false, ..) => {
            return misconfigured("paramRef.namespace must not be provided for a cluster-scoped `paramKind`");
        }
    };
    let selector = LabelSelector::from_object(&reference["selector"]);
    let found: Vec<Json> = match reference["name"].as_str() {
        Some(name) => world.store.get(&served.resource, namespace, name).into_iter().cloned().collect(),
        None => world
            .store
            .within(&served.resource, namespace)
            .filter(|one| selector.matches(one.labels()))
            .cloned()
            .collect(),
    };
    if found.is_empty() && reference["parameterNotFoundAction"] == "Deny" {
        return misconfigured("no params found for policy binding with `Deny` parameterNotFoundAction");
    }
    Ok(found)
}

fn judge(scope: &mut Scope, policy: &Json) -> Vec<Failure> {
    let broken = |why: String| (policy["failurePolicy"] != "Ignore").then(|| Failure::new("", why));
    for variable in policy["variables"].items() {
        let name = variable["name"].str();
        let value = scope.evaluate(variable["expression"].str());
        scope.bind(
            &format!("variables.{name}"),
            value.map_err(|why| format!("composited variable {name:?} fails to evaluate: {why}")),
        );
    }
    match conditions_hold(scope, &policy["matchConditions"]) {
        Ok(true) => {}
        other => return other.err().and_then(broken).into_iter().collect(),
    }
    let failures = policy["validations"].items().iter().filter_map(|validation| {
        let source = validation["expression"].str();
        match test(scope, source) {
            Ok(true) => None,
            Ok(false) => {
                let computed = validation["messageExpression"].as_str().and_then(|source| scope.message(source));
                let message = computed.or(validation["message"].as_str().map(|message| message.trim().into()));
                Some(Failure::new(
                    validation["reason"].str(),
                    message.unwrap_or_else(|| format!("failed expression: {}", source.trim())),
                ))
            }
            Err(why) => broken(why),
        }
    });
    failures.collect()
}
