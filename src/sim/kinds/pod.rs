//! What follows from a pod: the resources that it needs, its quality of service and the state that kubectl shows.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::sim::{
    json::{Json, Str, format_str},
    quantity::Quantity,
};

/// Amounts by the name of the resource.
pub type Amounts = BTreeMap<Str, Quantity>;

/// Reads a resource list, such as a node's `allocatable`.
pub fn amounts(list: &Json) -> Amounts {
    list.entries().map(|(name, amount)| (name.clone(), Quantity::of(amount))).collect()
}

/// Whether an init container keeps running beside the others.
pub fn is_sidecar(container: &Json) -> bool {
    container["restartPolicy"] == "Always"
}

/// What a pod with this spec reserves on its node.
pub fn requests(spec: &Json) -> Amounts {
    let mut total = effective(spec, "requests");
    add(&mut total, &spec["overhead"]);
    total
}

/// The most that a pod with this spec may use, of the resources that it limits.
pub fn limits(spec: &Json) -> Amounts {
    let mut total = effective(spec, "limits");
    for (name, limit) in total.iter_mut().filter(|(_, limit)| !limit.is_zero()) {
        *limit += Quantity::of(&spec["overhead"][name.as_str()]);
    }
    total
}

fn effective(spec: &Json, side: &str) -> Amounts {
    let mut total = of_containers(spec, side);
    total.extend(amounts(&spec["resources"][side]));
    total
}

/// The peak of the containers' `requests` or `limits`: init containers run one at a time, beside earlier sidecars.
pub fn of_containers(spec: &Json, side: &str) -> Amounts {
    let (mut total, mut sidecars) = (Amounts::new(), Amounts::new());
    let mut peaks = Vec::new();
    for container in spec["containers"].items() {
        add(&mut total, &container["resources"][side]);
    }
    for container in spec["initContainers"].items() {
        let list = &container["resources"][side];
        if is_sidecar(container) {
            add(&mut total, list);
            add(&mut sidecars, list);
        } else {
            let mut peak = sidecars.clone();
            add(&mut peak, list);
            peaks.extend(peak);
        }
    }
    for (name, peak) in peaks {
        total.entry(name).and_modify(|amount| *amount = peak.max(*amount)).or_insert(peak);
    }
    total
}

fn add(total: &mut Amounts, list: &Json) {
    for (name, amount) in list.entries() {
        *total.entry(name.clone()).or_default() += Quantity::of(amount);
    }
}

/// The `qosClass` of a pod with this spec.
pub fn quality_of_service(spec: &Json) -> &'static str {
    let own = &spec["resources"];
    let containers = spec["containers"].items().iter().chain(spec["initContainers"].items());
    let holders: Vec<&Json> = if own.is_null() { containers.map(|it| &it["resources"]).collect() } else { vec![own] };
    let (mut any, mut guaranteed) = (false, true);
    for name in ["cpu", "memory"] {
        let positive = |side: &'static str| {
            holders.iter().map(move |holder| Quantity::of(&holder[side][name])).filter(|amount| amount.is_positive())
        };
        let (requested, limited): (Quantity, Quantity) = (positive("requests").sum(), positive("limits").sum());
        any |= requested.is_positive() || limited.is_positive();
        guaranteed &= requested == limited && positive("limits").count() == holders.len();
    }
    match (any, guaranteed) {
        (false, _) => "BestEffort",
        (true, false) => "Burstable",
        (true, true) => "Guaranteed",
    }
}

/// A pod as `kubectl get pods` sums it up.
pub struct Summary {
    /// The STATUS column.
    pub status: Str,
    pub ready: usize,
    pub containers: usize,
    pub restarts: Restarts,
}

#[derive(Clone, Copy, Default)]
pub struct Restarts {
    pub count: i64,
    pub last: Option<Timestamp>,
}

impl Restarts {
    fn add(&mut self, container: &Json) {
        self.count += container["restartCount"].int();
        self.last = self.last.max(container["lastState"]["terminated"]["finishedAt"].as_time());
    }
}

pub fn summary(pod: &Json) -> Summary {
    let (spec, status) = (&pod["spec"], &pod["status"]);
    let inits = spec["initContainers"].items();
    let gated = pod.condition("PodScheduled").is_some_and(|condition| condition["reason"] == "SchedulingGated");
    let stated = reason(status).unwrap_or(status["phase"].str());
    let mut shown = Str::from(if gated { "SchedulingGated" } else { stated });
    let (mut ready, mut restarts, mut sidecar_restarts) = (0, Restarts::default(), Restarts::default());
    let mut initializing = false;
    for (index, container) in status["initContainerStatuses"].items().iter().enumerate() {
        let sidecar = inits.iter().any(|init| init["name"] == container["name"] && is_sidecar(init));
        restarts.add(container);
        if sidecar {
            sidecar_restarts.add(container);
        }
        let (ended, waiting) = (&container["state"]["terminated"], reason(&container["state"]["waiting"]));
        shown = match waiting {
            _ if !ended.is_null() && ended["exitCode"].int() == 0 => continue,
            _ if sidecar && container["started"].is_true() => {
                ready += usize::from(container["ready"].is_true());
                continue;
            }
            _ if !ended.is_null() => format_str!("Init:{}", ending(ended)),
            Some(waiting) if waiting != "PodInitializing" => format_str!("Init:{waiting}"),
            _ => format_str!("Init:{index}/{}", inits.len()),
        };
        initializing = true;
        break;
    }
    if !initializing || pod.holds("Initialized") {
        restarts = sidecar_restarts;
        let (mut running, mut failure) = (false, None);
        for container in status["containerStatuses"].items().iter().rev() {
            restarts.add(container);
            let state = &container["state"];
            if let Some(waiting) = reason(&state["waiting"]) {
                shown = waiting.into();
            } else if let Some(ended) = state.get("terminated") {
                shown = ending(ended);
                if ended["exitCode"].int() != 0 {
                    failure = Some(shown.clone());
                }
            } else if container["ready"].is_true() && !state["running"].is_null() {
                running = true;
                ready += 1;
            }
        }
        if shown == "Completed" {
            shown = match failure {
                _ if running && pod.holds("Ready") => "Running".into(),
                Some(failure) => failure,
                None if running => "NotReady".into(),
                None => shown,
            };
        }
    }
    if pod.is_deleting() && status["reason"] == "NodeLost" {
        shown = "Unknown".into();
    } else if pod.is_deleting() && !matches!(status["phase"].str(), "Succeeded" | "Failed") {
        shown = "Terminating".into();
    }
    let containers = spec["containers"].items().len() + inits.iter().filter(|init| is_sidecar(init)).count();
    Summary { status: shown, ready, containers, restarts }
}

fn reason(state: &Json) -> Option<&str> {
    state["reason"].as_str().filter(|reason| !reason.is_empty())
}

fn ending(terminated: &Json) -> Str {
    match (reason(terminated), terminated["signal"].int()) {
        (Some(reason), _) => reason.into(),
        (None, 0) => format_str!("ExitCode:{}", terminated["exitCode"].int()),
        (None, signal) => format_str!("Signal:{signal}"),
    }
}
