//! Roles, their bindings, and requests for certificates.

use base64::{Engine, prelude::BASE64_STANDARD};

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
                selector.invalid_struct("LabelSelector", "invalid label selector.");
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

pub fn signing_request(request: Field) {
    const USAGES: &str = "any,cert sign,client auth,code signing,content commitment,crl sign,data encipherment,\
        decipher only,digital signature,email protection,encipher only,ipsec end system,ipsec tunnel,ipsec user,\
        key agreement,key encipherment,microsoft sgc,netscape sgc,ocsp signing,s/mime,server auth,signing,timestamping";
    metadata::standard(request, |_| Vec::new());
    let spec = request.at("spec");
    let pem = BASE64_STANDARD.decode(spec["request"].str()).unwrap_or_default();
    if !String::from_utf8_lossy(&pem).contains("-----BEGIN CERTIFICATE REQUEST-----") {
        spec.at("request").invalid_as(&spec["request"], "PEM block type must be CERTIFICATE REQUEST");
    }
    spec.needed("usages");
    let mut seen = Default::default();
    for usage in spec.each("usages") {
        usage.one_of(&Vec::from_iter(USAGES.split(',')));
        usage.unique(&mut seen);
    }
    if let Some(signer) = spec.needed("signerName") {
        let form = "must be a fully qualified domain and path of the form 'example.com/signer-name'";
        signer.invalid_if(signer.str().split('/').count() != 2, form);
    }
    spec.at("expirationSeconds").may_be_within(600.., "may not specify a duration less than 600 seconds (10 minutes)");
}
