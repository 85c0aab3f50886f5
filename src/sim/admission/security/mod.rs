//! PodSecurity: the standards that a namespace's labels enforce or warn about.

mod checks;

use std::{collections::BTreeMap, fmt};

use super::forbidden;
use crate::sim::{
    field_error::FieldError,
    json::Json,
    resource::{NAMESPACES, PODS},
    status::{Result, Status},
    world::World,
    write::Attempt,
};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Level {
    #[default]
    Privileged,
    Baseline,
    Restricted,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Standard {
    level: Level,
    /// The minor version of Kubernetes whose rules apply; none for the latest.
    minor: Option<u32>,
}

impl fmt::Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = self.minor.map_or_else(|| "latest".into(), |minor| format!("v1.{minor}"));
        write!(f, "\"{}:{version}\"", self.level)
    }
}

#[derive(Default)]
struct Policy {
    enforce: Standard,
    warn: Standard,
    errors: Vec<FieldError>,
}

impl Policy {
    fn of(namespace: &Json) -> Self {
        let mut policy = Self::default();
        let mut read = |mode: &str| {
            let mut label = |suffix: &str, is_sound: fn(&str) -> bool, detail| {
                let key = format!("pod-security.kubernetes.io/{mode}{suffix}");
                let value = namespace.labels().get(&key)?.str();
                policy.errors.extend(
                    (!is_sound(value)).then(|| FieldError::invalid(format!("metadata.labels[{key}]"), value, detail)),
                );
                Some(value)
            };
            let level =
                label("", |level| level.parse::<Level>().is_ok(), "must be one of privileged, baseline, restricted");
            let version = label(
                "-version",
                |version| version == "latest" || minor(version).is_some(),
                r#"must be "latest" or "v1.x""#,
            );
            (level.map(|level| level.parse().unwrap_or(Level::Restricted)), version.map(minor))
        };
        if namespace.labels().entries().any(|(key, _)| key.starts_with("pod-security.")) {
            let ((level, version), _, (warn_level, warn_version)) = (read("enforce"), read("audit"), read("warn"));
            policy.enforce = Standard { level: level.unwrap_or_default(), minor: version.flatten() };
            // What is enforced on pods is at least warned about on their controllers.
            let minor = warn_version.unwrap_or(policy.enforce.minor.filter(|_| warn_level.is_none()));
            policy.warn = Standard { level: warn_level.unwrap_or(policy.enforce.level), minor };
        }
        policy
    }
}

fn minor(version: &str) -> Option<u32> {
    let digits = version.strip_prefix("v1.")?;
    digits.parse().ok().filter(|minor: &u32| minor.to_string() == digits)
}

pub fn check(world: &World, attempt: &mut Attempt, object: &Json) -> Result<()> {
    let pod = match (attempt.resource.parts(), attempt.subresource) {
        (("", "namespaces"), "") => return check_namespace(world, attempt, object),
        (("", "pods"), "" | "ephemeralcontainers") if attempt.old.is_none_or(|old| images(old).ne(images(object))) => {
            object
        }
        (("", "podtemplates"), "") => &object["template"],
        (("", "replicationcontrollers") | ("batch", "jobs"), "") => &object["spec"]["template"],
        (("apps", "deployments" | "replicasets" | "statefulsets" | "daemonsets"), "") => &object["spec"]["template"],
        (("batch", "cronjobs"), "") => &object["spec"]["jobTemplate"]["spec"]["template"],
        _ => return Ok(()),
    };
    let Policy { enforce, warn, .. } =
        world.store.get(NAMESPACES, "", attempt.namespace).map(Policy::of).unwrap_or_default();
    let explain = |standard| {
        let violations = checks::violations(standard, pod).into_iter();
        violations.map(|(reason, detail)| format!("{reason} ({detail})")).reduce(|all, next| all + ", " + &next)
    };
    if let Some(why) = (attempt.resource == PODS).then(|| explain(enforce)).flatten() {
        return Err(forbidden(attempt, object, &format!("violates PodSecurity {enforce}: {why}")));
    }
    attempt.warnings.extend(explain(warn).map(|why| format!("would violate PodSecurity {warn}: {why}")));
    Ok(())
}

fn images(pod: &Json) -> impl Iterator<Item = &Json> {
    checks::containers(pod).map(|container| &container["image"])
}

fn check_namespace(world: &World, attempt: &mut Attempt, namespace: &Json) -> Result<()> {
    let (Policy { enforce, errors, .. }, old) =
        (Policy::of(namespace), attempt.old.map(Policy::of).unwrap_or_default());
    if !errors.is_empty() && errors != old.errors {
        return Err(Status::invalid("", "Namespace", namespace.name(), &errors));
    }
    if enforce.minor == old.enforce.minor && enforce.level <= old.enforce.level {
        return Ok(());
    }
    let mut offenders: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for pod in world.store.within(PODS, namespace.name()) {
        let reasons: Vec<&str> = checks::violations(enforce, pod).into_iter().map(|(reason, _)| reason).collect();
        if !reasons.is_empty() {
            offenders.entry(reasons.join(", ")).or_default().push(pod.name());
        }
    }
    let mut lines: Vec<String> = Vec::from_iter(offenders.iter().map(|(reasons, pods)| match pods.len() - 1 {
        0 => format!("{}: {reasons}", pods[0]),
        1 => format!("{} (and 1 other pod): {reasons}", pods[0]),
        others => format!("{} (and {others} other pods): {reasons}", pods[0]),
    }));
    lines.sort();
    if !lines.is_empty() {
        let name = namespace.name();
        attempt
            .warnings
            .push(format!("existing pods in namespace {name:?} violate the new PodSecurity enforce level {enforce}"));
    }
    attempt.warnings.extend(lines);
    Ok(())
}
