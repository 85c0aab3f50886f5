//! Resource names and amounts, in containers, quotas and limit ranges.

use std::collections::BTreeSet;

use super::{
    field::{Field, IMMUTABLE, NOT_NEGATIVE},
    internal, metadata,
};
use crate::sim::{
    field_error::ordered,
    json::{Json, json},
    kinds::syntax,
    quantity::Quantity,
};

const COUNTED: [&str; 9] = [
    "pods",
    "resourcequotas",
    "services",
    "replicationcontrollers",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
    "services.nodeports",
    "services.loadbalancers",
];
const SCOPES: [&str; 7] = [
    "Terminating",
    "NotTerminating",
    "BestEffort",
    "NotBestEffort",
    "PriorityClass",
    "CrossNamespacePodAffinity",
    "VolumeAttributesClass",
];

fn is_huge_pages(name: &str) -> bool {
    name.starts_with("hugepages-")
}

fn is_native(name: &str) -> bool {
    !name.contains('/') || name.contains("kubernetes.io/")
}

fn is_extended(name: &str) -> bool {
    !is_native(name) && !name.starts_with("requests.") && syntax::qualified_name(&format!("requests.{name}")).is_empty()
}

fn is_for_containers(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage") || is_huge_pages(name)
}

fn is_for_quotas(name: &str) -> bool {
    let limited = name.strip_prefix("limits.").is_some_and(|name| is_for_containers(name) && !is_huge_pages(name));
    let requested = is_for_containers(name.strip_prefix("requests.").unwrap_or(name));
    limited || requested || name == "requests.storage" || COUNTED.contains(&name)
}

fn any_name(field: Field, name: &str) {
    let before = field.errors_so_far();
    field.spells(name, syntax::qualified_name);
    if field.errors_so_far() == before && !name.contains('/') && !is_for_quotas(name) && name != "storage" {
        field.invalid_as(name, "must be a standard resource type or fully qualified");
    }
}

pub fn container_name(field: Field, name: &str) {
    any_name(field, name);
    if !name.contains('/') && !is_for_containers(name) {
        field.invalid_as(name, "must be a standard resource for containers");
    } else if !is_native(name) && !is_extended(name) {
        field.invalid_as(name, "doesn't follow extended resource name standard");
    }
}

pub fn pod_name(field: Field, name: &str) {
    let before = field.errors_so_far();
    any_name(field, name);
    if field.errors_so_far() == before && !matches!(name, "cpu" | "memory") && !is_huge_pages(name) {
        field.holding(&name.into()).unsupported(&["cpu", "hugepages-", "memory"]);
    }
}

pub fn amount(field: Field, name: &str) {
    let amount = Quantity::of(&field);
    field.invalid_if(amount.is_negative(), NOT_NEGATIVE);
    field.invalid_if(!amount.is_whole() && (COUNTED.contains(&name) || is_extended(name)), "must be an integer");
}

pub fn requirements(resources: Field, named: fn(Field, &str)) {
    let (limits, requests) = (resources.at("limits"), resources.at("requests"));
    for list in [limits, requests] {
        for (name, stated) in list.entries() {
            let (field, quantity) = (list.key(name), Quantity::of(stated));
            named(field, name);
            amount(field, name);
            let exact = !is_native(name) || is_huge_pages(name);
            match limits.get(name) {
                Some(limit) if exact && quantity != Quantity::of(limit) => {
                    list.invalid_as(stated, &format!("must be equal to {name} limit of {}", limit.str()));
                }
                Some(limit) if quantity > Quantity::of(limit) => {
                    list.invalid_as(stated, &format!("must be less than or equal to {name} limit of {}", limit.str()));
                }
                None if exact => limits.required("Limit must be set for non overcommitable resources"),
                _ => {}
            }
            if let Some(page) = name.strip_prefix("hugepages-") {
                let page = page.parse().map_or(0, Quantity::units);
                let detail = format!("{} is not positive integer multiple of {name}", stated.str());
                field.invalid_if(page <= 0 || quantity.units() % page != 0, &detail);
            }
        }
    }
    let any = |test: fn(&str) -> bool| limits.entries().chain(requests.entries()).any(|(name, _)| test(name));
    resources.forbidden_if(
        any(is_huge_pages) && !any(|name| matches!(name, "cpu" | "memory")),
        "HugePages require cpu or memory",
    );
}

fn quota_amounts(list: Field) {
    for (name, _) in list.entries() {
        any_name(list.key(name), name);
        if !name.contains('/') && !is_for_quotas(name) {
            list.key(name).invalid_as(name, "must be a standard resource for quota");
        }
        amount(list.key(name), name);
    }
}

fn suits_scope(name: &str, scope: &str) -> bool {
    let compute = matches!(name.rsplit('.').next(), Some("cpu" | "memory"));
    match scope {
        _ if !is_for_quotas(name) => true,
        "BestEffort" => name == "pods",
        "VolumeAttributesClass" => matches!(name, "persistentvolumeclaims" | "requests.storage"),
        _ => !SCOPES.contains(&scope) || name == "pods" || compute,
    }
}

fn quota_spec(spec: Field) {
    quota_amounts(spec.at("hard"));
    let check_scope = |field: Field, shown: &str, scope: &str| {
        if !SCOPES.contains(&scope) {
            field.invalid("unsupported scope");
        }
        for _ in spec["hard"].entries().filter(|(name, _)| !suits_scope(name, scope)) {
            field
                .rooted(&field.to_string().replace(".scopeName", ""))
                .invalid_text(shown, "unsupported scope applied to resource");
        }
    };
    let conflicts = |field: Field, scopes: &[&str]| {
        for pair in [["BestEffort", "NotBestEffort"], ["Terminating", "NotTerminating"]] {
            if pair.iter().all(|scope| scopes.contains(scope)) {
                field.invalid_as(&spec["scopes"], "conflicting scopes");
            }
        }
    };
    let scopes = spec.at("scopes");
    let named: Vec<&str> = scopes.items().iter().map(Json::str).collect();
    named.iter().for_each(|scope| check_scope(scopes, &ordered(&scopes, &[]), scope));
    conflicts(scopes, &named);
    let expressions = spec.at("scopeSelector.matchExpressions");
    for expression in expressions.items().iter().map(|expression| expressions.holding(expression)) {
        let (scope, operator, values) =
            (expression["scopeName"].str(), expression.at("operator"), expression.at("values"));
        check_scope(expression.at("scopeName"), &internal::text("ScopeSelector", &spec["scopeSelector"]), scope);
        let only_exists = SCOPES.contains(&scope) && !scope.ends_with("Class");
        let detail = "must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, \
            ResourceQuotaScopeNotTerminating, ResourceQuotaScopeBestEffort, ResourceQuotaScopeNotBestEffort or \
            ResourceQuotaScopeCrossNamespacePodAffinity";
        operator.invalid_if(only_exists && *operator != "Exists", detail);
        match operator.str() {
            "In" | "NotIn" => values.required_if(
                values.is_blank(),
                "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector",
            ),
            "Exists" | "DoesNotExist" => values.invalid_if(
                !values.is_blank(),
                "must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector",
            ),
            _ => operator.invalid("not a valid selector operator"),
        }
    }
    conflicts(expressions, &Vec::from_iter(expressions.items().iter().map(|it| it["scopeName"].str())));
}

pub fn quota(quota: Field) {
    metadata::standard(quota, syntax::dns_subdomain);
    quota_spec(quota.at("spec"));
}

pub fn quota_update(quota: Field, old: &Json) {
    metadata::standard_update(quota, old);
    quota_spec(quota.at("spec"));
    let [scopes, before] =
        [quota.value, old].map(|it| BTreeSet::from_iter(it["spec"]["scopes"].items().iter().map(Json::str)));
    if scopes != before {
        quota.at("spec.scopes").invalid_as(&quota["spec"]["scopes"], IMMUTABLE);
    }
}

pub fn quota_status(quota: Field, _old: &Json) {
    quota_amounts(quota.at("status.hard"));
    quota_amounts(quota.at("status.used"));
}

pub fn limit_range(range: Field) {
    metadata::standard(range, syntax::dns_subdomain);
    let mut types = BTreeSet::new();
    for item in range.each("spec.limits") {
        let kind = item.at("type");
        kind.is(syntax::qualified_name);
        let known = kind.str().contains('/') || matches!(kind.str(), "Pod" | "Container" | "PersistentVolumeClaim");
        kind.invalid_if(
            !known && syntax::qualified_name(kind.str()).is_empty(),
            "must be a standard limit type or fully qualified",
        );
        kind.unique(&mut types);
        let mut names = BTreeSet::new();
        let mut considered = json!({});
        for member in ["max", "min", "default", "defaultRequest", "maxLimitRequestRatio"] {
            let list = item.at(member);
            if *kind == "Pod" && member.starts_with("default") {
                list.absent("may not be specified when `type` is 'Pod'");
                continue;
            }
            if *kind == "PersistentVolumeClaim" && member == "maxLimitRequestRatio" {
                let unbounded = item["min"]["storage"].is_null() && item["max"]["storage"].is_null();
                let detail = "either minimum or maximum storage value is required, but neither was provided";
                item.at("limits").required_if(unbounded, detail);
            }
            let named = if matches!(kind.str(), "Pod" | "Container") { container_name } else { any_name };
            list.entries().for_each(|(name, _)| named(list.key(name), name));
            names.extend(list.entries().map(|(name, _)| name.clone()));
            considered.set(member, list.value);
        }
        names.iter().for_each(|name| limits_in_order(item.holding(&considered), name));
    }
}

fn limits_in_order(item: Field, name: &str) {
    let stated = |list: &str| item[list].get(name).map(Quantity::of);
    // The list at fault, and the two that are out of order with what the error calls them.
    let orders = [
        ("min", ("min", "min value"), ("max", "max value")),
        ("defaultRequest", ("min", "min value"), ("defaultRequest", "default request value")),
        ("defaultRequest", ("defaultRequest", "default request value"), ("max", "max value")),
        ("defaultRequest", ("defaultRequest", "default request value"), ("default", "default limit value")),
        ("default", ("min", "min value"), ("default", "default value")),
        ("default", ("default", "default value"), ("max", "max value")),
    ];
    for (blamed, (low, low_name), (high, high_name)) in orders {
        if let Some((low, high)) = stated(low).zip(stated(high)).filter(|(low, high)| low > high) {
            let blamed = item.at(blamed);
            let shown =
                if low_name == "min value" && high_name == "default value" { low.into() } else { blamed[name].clone() };
            blamed.key(name).invalid_as(shown, &format!("{low_name} {low} is greater than {high_name} {high}"));
        }
    }
    if let Some(ratio) = stated("maxLimitRequestRatio") {
        let list = item.at("maxLimitRequestRatio");
        list.key(name).invalid_if(ratio < 1.into(), &format!("ratio {ratio} is less than 1"));
        if let Some((least, most)) = stated("min").zip(stated("max")) {
            let widest = most.millis() as f64 / least.millis() as f64;
            let detail = format!("ratio {ratio} is greater than max/min = {widest:.6}");
            list.key(name).invalid_if(ratio.millis() as f64 > widest * 1000.0, &detail);
        }
    }
    if let Some((limit, request)) = stated("default").zip(stated("defaultRequest")) {
        let detail = format!("default value {limit} must equal to defaultRequest value {request} in {name}");
        item.at("defaultRequest")
            .key(name)
            .invalid_if((!is_native(name) || is_huge_pages(name)) && limit != request, &detail);
    }
}
