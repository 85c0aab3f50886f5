//! Roles and their bindings.

use super::{field::Field, metadata};
use crate::sim::{json::Json, kinds::syntax};

const RBAC: &str = "rbac.authorization.k8s.io";

pub fn role(role: Field) {
    metadata::standard(role, syntax::path_segment);
    for rule in role.each("rules") {
        rule.needed_because("verbs", "verbs must contain at least one value");
        let Some(urls) = rule.given("nonResourceURLs") else {
            rule.needed_because("apiGroups", "resource rules must supply at least one api group");
            rule.needed_because("resources", "resource rules must supply at least one resource");
            continue;
        };
        urls.invalid_if(!role.namespace().is_empty(), "namespaced rules cannot apply to non-resource URLs");
        let mixed = ["apiGroups", "resources", "resourceNames"].iter().any(|member| rule.given(member).is_some());
        urls.invalid_if(mixed, "rules cannot apply to both regular resources and non-resource URLs");
    }
    if let Some(aggregation) = role.some("aggregationRule") {
        aggregation.needed_because(
            "clusterRoleSelectors",
            "at least one clusterRoleSelector required if aggregationRule is non-nil",
        );
        for selector in aggregation.each("clusterRoleSelectors") {
            let before = selector.errors_so_far();
            metadata::selector(selector);
            if selector.errors_so_far() > before {
                selector.invalid_text("null", "invalid label selector.");
            }
        }
    }
}

pub fn binding(binding: Field) {
    metadata::standard(binding, syntax::path_segment);
    let (role, is_namespaced) = (binding.at("roleRef"), !binding.namespace().is_empty());
    role.at("apiGroup").one_of(&[RBAC]);
    role.at("kind").one_of(if is_namespaced { &["Role", "ClusterRole"] } else { &["ClusterRole"] });
    role.at("name").must_be(syntax::path_segment);
    for subject in binding.each("subjects") {
        subject.needed("name");
        match subject["kind"].str() {
            "ServiceAccount" => {
                subject.at("name").may_be(syntax::dns_subdomain);
                subject.at("apiGroup").one_of(&[""]);
                subject.at("namespace").required_if(!is_namespaced && subject.at("namespace").is_blank(), "");
            }
            "User" | "Group" => subject.at("apiGroup").one_of(&[RBAC]),
            _ => subject.at("kind").unsupported(&["ServiceAccount", "User", "Group"]),
        }
    }
}

pub fn binding_update(object: Field, old: &Json) {
    binding(object);
    binding(object);
    metadata::standard_update(object, old);
    if object["roleRef"] != old["roleRef"] {
        object.at("roleRef").invalid_struct("RoleRef", "cannot change roleRef");
    }
}
