//! A pod's containers: their ports, mounts, probes and hooks.

use std::collections::BTreeSet;

use super::{
    environment, security,
    volume::{self, Volumes},
};
use crate::sim::{
    json::{Json, Str},
    kinds::{
        pod::is_sidecar,
        syntax,
        validation::{
            field::Field,
            resources,
            service::{PROTOCOLS, port_or_name},
        },
    },
};

const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];

pub fn containers(spec: Field, volumes: &Volumes) {
    let mut names = BTreeSet::new();
    spec.needed("containers");
    for container in spec.each("containers") {
        common(container, &spec, volumes);
        container.at("name").unique(&mut names);
        hooks_and_probes(container, &spec);
    }
    let mut taken = BTreeSet::new();
    spec.each("containers").for_each(|container| host_ports(container, &mut taken));
    for (index, container) in spec.each("initContainers").enumerate() {
        common(container, &spec, volumes);

        container.at("name").unique(&mut names);
        // Init containers run one at a time, so each is checked as a list of its own.
        let list = spec.at("initContainers");
        host_ports(list.index(0).holding(&list[index]), &mut BTreeSet::new());
        if is_sidecar(&container) {
            hooks_and_probes(container, &spec);
            continue;
        }
        for member in ["lifecycle"].iter().chain(&PROBES) {
            container.at(member).absent("may not be set for init containers without restartPolicy=Always");
        }
    }
    let targets = names.clone();
    for container in spec.each("ephemeralContainers") {
        common(container, &spec, volumes);
        container.at("name").unique(&mut names);
        ephemeral(container, &targets);
    }
}

fn ephemeral(container: Field, targets: &BTreeSet<Str>) {
    const BANNED: &str = "cannot be set for an Ephemeral Container";
    container.given("targetContainerName").filter(|target| !targets.contains(target.str())).inspect(Field::not_found);
    for member in ["ports", "resources", "resizePolicy"] {
        container.given(member).inspect(|field| field.forbidden(BANNED));
    }
    PROBES.iter().chain(&["lifecycle"]).for_each(|member| container.at(member).absent(BANNED));
    for mount in container.each("volumeMounts") {
        mount.at("subPath").absent(BANNED);
        mount.at("subPathExpr").absent(BANNED);
    }
}

fn common(container: Field, spec: &Json, volumes: &Volumes) {
    container.at("name").must_be(syntax::dns_label);
    container.needed("image");
    container.at("terminationMessagePolicy").must_be_one_of(&["File", "FallbackToLogsOnError"]);
    let mut names = BTreeSet::new();
    for port in container.each("ports") {
        if let Some(name) = port.given("name") {
            if syntax::port_name(name.str()).is_empty() { name.unique(&mut names) } else { name.is(syntax::port_name) }
        }
        let number = port.at("containerPort");
        if number.int() == 0 {
            number.required("")
        } else {
            number.port()
        }
        port.some("hostPort").inspect(Field::port);
        port.at("protocol").must_be_one_of(PROTOCOLS);
    }
    container.each("env").for_each(environment::variable);
    container.each("envFrom").for_each(environment::source);
    volume::mounts(container, volumes);
    container.at("imagePullPolicy").must_be_one_of(&["Always", "IfNotPresent", "Never"]);
    resources::requirements(container.at("resources"), resources::container_name);
    claims(container, spec);
    resize_policy(container.at("resizePolicy"), spec);
    container.some("securityContext").inspect(|context| security::of_container(*context, spec));
}

pub fn claims(container: Field, spec: &Json) {
    let known = BTreeSet::from_iter(spec["resourceClaims"].items().iter().map(|claim| claim["name"].str()));
    for entry in container.each("resources.claims") {
        let claim = entry.inline("name");
        entry.at("request").may_be(syntax::dns_label);
        if claim.is_blank() {
            claim.required("");
        } else if !known.contains(claim.str()) {
            let listed = if known.is_empty() {
                " which is empty".into()
            } else {
                format!(": {}", Vec::from_iter(known.clone()).join(", "))
            };
            claim.not_found_because(&format!("must be one of the names in pod.spec.resourceClaims{listed}"));
        }
    }
}

fn resize_policy(policies: Field, spec: &Json) {
    let mut resources = BTreeSet::new();
    for policy in policies.elements() {
        policy.inline("resourceName").unique(&mut resources);
        policies.holding(&policy["resourceName"]).must_be_one_of(&["cpu", "memory"]);
        let restart = policies.holding(&policy["restartPolicy"]);
        restart.must_be_one_of(&["NotRequired", "RestartContainer"]);
        let detail = "must be 'NotRequired' when `restartPolicy` is 'Never'";
        restart.invalid_if(spec["restartPolicy"] == "Never" && *restart != "NotRequired", detail);
    }
}

fn host_ports(container: Field, taken: &mut BTreeSet<Str>) {
    for port in container.each("ports").filter(|port| port["hostPort"].int() != 0) {
        let binding = format!("{}/{}/{}", port["protocol"].str(), port["hostIP"].str(), port["hostPort"].int());
        port.at("hostPort").holding(&binding.into()).unique(taken);
    }
}

fn hooks_and_probes(container: Field, spec: &Json) {
    let grace = spec["terminationGracePeriodSeconds"].int();
    for hook in ["lifecycle.postStart", "lifecycle.preStop"] {
        container.some(hook).inspect(|hook| handler(*hook, grace));
    }
    for kind in PROBES {
        let Some(probe) = container.some(kind) else { continue };
        handler(probe, grace);
        probe.counts(&[
            "initialDelaySeconds",
            "timeoutSeconds",
            "periodSeconds",
            "successThreshold",
            "failureThreshold",
        ]);
        let own_grace = probe.at("terminationGracePeriodSeconds");
        own_grace.may_be_within(1.., "must be greater than 0");
        if kind == "readinessProbe" {
            own_grace.invalid_if(!own_grace.is_null(), "must not be set for readinessProbes");
        } else {
            probe.at("successThreshold").within(1..=1, "must be 1");
        }
    }
}

fn handler(handler: Field, grace: i64) {
    let mut actions =
        ["exec", "httpGet", "tcpSocket", "grpc", "sleep"].into_iter().filter(|it| !handler[*it].is_null());
    let Some(kind) = actions.next() else { return handler.required("must specify a handler type") };
    let action = handler.at(kind);
    match kind {
        "exec" => action.needs(&["command"]),
        "sleep" => action
            .inline("seconds")
            .within(0..=grace, &format!("must be non-negative and less than terminationGracePeriodSeconds ({grace})")),
        _ => port_or_name(action.at("port")),
    }
    if kind == "httpGet" {
        action.at("scheme").one_of(&["HTTP", "HTTPS"]);
        for header in action["httpHeaders"].items() {
            action.at("httpHeaders").spells(header["name"].str(), syntax::header_name);
        }
    }
    actions.for_each(|other| handler.at(other).forbidden("may not specify more than 1 handler type"));
}
