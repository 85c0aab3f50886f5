//! The checks of the Pod Security Standards.

use std::collections::BTreeSet;

use super::{Level, Standard};
use crate::sim::json::Json;

/// What is violated, and by what.
type Violation = (&'static str, String);
type Check = fn(&Pod) -> Option<Violation>;

/// Each with the minor version from which it is safe.
const SAFE_SYSCTLS: [(u32, &str); 12] = [
    (0, "kernel.shm_rmid_forced"),
    (0, "net.ipv4.ip_local_port_range"),
    (0, "net.ipv4.tcp_syncookies"),
    (0, "net.ipv4.ping_group_range"),
    (0, "net.ipv4.ip_unprivileged_port_start"),
    (27, "net.ipv4.ip_local_reserved_ports"),
    (29, "net.ipv4.tcp_keepalive_time"),
    (29, "net.ipv4.tcp_fin_timeout"),
    (29, "net.ipv4.tcp_keepalive_intvl"),
    (29, "net.ipv4.tcp_keepalive_probes"),
    (32, "net.ipv4.tcp_rmem"),
    (32, "net.ipv4.tcp_wmem"),
];
const DEFAULT_CAPABILITIES: &str =
    "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT";
const SAFE_VOLUMES: &str =
    "name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret";

pub fn containers(pod: &Json) -> impl Iterator<Item = &Json> {
    ["initContainers", "containers", "ephemeralContainers"].into_iter().flat_map(|list| pod["spec"][list].items())
}

/// In the order that the API server reports them. A restricted check takes the place of its baseline one.
pub fn violations(standard: Standard, pod: &Json) -> Vec<Violation> {
    if standard.level == Level::Privileged {
        return Vec::new();
    }
    let minor = standard.minor.unwrap_or(u32::MAX);
    let pod = Pod { whole: pod, spec: &pod["spec"], minor };
    let restricted = |since: u32| standard.level == Level::Restricted && minor >= since;
    let is_linux = minor < 25 || pod.spec["os"]["name"] != "windows";
    let checks: [(bool, Check); 18] = [
        (true, app_armor),
        (!restricted(22), added_capabilities),
        (true, host_namespaces),
        (!restricted(0), host_paths),
        (true, host_ports),
        (minor >= 34, probe_hosts),
        (true, privileged),
        (true, proc_mount),
        (true, se_linux),
        (!restricted(19), unconfined_seccomp),
        (true, sysctls),
        (true, host_process),
        (restricted(8) && is_linux, privilege_escalation),
        (restricted(22) && is_linux, dropped_capabilities),
        (restricted(0), volume_types),
        (restricted(0), non_root),
        (restricted(23), root_user),
        (restricted(19) && is_linux, explicit_seccomp),
    ];
    checks.into_iter().filter(|(applies, _)| *applies).filter_map(|(_, check)| check(&pod)).collect()
}

struct Pod<'a> {
    whole: &'a Json,
    spec: &'a Json,
    minor: u32,
}

/// Who has set forbidden values, and which.
#[derive(Default)]
struct Finding {
    setters: Vec<String>,
    containers: usize,
    values: BTreeSet<String>,
}

impl Finding {
    fn who(&self) -> Option<String> {
        (!self.setters.is_empty()).then(|| self.setters.join(" and "))
    }

    fn quoted(&self) -> String {
        quoted(self.values.iter().map(String::as_str))
    }
}

impl Pod<'_> {
    /// `forbidden` gives the offending values of a container, or of the pod's spec if `with_pod`.
    fn find<I: IntoIterator<Item = String>>(&self, with_pod: bool, forbidden: impl Fn(&Json) -> I) -> Finding {
        let mut values = BTreeSet::new();
        let mut offends = |holder: &Json| forbidden(holder).into_iter().map(|value| values.insert(value)).count() > 0;
        let mut setters = Vec::from_iter((with_pod && offends(self.spec)).then(|| "pod".into()));
        let names: Vec<&str> = containers(self.whole).filter(|one| offends(one)).map(|one| one["name"].str()).collect();
        setters.extend((!names.is_empty()).then(|| named("container", &names)));
        Finding { setters, containers: names.len(), values }
    }

    /// Who has a security context of which `is_bad` holds.
    fn who(&self, with_pod: bool, is_bad: impl Fn(&Json) -> bool) -> Option<String> {
        self.find(with_pod, |holder| is_bad(&holder["securityContext"]).then(String::new)).who()
    }

    fn profiles(&self, key: &str) -> Finding {
        self.find(true, |holder| {
            let kind = holder["securityContext"][key]["type"].as_str();
            kind.filter(|kind| !matches!(*kind, "RuntimeDefault" | "Localhost")).map(String::from)
        })
    }

    fn capabilities_beyond(&self, allowed: &str) -> Option<String> {
        let found = self.find(false, |container| {
            let added = container["securityContext"]["capabilities"]["add"].items().iter().map(Json::str);
            Vec::from_iter(added.filter(|name| !is_among(allowed, name)).map(String::from))
        });
        Some(format!("{} must not include {} in securityContext.capabilities.add", found.who()?, found.quoted()))
    }
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|one| one == word)
}

fn quoted<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(names.into_iter().map(|name| format!("\"{name}\""))).join(", ")
}

fn named(noun: &str, names: &[&str]) -> String {
    format!("{noun}{} {}", plural(names.len(), "", "s"), quoted(names.iter().copied()))
}

fn plural(count: usize, one: &'static str, several: &'static str) -> &'static str {
    if count == 1 { one } else { several }
}

fn app_armor(pod: &Pod) -> Option<Violation> {
    let mut found = pod.profiles("appArmorProfile");
    let annotations = pod.whole.annotations().entries().filter(|(key, value)| {
        let is_allowed = matches!(value.str(), "" | "runtime/default") || value.str().starts_with("localhost/");
        key.starts_with("container.apparmor.security.beta.kubernetes.io/") && !is_allowed
    });
    let annotations: Vec<String> = annotations.map(|(key, value)| format!("{key}={value}")).collect();
    found
        .setters
        .extend((!annotations.is_empty()).then(|| plural(annotations.len(), "annotation", "annotations").into()));
    let values: Vec<&str> = found.values.iter().chain(&annotations).map(String::as_str).collect();
    let reason = plural(values.len(), "forbidden AppArmor profile", "forbidden AppArmor profiles");
    Some((reason, format!("{} must not set AppArmor profile type to {}", found.who()?, quoted(values))))
}

fn added_capabilities(pod: &Pod) -> Option<Violation> {
    Some(("non-default capabilities", pod.capabilities_beyond(DEFAULT_CAPABILITIES)?))
}

fn host_namespaces(pod: &Pod) -> Option<Violation> {
    let shared = ["hostNetwork", "hostPID", "hostIPC"].into_iter().filter(|key| pod.spec[*key].is_true());
    Some(("host namespaces", shared.map(|key| format!("{key}=true")).reduce(|all, next| all + ", " + &next)?))
}

fn host_paths(pod: &Pod) -> Option<Violation> {
    let volumes = pod.spec["volumes"].items().iter().filter(|volume| !volume["hostPath"].is_null());
    let names: Vec<&str> = volumes.map(|volume| volume["name"].str()).collect();
    (!names.is_empty()).then(|| ("hostPath volumes", named("volume", &names)))
}

fn host_ports(pod: &Pod) -> Option<Violation> {
    let found = pod.find(false, |container| {
        let ports = container["ports"].items().iter().map(|port| port["hostPort"].int());
        Vec::from_iter(ports.filter(|port| *port != 0).map(|port| port.to_string()))
    });
    let (verb, noun) = (plural(found.containers, "uses", "use"), plural(found.values.len(), "hostPort", "hostPorts"));
    Some(("hostPort", format!("{} {verb} {noun} {}", found.who()?, found.quoted().replace('"', ""))))
}

fn probe_hosts(pod: &Pod) -> Option<Violation> {
    let found = pod.find(false, |container| {
        let probes = ["livenessProbe", "readinessProbe", "startupProbe"].map(|key| &container[key]);
        let handlers = probes.into_iter().chain(["postStart", "preStop"].map(|key| &container["lifecycle"][key]));
        let hosts = handlers.flat_map(|handler| ["httpGet", "tcpSocket"].map(|key| handler[key]["host"].str()));
        Vec::from_iter(hosts.filter(|host| !host.is_empty()).map(String::from))
    });
    let (verb, noun) = (plural(found.containers, "uses", "use"), plural(found.values.len(), "host", "hosts"));
    Some(("probe or lifecycle host", format!("{} {verb} probe or lifecycle {noun} {}", found.who()?, found.quoted())))
}

fn privileged(pod: &Pod) -> Option<Violation> {
    let who = pod.who(false, |context| context["privileged"].is_true())?;
    Some(("privileged", format!("{who} must not set securityContext.privileged=true")))
}

fn proc_mount(pod: &Pod) -> Option<Violation> {
    let found = pod.find(false, |one| {
        one["securityContext"]["procMount"].as_str().filter(|mode| *mode != "Default").map(String::from)
    });
    Some(("procMount", format!("{} must not set securityContext.procMount to {}", found.who()?, found.quoted())))
}

fn se_linux(pod: &Pod) -> Option<Violation> {
    let is_allowed = |kind: &str| {
        is_among(" container_t container_init_t container_kvm_t", kind)
            || (kind == "container_engine_t" && pod.minor >= 31)
    };
    let found = pod.find(true, |holder| {
        let options = &holder["securityContext"]["seLinuxOptions"];
        let kind = Some(options["type"].str()).filter(|kind| !is_allowed(kind)).map(|kind| format!("type={kind}"));
        let set = ["user", "role"].into_iter().filter(|key| !options[*key].str().is_empty()).map(String::from);
        Vec::from_iter(kind.into_iter().chain(set))
    });
    let kinds: Vec<&str> = found.values.iter().filter_map(|value| value.strip_prefix("type=")).collect();
    let set = ["user", "role"]
        .into_iter()
        .filter(|key| found.values.contains(*key))
        .map(|key| format!("{key} may not be set"));
    let faults = Vec::from_iter((!kinds.is_empty()).then(|| named("type", &kinds)).into_iter().chain(set));
    Some((
        "seLinuxOptions",
        format!("{} set forbidden securityContext.seLinuxOptions: {}", found.who()?, faults.join("; ")),
    ))
}

fn unconfined_seccomp(pod: &Pod) -> Option<Violation> {
    let found = pod.profiles("seccompProfile");
    let who = found.who().filter(|_| pod.minor >= 19)?;
    Some(("seccompProfile", format!("{who} must not set securityContext.seccompProfile.type to {}", found.quoted())))
}

fn sysctls(pod: &Pod) -> Option<Violation> {
    let names = pod.spec["securityContext"]["sysctls"].items().iter().map(|sysctl| sysctl["name"].str());
    let risky: Vec<&str> =
        names.filter(|name| !SAFE_SYSCTLS.iter().any(|(since, safe)| safe == name && pod.minor >= *since)).collect();
    (!risky.is_empty()).then(|| ("forbidden sysctls", risky.join(", ")))
}

fn host_process(pod: &Pod) -> Option<Violation> {
    let who = pod.who(true, |context| context["windowsOptions"]["hostProcess"].is_true())?;
    Some(("hostProcess", format!("{who} must not set securityContext.windowsOptions.hostProcess=true")))
}

fn privilege_escalation(pod: &Pod) -> Option<Violation> {
    let who = pod.who(false, |context| context["allowPrivilegeEscalation"].as_bool() != Some(false))?;
    Some((
        "allowPrivilegeEscalation != false",
        format!("{who} must set securityContext.allowPrivilegeEscalation=false"),
    ))
}

fn dropped_capabilities(pod: &Pod) -> Option<Violation> {
    let keeping = pod.who(false, |context| !context["capabilities"]["drop"].items().iter().any(|name| name == "ALL"));
    let keeping = keeping.map(|who| format!(r#"{who} must set securityContext.capabilities.drop=["ALL"]"#));
    let faults = keeping.into_iter().chain(pod.capabilities_beyond("NET_BIND_SERVICE"));
    Some(("unrestricted capabilities", faults.reduce(|all, next| all + "; " + &next)?))
}

fn volume_types(pod: &Pod) -> Option<Violation> {
    let (mut names, mut kinds) = (Vec::new(), BTreeSet::new());
    for volume in pod.spec["volumes"].items() {
        if let Some((kind, _)) = volume.entries().find(|(kind, _)| !is_among(SAFE_VOLUMES, kind)) {
            names.push(volume["name"].str());
            kinds.insert(kind.as_str());
        }
    }
    let (verb, kinds) = (plural(names.len(), "uses", "use"), named("restricted volume type", &Vec::from_iter(kinds)));
    (!names.is_empty()).then(|| ("restricted volume types", format!("{} {verb} {kinds}", named("volume", &names))))
}

fn non_root(pod: &Pod) -> Option<Violation> {
    const REASON: &str = "runAsNonRoot != true";
    if let Some(who) = pod.who(true, |context| context["runAsNonRoot"].as_bool() == Some(false)) {
        return Some((REASON, format!("{who} must not set securityContext.runAsNonRoot=false")));
    }
    let who = pod.who(false, |context| {
        context["runAsNonRoot"].is_null() && pod.spec["securityContext"]["runAsNonRoot"].is_null()
    })?;
    Some((REASON, format!("pod or {who} must set securityContext.runAsNonRoot=true")))
}

fn root_user(pod: &Pod) -> Option<Violation> {
    let who = pod.who(true, |context| context["runAsUser"].as_int() == Some(0))?;
    Some(("runAsUser=0", format!("{who} must not set runAsUser=0")))
}

fn explicit_seccomp(pod: &Pod) -> Option<Violation> {
    unconfined_seccomp(pod).or_else(|| {
        let who = pod.who(false, |context| {
            context["seccompProfile"].is_null() && pod.spec["securityContext"]["seccompProfile"].is_null()
        })?;
        Some((
            "seccompProfile",
            format!(r#"pod or {who} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost""#),
        ))
    })
}
