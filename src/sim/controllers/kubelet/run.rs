//! One start of a container: what its image's description makes of it.

use std::time::Duration;

use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::{
    image::{Failure, Image},
    sim::{
        controllers::{agenda::Topic, context::Context},
        json::{Json, Str, format_str},
        runtime::{Exit, Run},
    },
    trace::Event,
};

pub const START_ERROR: &str = "StartError";
/// How often an operator tries again to apply an object that was refused.
const RETRY: Duration = Duration::from_secs(10);

/// Starts the container that `spec` describes. `ends` says whether it is meant to run to completion.
pub fn begin(cx: &mut Context, pod: &Json, spec: &Json, ends: bool) -> Run {
    let image = spec["image"].str();
    let behaviour = cx.world.behaviour(pod, image, ends);
    let mut log = behaviour.logs.clone();
    let mut fate = fate(&behaviour, spec, ends, &mut log);
    if let Some((_, exit)) = fate.as_mut().filter(|(_, exit)| exit.code != 0 && !log.is_empty())
        && spec["terminationMessagePolicy"] == "FallbackToLogsOnError"
    {
        exit.message.get_or_insert_with(|| format_str!("{}\n", log[log.len().saturating_sub(80)..].join("\n")));
    }
    if fate.as_ref().is_none_or(|(life, exit)| exit.code == 0 || !life.is_zero()) {
        let account = (pod.namespace().into(), pod["spec"]["serviceAccountName"].str().into());
        if cx.world.runtime.started_accounts.insert(account) {
            cx.agenda.publish(&Topic::Rights);
        }
    }

    let stated = behaviour.ready_after.unwrap_or_default().0;
    let startup = passes_after(&spec["startupProbe"], Duration::from_nanos(1));
    let readiness = passes_after(&spec["readinessProbe"], stated).max(startup).max(stated);
    // Judged before hurrying, so that probes hide a short life on the wall clock as they really would.
    let gets_ready =
        behaviour.fails != Some(Failure::NeverReady) && fate.as_ref().is_none_or(|(life, _)| readiness < *life);
    let now = cx.elapsed();
    let [high, low] = [0, 1].map(|seed| xxh3_128_with_seed(image.as_bytes(), seed));
    Run {
        id: format_str!("containerd://{:032x}{:032x}", cx.world.rng.u128(..), cx.world.rng.u128(..)),
        image: image.into(),
        image_id: format_str!("sha256:{high:032x}{low:032x}"),
        behaviour,
        log: log.into(),
        began: cx.now(),
        started_at: now + cx.world.own_delay(startup),
        ready_at: gets_ready.then(|| now + stated + cx.world.own_delay(readiness - stated)),
        fate: fate.map(|(life, exit)| (now + life, exit)),
        ended: None,
        created: 0,
    }
}

/// How long it lives and how it ends, if it does.
fn fate(behaviour: &Image, spec: &Json, ends: bool, log: &mut Vec<String>) -> Option<(Duration, Exit)> {
    let life = behaviour.exits_after.unwrap_or_default().0;
    let repository = spec["image"].str().rsplit('/').next().and_then(|last| last.split([':', '@']).next());
    let program = spec["command"][0].as_str().or(repository).unwrap_or_default();
    match behaviour.fails {
        Some(Failure::WrongArchitecture) => {
            let folder = if program.contains('/') { "" } else { "/bin/" };
            *log = vec![format!("exec {folder}{program}: exec format error")];
            Some((Duration::ZERO, Exit::with_code(1)))
        }
        Some(Failure::CommandNotFound) => {
            let why = match program.contains('/') {
                true => format!("stat {program}: no such file or directory"),
                false => "executable file not found in $PATH".into(),
            };
            let message = format_str!(
                "failed to create containerd task: failed to create shim task: OCI runtime create failed: \
                 runc create failed: unable to start container process: exec: {program:?}: {why}: unknown"
            );
            log.clear();
            Some((Duration::ZERO, Exit { code: 128, reason: START_ERROR, message: Some(message) }))
        }
        Some(Failure::OutOfMemory) => Some((life, Exit { code: 137, reason: "OOMKilled", message: None })),
        _ if behaviour.exits_with.is_some() || behaviour.exits_after.is_some() => {
            Some((life, Exit::with_code(behaviour.exits_with.unwrap_or_default())))
        }
        Some(Failure::NeverReady) => None,
        _ => ends.then(|| (life, Exit::with_code(0))),
    }
}

/// How long a probe takes to pass, in a container that would answer it after `answers`.
fn passes_after(probe: &Json, answers: Duration) -> Duration {
    if probe.is_null() {
        return Duration::ZERO;
    }
    let seconds = |field: &str| probe[field].int().unsigned_abs();
    let period = seconds("periodSeconds").max(1);
    let earliest = answers.as_secs_f64().ceil() as u64;
    let rounds =
        earliest.max(seconds("initialDelaySeconds")).div_ceil(period) + seconds("successThreshold").saturating_sub(1);
    Duration::from_secs(rounds.saturating_mul(period).min(u32::MAX.into()))
}

/// What a container's readiness probe reports while nothing listens.
pub fn readiness_failure(spec: &Json, address: &str) -> Str {
    let probe = &spec["readinessProbe"];
    let target = |action: &Json| {
        let named = spec["ports"].items().iter().find(|port| port["name"] == action["port"]);
        format!("{address}:{}", named.map_or(&action["port"], |port| &port["containerPort"]).int())
    };
    let refused = |action: &Json| format!("dial tcp {}: connect: connection refused", target(action));
    let why = match (probe.get("httpGet"), probe.get("tcpSocket")) {
        (Some(get), _) => {
            format!(
                "Get \"{}://{}{}\": {}",
                get["scheme"].str().to_lowercase(),
                target(get),
                get["path"].str(),
                refused(get)
            )
        }
        (_, Some(socket)) => refused(socket),
        _ => String::new(),
    };
    format_str!("Readiness probe failed: {why}")
}

/// Applies, in order, the objects that the image is said to create.
pub fn apply_creations(cx: &mut Context, pod: &Json, run: &mut Run) {
    while let Some(value) = run.behaviour.creates.get(run.created) {
        let mut object = Json::from(value);
        object.at("metadata").set_default("namespace", pod.namespace());
        if let Err(status) = cx.world.apply("operator", object) {
            // The refusal's message may quote a Secret's values.
            let detail =
                format!("image {} could not apply its object {}: {}", run.image, run.created + 1, status.reason);
            cx.world.record_once(Event::Note { detail });
            return cx.again_at(cx.elapsed() + cx.world.own_delay(RETRY));
        }
        run.created += 1;
    }
}
