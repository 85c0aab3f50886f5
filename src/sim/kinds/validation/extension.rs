//! What extends the API server: webhook configurations, admission policies and APIServices.

use std::collections::BTreeSet;

use super::{field::Field, metadata};
use crate::sim::{admission, json::Json, kinds::syntax, registry::split_api_version};

const FAILURE_POLICIES: &[&str] = &["Fail", "Ignore"];
const BAD_PORT: &str = "port is not valid: must be between 1 and 65535, inclusive";

pub fn webhooks(configuration: Field) {
    metadata::created(configuration.at("metadata"), syntax::dns_subdomain);
    let mut names = BTreeSet::new();
    for hook in configuration.each("webhooks") {
        metadata::full_name(hook.at("name"), 3);
        hook.each("rules").for_each(rule);
        hook.at("failurePolicy").may_be_one_of(FAILURE_POLICIES);
        hook.at("matchPolicy").may_be_one_of(&["Equivalent", "Exact"]);
        let effects = hook.at("sideEffects");
        effects.required_if(effects.is_null(), "must specify one of None, NoneOnDryRun");
        effects.may_be_one_of(&["None", "NoneOnDryRun"]);
        hook.at("timeoutSeconds").within(1..=30, "the timeout value must be between 1 and 30 seconds");
        metadata::selector(hook.at("namespaceSelector"));
        metadata::selector(hook.at("objectSelector"));
        hook.at("reinvocationPolicy").may_be_one_of(&["IfNeeded", "Never"]);
        client_config(hook.at("clientConfig"));
        match_conditions(hook);
        review_versions(hook.at("admissionReviewVersions"));
        hook.given("name").inspect(|name| name.unique(&mut names));
    }
}

fn rule(rule: Field) {
    let alone = |member: &str, what: &str| {
        let Some(list) = rule.needed(member) else { return };
        let crowded = list.items().len() > 1 && list.items().iter().any(|item| item == "*");
        list.invalid_if(crowded, &format!("if '*' is present, must not specify other {what}"));
    };
    alone("operations", "operations");
    rule.each("operations").for_each(|operation| operation.one_of(&["*", "CONNECT", "CREATE", "DELETE", "UPDATE"]));
    alone("apiGroups", "API groups");
    alone("apiVersions", "API versions");
    rule.each("apiVersions").for_each(|version| version.required_if(version.is_blank(), ""));
    rule.needed("resources").into_iter().for_each(resources);
    rule.at("scope").may_be_one_of(&["*", "Cluster", "Namespaced"]);
}

fn resources(resources: Field) {
    let all: Vec<&str> = resources.items().iter().map(Json::str).collect();
    for (index, entry) in resources.elements().enumerate() {
        entry.required_if(entry.is_blank(), "");
        let Some((resource, subresource)) = entry.str().split_once('/') else { continue };
        for wider in [format!("{resource}/*"), format!("*/{subresource}")] {
            let detail = format!("if '{wider}' is present, must not specify {}", entry.str());
            entry.invalid_if(all[..index].contains(&wider.as_str()), &detail);
        }
    }
    resources
        .invalid_if(all.len() > 1 && all.contains(&"*/*"), "if '*/*' is present, must not specify other resources");
    let last_plain = all.iter().rfind(|entry| !entry.is_empty() && !entry.contains('/'));
    resources.invalid_if(
        all.contains(&"*") && last_plain != Some(&"*"),
        "if '*' is present, must not specify other resources without subresources",
    );
}

pub fn client_config(client: Field) {
    match (client.some("url"), client.some("service")) {
        (Some(url), None) => webhook_url(url),
        (None, Some(service)) => webhook_service(service),
        _ => client.required("exactly one of url or service is required"),
    }
}

fn webhook_url(url: Field) {
    const FORM: &str = "; desired format: https://host[/path]";
    let (rest, fragment) = url.str().split_once('#').unwrap_or((url.str(), ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (scheme, rest) = rest.split_once(':').unwrap_or(("", rest));
    let authority = rest.strip_prefix("//").and_then(|rest| rest.split('/').next()).unwrap_or_default();
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    if !scheme.eq_ignore_ascii_case("https") {
        url.invalid_as(scheme, &format!("'https' is the only allowed URL scheme{FORM}"));
    }
    if host.is_empty() {
        url.invalid_as("", &format!("host must be specified{FORM}"));
    }
    for (part, what) in [(user, "user information is"), (fragment, "fragments are"), (query, "query parameters are")] {
        if !part.is_empty() {
            url.invalid_as(part, &format!("{what} not permitted in the URL"));
        }
    }
}

fn webhook_service(service: Field) {
    // Kubernetes blames each of the two for the other.
    service.at("name").required_if(service.at("namespace").is_blank(), "");
    service.at("namespace").required_if(service.at("name").is_blank(), "");
    service.at("port").within(1..=65535, BAD_PORT);
    let Some(path) = service.given("path").filter(|path| **path != "/") else { return };
    path.invalid_if(!path.str().starts_with('/'), "must start with a '/'");
    let steps = path.str().get(1..).unwrap_or_default();
    for (index, step) in steps.strip_suffix('/').unwrap_or(steps).split('/').enumerate() {
        if step.is_empty() {
            path.invalid(&format!("segment[{index}] may not be empty"));
        } else {
            syntax::dns_subdomain(step).iter().for_each(|why| path.invalid(&format!("segment[{index}]: {why}")));
        }
    }
}

pub fn review_versions(versions: Field) {
    if versions.is_blank() {
        return versions.required("must specify one of v1, v1beta1");
    }
    let mut seen = BTreeSet::new();
    for version in versions.elements() {
        if seen.insert(version.value.str()) {
            version.is(syntax::dns_1035_label)
        } else {
            version.invalid("duplicate version")
        }
    }
    versions.invalid_if(!seen.contains("v1") && !seen.contains("v1beta1"), "must include at least one of v1, v1beta1");
}

fn match_conditions(holder: Field) {
    holder.at("matchConditions").at_most_items(64);
    let mut names = BTreeSet::new();
    for condition in holder.each("matchConditions") {
        condition.at("expression").required_if(condition["expression"].str().trim().is_empty(), "");
        admission::check_condition(condition, holder);
        condition.at("name").must_be(syntax::qualified_name);
        condition.given("name").inspect(|name| name.unique(&mut names));
    }
}

fn matching(matching: Field) {
    matching.at("matchPolicy").one_of(&["Equivalent", "Exact"]);
    metadata::selector(matching.at("namespaceSelector"));
    metadata::selector(matching.at("objectSelector"));
    for named in matching.each("resourceRules").chain(matching.each("excludeResourceRules")) {
        let mut names = BTreeSet::new();
        for name in named.each("resourceNames") {
            name.is(syntax::path_segment);
            name.unique(&mut names);
        }
        rule(named);
    }
}

fn parameter_kind(wanted: Field) {
    if let Some(api_version) = wanted.needed("apiVersion") {
        let (group, version) = split_api_version(api_version.str());
        api_version.holding(&group.into()).may_be(syntax::dns_subdomain);
        api_version.spells(version, syntax::dns_1035_label);
    }
    if let Some(kind) = wanted.needed("kind") {
        let complaints = syntax::dns_1035_label(&kind.str().to_lowercase());
        let detail = format!("may have mixed case, but should otherwise match: {}", complaints.join(","));
        kind.invalid_if(!complaints.is_empty(), &detail);
    }
}

pub fn policy(policy: Field) {
    metadata::created(policy.at("metadata"), syntax::dns_subdomain);
    let spec = policy.at("spec");
    spec.at("failurePolicy").one_of(FAILURE_POLICIES);
    spec.if_some("paramKind", parameter_kind);
    if let Some(constraints) = spec.needed("matchConstraints") {
        matching(constraints);
        constraints.needed("resourceRules");
    }
    match_conditions(spec);
    for variable in spec.each("variables") {
        ["name", "expression"].iter().for_each(|member| specified(variable, member));
    }
    admission::check_policy(spec);
    if spec["validations"].is_null() && spec["auditAnnotations"].is_null() {
        for list in ["validations", "auditAnnotations"] {
            spec.at(list).required("validations or auditAnnotations must contain at least one item");
        }
    }
    for validation in spec.each("validations") {
        specified(validation, "expression");
        validation
            .given("message")
            .inspect(|message| message.invalid_if(message.str().trim().is_empty(), "must be non-empty if specified"));
        validation.at("reason").may_be_one_of(&["Forbidden", "Invalid", "RequestEntityTooLarge"]);
    }
    for annotation in spec.each("auditAnnotations") {
        annotation.at("key").spells(&format!("{}/{}", policy.name(), annotation["key"].str()), syntax::qualified_name);
        specified(annotation, "valueExpression");
        admission::check_annotation(annotation, spec);
    }
}

pub fn policy_status(policy: Field, _old: &Json) {
    policy.each("status.typeChecking.expressionWarnings").for_each(|warning| warning.needs(&["warning", "fieldRef"]));
    metadata::conditions(policy.at("status.conditions"));
}

fn specified(holder: Field, member: &str) {
    holder.at(member).required_if(holder[member].str().trim().is_empty(), &format!("{member} is not specified"));
}

pub fn policy_binding(binding: Field) {
    metadata::created(binding.at("metadata"), syntax::dns_subdomain);
    let spec = binding.at("spec");
    spec.at("policyName").must_be(syntax::dns_subdomain);
    if let Some(reference) = spec.some("paramRef") {
        let (name, selector) = (reference.at("name"), reference.at("selector"));
        let is_both = !name.is_null() && !selector.is_null();
        name.may_be(syntax::path_segment);
        name.forbidden_if(is_both, "name and selector are mutually exclusive");
        metadata::selector(selector);
        selector.forbidden_if(is_both, "name and selector are mutually exclusive");
        reference.required_if(
            reference["name"].is_null() && reference["selector"].is_null(),
            "one of name or selector must be specified",
        );
        reference.at("parameterNotFoundAction").must_be_one_of(&["Deny", "Allow"]);
    }
    spec.if_some("matchResources", matching);
    let (actions, mut seen) = (spec.at("validationActions"), BTreeSet::new());
    for action in actions.elements() {
        action.one_of(&["Audit", "Deny", "Warn"]);
        action.unique(&mut seen);
    }
    actions.invalid_if(
        seen.contains("Deny") && seen.contains("Warn"),
        "must not contain both Deny and Warn (repeating the same validation failure information in the API response and \
         headers serves no purpose)",
    );
    actions.required_if(seen.is_empty(), "at least one validation action is required");
}

pub fn api_service(object: Field) {
    let spec = object.at("spec");
    let (group, version) = (spec.at("group"), spec.at("version"));
    let name = format!("{}.{}", version.str(), group.str());
    object
        .at("metadata.name")
        .invalid_if(object.name() != name, &format!("must be `spec.version+\".\"+spec.group`: {name:?}"));
    metadata::created(object.at("metadata"), syntax::path_segment);
    group.required_if(
        group.is_blank() && *version != "v1",
        "only v1 may have an empty group and it better be legacy kube",
    );
    group.may_be(syntax::dns_subdomain);
    version.is(syntax::dns_1035_label);
    spec.at("groupPriorityMinimum").within(1..=20000, "must be positive and less than 20000");
    spec.at("versionPriority").within(1..=1000, "must be positive and less than 1000");
    let (bundle, insecure) = (spec.at("caBundle"), spec.at("insecureSkipTLSVerify"));
    let Some(service) = spec.some("service") else {
        if !bundle.is_blank() {
            let bytes = bundle.str().trim_end_matches('=').len() * 3 / 4;
            bundle.invalid_as(format!("{bytes} bytes"), "local APIServices may not have a caBundle");
        }
        return insecure.invalid_if(insecure.is_true(), "local APIServices may not have insecureSkipTLSVerify");
    };
    service.needs(&["namespace", "name"]);
    service.at("port").within(1..=65535, BAD_PORT);
    insecure.invalid_if(insecure.is_true() && !bundle.is_blank(), "may not be true if caBundle is present");
}
