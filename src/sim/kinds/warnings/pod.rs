//! The warnings about a pod or a template for one.

use std::{collections::BTreeSet, path::Path};

use super::{ambiguous_ip, claim_size};
use crate::sim::{
    json::Json,
    kinds::{
        strategy::pod::{APP_ARMOR_PREFIX, app_armor_profile},
        validation::field::Field,
    },
    quantity::Quantity,
};

const RETIRED_SOURCES: [(&str, &str); 9] = [
    ("photonPersistentDisk", "deprecated in v1.11, non-functional in v1.16+"),
    ("gitRepo", "deprecated in v1.11, and disabled by default in v1.33+"),
    ("scaleIO", "deprecated in v1.16, non-functional in v1.22+"),
    ("flocker", "deprecated in v1.22, non-functional in v1.25+"),
    ("storageos", "deprecated in v1.22, non-functional in v1.25+"),
    ("quobyte", "deprecated in v1.22, non-functional in v1.25+"),
    ("glusterfs", "deprecated in v1.25, non-functional in v1.26+"),
    ("cephfs", "deprecated in v1.28, non-functional in v1.31+"),
    ("rbd", "deprecated in v1.28, non-functional in v1.31+"),
];

/// What to say of a node label that is no longer used.
fn retired_label(key: &str) -> Option<&'static str> {
    Some(match key {
        "beta.kubernetes.io/arch" => "deprecated since v1.14; use \"kubernetes.io/arch\" instead",
        "beta.kubernetes.io/os" => "deprecated since v1.14; use \"kubernetes.io/os\" instead",
        "beta.kubernetes.io/instance-type" => {
            "deprecated since v1.17; use \"node.kubernetes.io/instance-type\" instead"
        }
        "failure-domain.beta.kubernetes.io/region" => {
            "deprecated since v1.17; use \"topology.kubernetes.io/region\" instead"
        }
        "failure-domain.beta.kubernetes.io/zone" => {
            "deprecated since v1.17; use \"topology.kubernetes.io/zone\" instead"
        }
        "node-role.kubernetes.io/master" => "use \"node-role.kubernetes.io/control-plane\" instead",
        _ => return None,
    })
}

fn label_key(key: Field) {
    retired_label(key.str()).inspect(|advice| key.warn(&format!("{} is {advice}", key.str())));
}

pub fn node_term(term: Field) {
    term.each("matchExpressions").for_each(|expression| label_key(expression.at("key")));
}

pub fn retired_source(volume: Field) {
    let is_persistent = volume.get("name").is_none();
    for (source, history) in RETIRED_SOURCES.iter().filter(|(source, _)| !(is_persistent && *source == "flocker")) {
        volume.if_some(source, |field| {
            field.called(if *source == "storageos" { "storageOS" } else { source }).warn(history)
        });
    }
}

pub fn whole_bytes(amount: Field) {
    if !Quantity::of(&amount).is_whole() {
        amount.warn(&format!("fractional byte value {} is invalid, must be an integer", *amount));
    }
}

pub fn template(template: Field) {
    let (spec, annotations) = (template.at("spec"), template.at("metadata.annotations"));
    placement(spec);
    let retired = [
        (
            "scheduler.alpha.kubernetes.io/critical-pod",
            "non-functional in v1.16+; use the \"priorityClassName\" field instead",
        ),
        ("security.alpha.kubernetes.io/sysctls", "non-functional in v1.11+; use the \"sysctls\" field instead"),
        ("security.alpha.kubernetes.io/unsafe-sysctls", "non-functional in v1.11+; use the \"sysctls\" field instead"),
    ];
    retired
        .iter()
        .filter(|(key, _)| annotations.get(key).is_some())
        .for_each(|(key, advice)| annotations.key(key).warn(advice));
    for volume in spec.each("volumes") {
        retired_source(volume);
        volume.if_some("ephemeral.volumeClaimTemplate.spec", claim_size);
    }
    spec.each("volumes").for_each(|volume| overlapping_files(template.rooted(""), &volume));
    let (mut addresses, mut names) = (BTreeSet::new(), BTreeSet::new());
    for address in spec.each("hostAliases").filter(|alias| !addresses.insert(alias.value["ip"].str())) {
        address.at("ip").warn(&format!("duplicate ip {}", address["ip"]));
    }
    for secret in spec.each("imagePullSecrets") {
        let name = secret.at("name");
        if name.is_blank() {
            name.warn("invalid empty name \"\"");
        }
        if !names.insert(secret.value["name"].str()) {
            name.warn(&format!("duplicate name {:?}", name.str()));
        }
    }
    whole_bytes(spec.at("overhead").key("memory"));
    seccomp_annotation(annotations.key("seccomp.security.alpha.kubernetes.io/pod"), &spec);
    for container in spec.each("initContainers").chain(spec.each("containers")) {
        profile_annotations(annotations, &container, &spec, template["kind"] == "Pod");
        for resource in ["memory", "ephemeral-storage"] {
            ["resources.limits", "resources.requests"]
                .iter()
                .for_each(|list| whole_bytes(container.at(list).key(resource)));
        }
        variables(container);
    }
    ports(spec);
    if spec["terminationGracePeriodSeconds"].int() < 0 {
        spec.at("terminationGracePeriodSeconds")
            .warn("must be >= 0; negative values are invalid and will be treated as 1");
    }
    for affinity in ["affinity.podAffinity", "affinity.podAntiAffinity"].map(|kind| spec.at(kind)) {
        affinity.each("requiredDuringSchedulingIgnoredDuringExecution").for_each(unselective);
        affinity
            .each("preferredDuringSchedulingIgnoredDuringExecution")
            .for_each(|it| unselective(it.at("podAffinityTerm")));
    }
    spec.each("dnsConfig.nameservers").for_each(ambiguous_ip);
    spec.each("hostAliases").for_each(|alias| ambiguous_ip(alias.at("ip")));
}

/// Warns of files in one volume that are the same, or of which one would be a folder for the other.
fn overlapping_files(pod: Field, volume: &Json) {
    let warn = |text: String| pod.warn(&format!("volume {} {text}", volume["name"]));
    let describe = |kind: &str, name: &Json| if name.is_null() { kind.to_owned() } else { format!("{kind} {name}") };
    let nested = |one: &str, other: &str| Path::new(one).starts_with(other) || Path::new(other).starts_with(one);
    for (member, kind, name) in
        [("configMap", "ConfigMap", "name"), ("secret", "Secret", "secretName"), ("downwardAPI", "DownwardAPI", "name")]
    {
        let items = volume[member]["items"].items();
        for (index, path) in items.iter().map(|item| &item["path"]).enumerate() {
            for earlier in
                items[..index].iter().map(|item| &item["path"]).filter(|earlier| nested(earlier.str(), path.str()))
            {
                warn(format!("({}): overlapping paths: {path} with {earlier}", describe(kind, &volume[member][name])));
            }
        }
    }
    for _ in volume["projected"]["sources"].items().iter().filter(|source| source.entries().next().is_none()) {
        warn("(Projected) has no sources provided".into());
    }
}

fn unselective(term: Field) {
    if term["labelSelector"].is_null() {
        term.at("labelSelector").warn("a null labelSelector results in matching no pod");
    }
}

fn placement(spec: Field) {
    for (key, _) in spec["nodeSelector"].entries() {
        retired_label(key).inspect(|advice| spec.at("nodeSelector").key(key).warn(advice));
    }
    let nodes = spec.at("affinity.nodeAffinity");
    nodes.each("requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms").for_each(node_term);
    nodes.each("preferredDuringSchedulingIgnoredDuringExecution").for_each(|it| node_term(it.at("preference")));
    for constraint in spec.each("topologySpreadConstraints") {
        label_key(constraint.at("topologyKey"));
        unselective(constraint);
    }
}

fn seccomp_annotation(annotation: Field, holder: &Json) {
    if !annotation.is_null() && holder["securityContext"]["seccompProfile"].is_null() {
        annotation.warn("non-functional in v1.27+; use the \"seccompProfile\" field instead");
    }
}

fn profile_annotations(annotations: Field, container: &Json, spec: &Json, is_pod: bool) {
    if annotations.is_null() {
        return;
    }
    let name = container["name"].str();
    seccomp_annotation(annotations.key(&format!("container.seccomp.security.alpha.kubernetes.io/{name}")), container);
    let key = format!("{APP_ARMOR_PREFIX}{name}");
    let annotation = annotations.key(&key);
    // A pod's container gets the annotation's profile unless the whole pod has it already.
    let adopted =
        is_pod && app_armor_profile(annotation.str()).as_ref() == Some(&spec["securityContext"]["appArmorProfile"]);
    if !annotation.is_null() && !adopted {
        annotation.warn("deprecated since v1.30; use the \"appArmorProfile\" field instead");
    }
}

fn variables(container: Field) {
    let mut names = BTreeSet::new();
    for variable in container.each("env").filter(|variable| !names.insert(variable.value["name"].str())) {
        variable
            .warn(&format!("hides previous definition of {}, which may be dropped when using apply", variable["name"]));
    }
}

fn ports(spec: Field) {
    let mut numbered: Vec<(String, Json)> = Vec::new();
    let mut named: Vec<(String, Json)> = Vec::new();
    for container in spec.each("initContainers").chain(spec.each("containers")) {
        for port in container.each("ports") {
            if !port["hostIP"].is_null() && port["hostPort"].is_null() {
                let [name, protocol, address] = ["name", "protocol", "hostIP"].map(|member| port[member].str());
                port.warn(&format!(
                    "hostIP set without hostPort: {{Name:{name} HostPort:0 ContainerPort:{} Protocol:{protocol} HostIP:{address}}}",
                    port["containerPort"].int()
                ));
            }
            let same = |other: &Json, members: [&str; 2]| members.iter().all(|member| other[*member] == port[*member]);
            for (path, other) in numbered.iter().filter(|(_, other)| same(other, ["containerPort", "protocol"])) {
                if same(other, ["hostIP", "hostPort"]) {
                    port.warn(&format!("duplicate port definition with {path}"));
                } else if port["hostPort"].is_null() || other["hostPort"].is_null() {
                    port.warn(&format!("overlapping port definition with {path}"));
                }
            }
            numbered.push((port.to_string(), port.value.clone()));
            match named.iter().find(|(_, name)| *name == port["name"]) {
                Some((path, name)) => port.warn(&format!(
                    "duplicate port name {name} with {path}, services and probes that select ports by name will use {path}"
                )),
                None => named.extend(port.get("name").map(|name| (port.to_string(), name.clone()))),
            }
        }
    }
}
