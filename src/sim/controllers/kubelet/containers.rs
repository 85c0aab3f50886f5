//! Starting a pod's containers in order, and restarting them with back-off.

use std::{sync::LazyLock, time::Duration};

use regex::Regex;

use super::{Worker, needs, run};
use crate::{
    image::Failure,
    sim::{
        controllers::{doubled, events::Level, pods},
        json::{Json, Str, format_str},
        runtime::{Container, Exit, Role, Wait},
    },
};

/// From one container's end to the next start, where there is no back-off.
const NEXT_START: Duration = Duration::from_millis(1100);
/// A kubelet comes back to a pod in trouble about this often, so a back-off ends only at such a round.
const ROUND: Duration = Duration::from_secs(14);
/// How long an exit shows as such, before the status says `CrashLoopBackOff`.
const EXIT_SHOWS: Duration = Duration::from_secs(12);
/// A container that ran this long starts its back-off afresh.
const FORGIVEN_AFTER: Duration = Duration::from_secs(600);
/// From when a missing Secret or ConfigMap comes to the next attempt.
const NOTICE: Duration = Duration::from_secs(3);

static IMAGE_REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let (host, part) = ("[A-Za-z0-9.-]+(:[0-9]+)?/", "[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*");
    let (tag, digest) = (":[A-Za-z0-9_][A-Za-z0-9_.-]*", "@[a-z0-9]+:[0-9a-f]+");
    Regex::new(&format!("^({host})?{part}(/{part})*({tag})?({digest})?$")).expect("the pattern is valid")
});

/// The back-off after that many earlier ones, and the time until the round that follows it.
fn back_off(earlier: u32) -> (Duration, Duration) {
    let stated = doubled(Duration::from_secs(10), earlier, Duration::from_secs(300));
    (stated, ROUND * stated.as_secs().div_ceil(ROUND.as_secs()) as u32)
}

impl Worker<'_, '_> {
    /// Whether a container that exited with `code` is started again.
    pub(super) fn restarts(&self, role: Role, code: i32) -> bool {
        match (role, self.pod["spec"]["restartPolicy"].str()) {
            (Role::Sidecar, _) | (Role::Main, "Always") => true,
            (_, "Never") => false,
            _ => code != 0,
        }
    }

    pub(super) fn is_meant_to_end(&self, role: Role) -> bool {
        !self.restarts(role, 0)
    }

    /// Whether no container that matters will run again.
    pub(super) fn is_over(&self) -> bool {
        let last_exit =
            |container: &Container| container.exit_code().filter(|code| !self.restarts(container.role, *code));
        let of = |role| self.sandbox.containers.iter().filter(move |container| container.role == role);
        of(Role::Init).any(|init| last_exit(init).is_some_and(|code| code != 0))
            || of(Role::Main).all(|main| last_exit(main).is_some())
    }

    /// Whether a container lets those after it start.
    pub(super) fn has_done_its_part(&self, container: &Container) -> bool {
        match container.role {
            Role::Init => container.exit_code() == Some(0),
            Role::Sidecar => container.running().is_some_and(|run| run.started_at <= self.cx.elapsed()),
            Role::Main => true,
        }
    }

    pub(super) fn tend_containers(&mut self) {
        let mut may_start = true;
        let follows_init = !self.pod["spec"]["initContainers"].items().is_empty();
        for (position, spec) in pods::containers(&self.pod["spec"]).enumerate() {
            let Some(slot) = self.sandbox.containers.get_mut(position) else { break };
            let mut container = std::mem::take(slot);
            if container.run.is_none() && container.starts_at.is_none() && may_start {
                let pause = if follows_init && position > 0 { NEXT_START } else { Duration::ZERO };
                self.schedule(&mut container, pause);
            }
            self.tend(&mut container, spec);
            may_start &= self.has_done_its_part(&container);
            self.sandbox.containers[position] = container;
        }
    }

    fn schedule(&self, container: &mut Container, pause: Duration) {
        let stated = self.cx.world.runtime.rules.peek(self.pod, &container.image).starts_after.unwrap_or_default();
        container.starts_at = Some(self.after(pause) + stated.0);
    }

    fn tend(&mut self, container: &mut Container, spec: &Json) {
        if spec["image"] != container.image.as_str() {
            self.change_image(container, spec);
        }
        while container.coming.first().is_some_and(|(moment, _)| self.cx.has_come(*moment)) {
            container.wait = Some(container.coming.remove(0).1);
        }
        if container.wait.as_ref().is_some_and(|wait| wait.reason == needs::CONFIG_ERROR)
            && needs::missing_for_environment(self.cx, self.pod, spec).is_none()
        {
            container.starts_at = container.starts_at.min(Some(self.after(NOTICE)));
        }
        if container.starts_at.is_some_and(|moment| self.cx.has_come(moment)) {
            self.start(container, spec);
        }
        self.follow(container);
        let timers = container.coming.first().map(|(moment, _)| *moment).into_iter().chain(container.starts_at);
        timers.for_each(|moment| self.cx.again_at(moment));
    }

    fn change_image(&mut self, container: &mut Container, spec: &Json) {
        container.image = spec["image"].str().into();
        (container.crashes, container.false_starts) = (0, 0);
        container.coming.clear();
        let replaced = container.running().is_some() && container.role != Role::Init;
        if replaced {
            let message = format_str!("Container {} definition changed, will be restarted", container.name);
            self.tell(container, Level::Normal, "Killing", message);
            self.stop(container);
        }
        if replaced || container.starts_at.is_some() {
            self.schedule(container, NEXT_START);
        }
    }

    /// Follows a running container through its probes to its exit.
    fn follow(&mut self, container: &mut Container) {
        let Some(run) = container.run.as_mut().filter(|run| run.ended.is_none()) else { return };
        run::apply_creations(self.cx, self.pod, run);
        for moment in [run.started_at].into_iter().chain(run.ready_at) {
            self.cx.has_come(moment);
        }
        let Some((_, exit)) = run.fate.take_if(|(moment, _)| self.cx.has_come(*moment)) else { return };
        let now = self.cx.now();
        if now.duration_since(run.began).unsigned_abs() >= FORGIVEN_AFTER {
            container.crashes = 0;
        }
        run.ended = Some((now, exit.clone()));
        if !self.restarts(container.role, exit.code) {
            return;
        }
        container.wait = exit
            .message
            .filter(|_| exit.reason == run::START_ERROR)
            .map(|message| Wait { reason: "RunContainerError", message });
        container.crashes += 1;
        let Some((stated, pause)) = container.crashes.checked_sub(2).map(back_off) else {
            return self.schedule(container, NEXT_START);
        };
        let pod = format!("{}_{}({})", self.pod.name(), self.pod.namespace(), self.pod.uid());
        let (name, seconds) = (&container.name, stated.as_secs());
        let stated = if seconds < 60 { format!("{seconds}s") } else { format!("{}m{}s", seconds / 60, seconds % 60) };
        let message = format_str!("back-off {stated} restarting failed container={name} pod={pod}");
        container.coming = vec![(self.after(EXIT_SHOWS), Wait { reason: "CrashLoopBackOff", message })];
        self.tell(
            container,
            Level::Warning,
            "BackOff",
            format_str!("Back-off restarting failed container {name} in pod {pod}"),
        );
        self.schedule(container, pause);
    }

    fn start(&mut self, container: &mut Container, spec: &Json) {
        let image = container.image.clone();
        if !IMAGE_REFERENCE.is_match(&image) {
            let message = format_str!(
                "Failed to apply default image tag {image:?}: couldn't parse image name {image:?}: invalid reference format"
            );
            self.tell(container, Level::Warning, "InspectFailed", message.clone());
            return self.hold_back(container, "InvalidImageName", message, "InvalidImageName");
        }
        let absent = self.cx.world.runtime.rules.peek(self.pod, &image).fails == Some(Failure::ImagePullFails);
        if absent {
            self.cx.world.behaviour(self.pod, &image, false);
            return self.fail_to_pull(container, spec);
        }
        if spec["imagePullPolicy"] == "Always" {
            self.tell(container, Level::Normal, "Pulling", format_str!("Pulling image {image:?}"));
            self.tell(container, Level::Normal, "Pulled", format_str!("Successfully pulled image {image:?}"));
        } else {
            self.tell(
                container,
                Level::Normal,
                "Pulled",
                format_str!("Container image {image:?} already present on machine"),
            );
        }
        container.coming.clear();
        if let Some(message) = needs::missing_for_environment(self.cx, self.pod, spec) {
            return self.hold_back(container, needs::CONFIG_ERROR, message.clone(), &message);
        }
        let ends = self.is_meant_to_end(container.role);
        let run = run::begin(self.cx, self.pod, spec, ends);
        self.tell(container, Level::Normal, "Created", format_str!("Created container: {}", container.name));
        match &run.fate {
            Some((_, Exit { reason: run::START_ERROR, message: Some(message), .. })) => {
                self.tell(container, Level::Warning, "Failed", format_str!("Error: {message}"));
            }
            _ => self.tell(container, Level::Normal, "Started", format_str!("Started container {}", container.name)),
        }
        if run.behaviour.fails == Some(Failure::NeverReady) {
            let address = self.sandbox.address.clone().unwrap_or_default();
            self.tell(container, Level::Warning, "Unhealthy", run::readiness_failure(spec, &address));
        }
        container.restarts += u32::from(container.run.is_some());
        container.previous = container.run.replace(run);
        (container.wait, container.starts_at, container.false_starts) = (None, None, 0);
    }

    /// Leaves a container waiting for something that trying again does not mend.
    fn hold_back(&mut self, container: &mut Container, reason: &'static str, message: Str, error: &str) {
        self.tell(container, Level::Warning, "Failed", format_str!("Error: {error}"));
        container.wait = Some(Wait { reason, message });
        container.false_starts += 1;
        // By then the repeats are dropped as a flood, and a change to what it needs wakes the pod anyway.
        container.starts_at =
            Some(self.after(if container.false_starts < 25 { ROUND } else { Duration::from_secs(300) }));
    }

    fn fail_to_pull(&mut self, container: &mut Container, spec: &Json) {
        let image = container.image.clone();
        if spec["imagePullPolicy"] == "Never" {
            let message = format_str!("Container image {image:?} is not present with pull policy of Never");
            self.tell(container, Level::Warning, "ErrImageNeverPull", message.clone());
            return self.hold_back(container, "ErrImageNeverPull", message, "ErrImageNeverPull");
        }
        let why = format_str!(
            "rpc error: code = NotFound desc = failed to pull and unpack image {image:?}: \
             failed to resolve reference {image:?}: {image}: not found"
        );
        for (level, reason, message) in [
            (Level::Normal, "Pulling", format_str!("Pulling image {image:?}")),
            (Level::Warning, "Failed", format_str!("Failed to pull image {image:?}: {why}")),
            (Level::Warning, "Failed", "Error: ErrImagePull".into()),
            (Level::Normal, "BackOff", format_str!("Back-off pulling image {image:?}")),
            (Level::Warning, "Failed", "Error: ImagePullBackOff".into()),
        ] {
            self.tell(container, level, reason, message);
        }
        let message = format_str!("Back-off pulling image {image:?}: ErrImagePull: {why}");
        let (failed, backing_off) =
            (Wait { reason: "ErrImagePull", message: why }, Wait { reason: "ImagePullBackOff", message });
        if container.false_starts == 0 {
            container.wait = Some(failed);
            container.coming = vec![(self.after(ROUND), backing_off)];
        } else {
            container.coming = vec![(self.after(ROUND), failed), (self.after(ROUND * 2), backing_off)];
        }
        container.starts_at = Some(self.after(back_off(container.false_starts).1));
        container.false_starts += 1;
    }

    pub(super) fn announce_stop(&mut self) {
        let containers = std::mem::take(&mut self.sandbox.containers);
        for container in containers.iter().filter(|container| container.running().is_some()) {
            self.tell(container, Level::Normal, "Killing", format_str!("Stopping container {}", container.name));
        }
        self.sandbox.containers = containers;
    }

    pub(super) fn stop_containers(&mut self) {
        let mut containers = std::mem::take(&mut self.sandbox.containers);
        for container in &mut containers {
            self.stop(container);
            container.wait = None;
        }
        self.sandbox.containers = containers;
    }

    /// A server shuts down cleanly when told to; a task that is cut short dies of the signal.
    fn stop(&self, container: &mut Container) {
        let code = if self.is_meant_to_end(container.role) { 143 } else { 0 };
        if let Some(run) = &mut container.run {
            run.ended.get_or_insert((self.cx.now(), Exit::with_code(code)));
        }
    }

    fn tell(&mut self, container: &Container, level: Level, reason: &str, message: Str) {
        let list = if container.role == Role::Main { "containers" } else { "initContainers" };
        self.cx.event(self.pod, Some(format_str!("spec.{list}{{{}}}", container.name)), level, reason, message);
    }
}
