//! Security contexts, and what a pod's operating system and namespaces rule out.

use std::collections::BTreeSet;

use super::containers;
use crate::sim::{
    json::{Json, Str},
    kinds::{
        strategy::pod::{APP_ARMOR_PREFIX, app_armor_profile},
        syntax,
        validation::field::Field,
    },
};

const PROFILES: &[&str] = &["Localhost", "RuntimeDefault", "Unconfined"];

pub fn identity(id: Field) {
    id.within(0..=i32::MAX.into(), "must be between 0 and 2147483647, inclusive");
}

pub fn of_pod(spec: Field) {
    let context = spec.at("securityContext");
    ["fsGroup", "runAsUser", "runAsGroup"].into_iter().for_each(|member| identity(context.at(member)));
    context.each("supplementalGroups").for_each(identity);
    if spec["shareProcessNamespace"].is_true() && spec["hostPID"].is_true() {
        context
            .at("shareProcessNamespace")
            .invalid_as(true, "ShareProcessNamespace and HostPID cannot both be enabled");
    }
    let mut names = BTreeSet::new();
    for name in context.each("sysctls") {
        sysctl(name.at("name"), &spec, &mut names);
    }
    context.at("fsGroupChangePolicy").may_be_one_of(&["Always", "OnRootMismatch"]);
    profiles(context);
    context.at("supplementalGroupsPolicy").may_be_one_of(&["Merge", "Strict"]);
    context.at("seLinuxChangePolicy").may_be_one_of(&["Recursive"]);
}

fn sysctl(name: Field, spec: &Json, names: &mut BTreeSet<Str>) {
    const SEGMENT: &str = "[a-z0-9]([-_a-z0-9]*[a-z0-9])?";
    let is_segment = |segment: &str| segment.len() < 64 && syntax::dns_label(&segment.replace('_', "-")).is_empty();
    if name.is_blank() {
        name.required("");
    } else if name.str().len() > 253 || !name.str().split(['.', '/']).all(is_segment) {
        name.invalid(&format!(r"must have at most 253 characters and match regex ^({SEGMENT}[\./])*{SEGMENT}$"));
    } else {
        name.unique(names);
    }
    let dotted = name.str().replace('/', ".");
    let of_ipc =
        ["kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."].iter().any(|prefix| dotted.starts_with(prefix));
    name.invalid_if(
        spec["hostNetwork"].is_true() && dotted.starts_with("net."),
        "may not be specified when 'hostNetwork' is true",
    );
    name.invalid_if(spec["hostIPC"].is_true() && of_ipc, "may not be specified when 'hostIPC' is true");
}

pub fn of_container(context: Field, spec: &Json) {
    identity(context.at("runAsUser"));
    identity(context.at("runAsGroup"));
    let mount = context.at("procMount");
    mount.may_be_one_of(&["Default", "Unmasked"]);
    mount.invalid_if(
        *mount == "Unmasked" && spec["hostUsers"].as_bool() != Some(false),
        "`hostUsers` must be false to use `Unmasked`",
    );
    context.if_some("seccompProfile", seccomp);
    if context["allowPrivilegeEscalation"].as_bool() == Some(false) {
        let administers = context["capabilities"]["add"].items().iter().any(|added| added == "CAP_SYS_ADMIN");
        let conflicts = [
            (context["privileged"].is_true(), "`privileged` to true"),
            (administers, "`capabilities.Add` CAP_SYS_ADMIN"),
        ];
        for (_, what) in conflicts.iter().filter(|(found, _)| *found) {
            context.invalid_struct(
                "SecurityContext",
                &format!("cannot set `allowPrivilegeEscalation` to false and {what}"),
            );
        }
    }
    context.if_some("windowsOptions", windows);
    context.if_some("appArmorProfile", app_armor);
}

fn windows(options: Field) {
    options.some("gmsaCredentialSpecName").inspect(|name| name.is(syntax::dns_subdomain));
    for member in ["gmsaCredentialSpec", "runAsUserName"] {
        options.at(member).invalid_if(options[member] == "", &format!("{member} cannot be an empty string"));
    }
    const BANNED: &str = r#""/\:;|=,+*?<>@[]"#;
    let name = options.at("runAsUserName");
    let user = name.str().split_once('\\').map_or(name.str(), |(_, user)| user);
    name.invalid_if(user.len() > 104, "runAsUserName's User length must not be longer than 104 characters");
    let detail = format!("runAsUserName's User cannot contain the following characters: {BANNED}");
    name.invalid_if(user.contains(|letter| BANNED.contains(letter)), &detail);
}

pub fn host_process(spec: Field) {
    let setting = |holder: &Json| holder["securityContext"]["windowsOptions"]["hostProcess"].as_bool();
    let is_host_process = |container: Field| setting(&container).or(setting(&spec)) == Some(true);
    if containers(&spec).any(is_host_process) {
        if !containers(&spec).all(is_host_process) {
            spec.invalid_as(
                "",
                "If pod contains any hostProcess containers then all containers must be HostProcess containers",
            );
        }
        if !spec["hostNetwork"].is_true() {
            spec.at("hostNetwork")
                .invalid_as(false, "hostNetwork must be true if pod contains any hostProcess containers");
        }
    }
}

fn profiles(context: Field) {
    context.if_some("seccompProfile", seccomp);
    context.if_some("windowsOptions", windows);
    context.if_some("appArmorProfile", app_armor);
}

fn seccomp(profile: Field) {
    let (kind, file) = (profile.at("type"), profile.at("localhostProfile"));
    if kind.is_blank() {
        kind.required("type is required when seccompProfile is set")
    } else {
        kind.one_of(PROFILES)
    }
    if *kind == "Localhost" {
        file.required_if(file.is_null(), "must be set when seccomp type is Localhost");
        super::volume::descending_path(file);
    } else if !file.is_null() {
        file.holding(&profile).invalid_struct("SeccompProfile", "can only be set when seccomp type is Localhost");
    }
}

fn app_armor(profile: Field) {
    let (kind, name) = (profile.at("type"), profile.at("localhostProfile"));
    match kind.str() {
        "" => kind.required("type is required when appArmorProfile is set"),
        "Localhost" => {
            name.invalid_if(name.str().trim() != name.str(), "must not be padded with whitespace");
            name.required_if(name.is_blank(), "must be set when AppArmor type is Localhost");
            name.at_most_bytes(4095);
        }
        "RuntimeDefault" | "Unconfined" => {
            name.invalid_if(!name.is_null(), "can only be set when AppArmor type is Localhost")
        }
        _ => kind.unsupported(PROFILES),
    }
}

/// The annotations that came before the profile fields.
pub fn annotations(annotations: Field, spec: &Json) {
    for (key, profile) in annotations.entries() {
        if key == "seccomp.security.alpha.kubernetes.io/pod"
            || key.starts_with("container.seccomp.security.alpha.kubernetes.io/")
        {
            let known = matches!(profile.str(), "runtime/default" | "docker/default" | "unconfined");
            let field = annotations.at(key).holding(profile);
            field.invalid_if(!known && !profile.str().starts_with("localhost/"), "must be a valid seccomp profile");
        }
    }
    for (key, profile) in annotations.entries() {
        let Some(name) = key.strip_prefix(APP_ARMOR_PREFIX) else { continue };
        let field = annotations.key(key);
        if !containers(&field.holding(spec)).any(|container| container["name"] == name) {
            field.invalid_as(name, "container not found");
        }
        let known = field.is_blank() || *profile == "localhost/" || app_armor_profile(profile.str()).is_some();
        field.invalid_if(!known, &format!("invalid AppArmor profile name: {profile}"));
    }
}

pub fn user_namespace(spec: Field) {
    if spec["hostUsers"].as_bool() != Some(false) {
        return;
    }
    for (member, shown) in [("hostNetwork", "hostNetwork"), ("hostPID", "HostPID"), ("hostIPC", "HostIPC")] {
        spec.at(shown).forbidden_if(spec[member].is_true(), "when `hostUsers` is false");
    }
    containers(&spec).for_each(|container| container.at("volumeDevices").absent("when `hostUsers` is false"));
}

pub fn suits_system(spec: Field) {
    let (of_pod, of_containers, detail) = if spec["os"]["name"] == "linux" {
        (".windowsOptions", "windowsOptions", "windows options cannot be set for a linux pod")
    } else {
        (
            ".appArmorProfile .seLinuxOptions hostUsers hostPID hostIPC .seccompProfile .fsGroup .fsGroupChangePolicy \
             .sysctls shareProcessNamespace .runAsUser .runAsGroup .supplementalGroups .supplementalGroupsPolicy \
             .seLinuxChangePolicy",
            "appArmorProfile seLinuxOptions seccompProfile capabilities readOnlyRootFilesystem privileged \
             allowPrivilegeEscalation procMount runAsUser runAsGroup",
            "cannot be set for a windows pod",
        )
    };
    // A leading dot marks a member of the security context.
    let context = spec.at("securityContext");
    for member in of_pod.split(' ') {
        member.strip_prefix('.').map_or(spec.at(member), |member| context.at(member)).absent(detail);
    }
    for container in containers(&spec) {
        of_containers.split(' ').for_each(|member| container.at("securityContext").at(member).absent(detail));
    }
}
